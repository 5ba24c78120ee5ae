"""Queries and titles as clauses of words, and the patterns that set a concept off from the words around it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kgneo.language.fold import HAN, fold, has_han
from kgneo.language.words import content_words

# How many of a query's clicked titles are read.
TITLES = 6

LONGEST_CONCEPT = 40

Words = tuple[str, ...]
TITLE_CHARACTERS = 120
_CLAUSE = re.compile(r"(?:[^\W_]|[ ·'’+#&]|(?<=\w)[-.](?=\w))+")
_GAP = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")
_RUN = re.compile(f"[{HAN}]+|[^ {HAN}]+")
# What people put before and after the thing that they want a list of, or want to know about.
_BEFORE = """十大 最新 好看的 好玩的 最好的 关于 有关 请问 求 盘点 推荐 有哪些 有什么 什么是 哪些 如何 怎么 怎样
best the_best top top_ten top_10 top_5 top_20 list_of a_list_of what_are what_are_the what_is what_is_a what_is_the
examples_of types_of good how_to latest popular recommended the"""
_AFTER = """大全 汇总 盘点 大盘点 排名 排行 排行榜 的排名 的排行 的排行榜 人气排行榜 有哪些 都有哪些 有什么 都有什么
有那些 推荐 合集 列表 一览 一览表 榜单 是什么 怎么样 哪个好 介绍 简介
list lists ranking rankings ranked recommendations examples review reviews explained"""


@lru_cache(50_000)
def clauses(text: str) -> tuple[Words, ...]:
    """The words of a text as they were typed, cut at punctuation."""
    import rjieba

    found = []
    for clause in _CLAUSE.findall(unicodedata.normalize("NFKC", text[:TITLE_CHARACTERS])):
        runs = (rjieba.cut(run) if has_han(run) else [run] for run in _RUN.findall(clause))
        found.append(tuple(word for run in runs for word in run))
    return tuple(one for one in found if one)


def all_words(text: str) -> Words:
    return tuple(word for clause in clauses(text) for word in clause)


def spelled(words: Iterable[str]) -> str:
    return _GAP.sub("", " ".join(words))


def squashed(words: Iterable[str]) -> str:
    """What two spellings of one phrase share, however each was cut into words."""
    return fold("".join(words)).replace(" ", "")


@dataclass(frozen=True)
class Patterns:
    """The squashed phrases that may stand before and after a concept."""

    before: frozenset[str] = frozenset(_BEFORE.replace("_", "").split())
    after: frozenset[str] = frozenset(_AFTER.split())

    def opening(self, words: Words, start: int = 0) -> int:
        """How many words from `start` make the longest opening phrase."""
        sizes = range(min(4, len(words) - start - 1), 0, -1)
        return next((size for size in sizes if squashed(words[start : start + size]) in self.before), 0)

    def closing(self, words: Words, start: int) -> int:
        sizes = range(min(4, len(words) - start), 0, -1)
        return next((size for size in sizes if squashed(words[start : start + size]) in self.after), 0)

    def extract(self, words: Words) -> Words:
        """The words without their opening and closing phrases. `X 有哪些 Y` gives `X Y`."""
        start = 0
        while size := self.opening(words, start):
            start += size
        kept, at = list(words[start : start + 1]), start + 1
        while at < len(words):
            size = self.closing(words, at)
            kept += [] if size else [words[at]]
            at += size or 1
        return tuple(kept)


def bootstrap(queries: Sequence[Words], rounds: int = 3) -> Patterns:
    """Learn patterns from the queries that hold known concepts (Liu and others, 2019).

    A pattern is kept if it finds more than two known concepts, and 0.6 to 0.8 of them for each new one. Below
    100,000 queries few patterns fall in so narrow a band, so there it reaches up to 3.
    """
    patterns, highest = Patterns(), 0.8 if len(queries) > 100_000 else 3
    rests: dict[tuple[bool, str], set[str]] = defaultdict(set)
    for words in queries:
        for size in range(1, min(3, len(words))):
            rests[True, squashed(words[:size])].add(squashed(words[size:]))
            rests[False, squashed(words[-size:])].add(squashed(words[:-size]))
    for _ in range(rounds):
        known = {squashed(found) for words in queries if (found := patterns.extract(words)) != words}
        # A word that ends known concepts, such as 电影, is part of concepts and no pattern.
        inside = Counter(edge for words in queries if squashed(words) in known for edge in _edges(words))
        kept = [
            pattern
            for pattern, found in rests.items()
            if (old := len(found & known)) > 2
            and 0.6 * (len(found) - old) < old < highest * (len(found) - old)
            and inside[pattern] < old / 3
        ]
        patterns = Patterns(
            patterns.before | {text for opens, text in kept if opens},
            patterns.after | {text for opens, text in kept if not opens},
        )
    return patterns


def _edges(words: Words) -> list[tuple[bool, str]]:
    return [(True, squashed(words[:1])), (False, squashed(words[-1:]))]


def aligned(query: Words, title: Words) -> Iterator[Words]:
    """The title's spans that hold a span of the query in order, and share its first and last word."""
    asked, words = [fold(word) for word in query], [fold(word) for word in title]
    for first, word in enumerate(asked):
        for start in (at for at, one in enumerate(words) if one == word):
            end = start
            for following in asked[first + 1 :]:
                if following not in words[end + 1 : end + 5]:
                    break
                end = words.index(following, end + 1)
                yield title[start : end + 1]


def is_sound(phrase: Words) -> bool:
    """A concept has a word that is neither a number nor a function word, and is no longer than a phrase."""
    text = spelled(phrase)
    return 1 < len(text) <= LONGEST_CONCEPT * (2 if text.isascii() else 1) and not all(
        map(str.isdigit, content_words(text))
    )
