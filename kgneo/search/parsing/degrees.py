"""Graded adjectives in a question: cheapest, more recent, how tall, 最长, 比…贵."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from kgneo.language.inflection import degrees
from kgneo.language.lexicon import lexicon
from kgneo.language.quantities import CURRENCIES
from kgneo.linking.question import Span
from kgneo.search.parsing.sentence import Sentence

Grade = Literal["superlative", "comparative", "asking"]


def _directions(more: str, less: str) -> dict[str, bool]:
    return dict.fromkeys(more.split(), True) | dict.fromkeys(less.split(), False)


# Whether an adjective means more, of whichever amount it is put with; of any time; and of a number of things.
OF_AMOUNTS = _directions(
    "high big large great long good heavy top much many fast strong 高 大 多 长 好 久 重 快 强 贵",
    "low small short bad light little few slow weak 低 小 少 短 差 轻 慢 弱 便宜",
)
OF_TIMES = _directions("late new recent young 晚 新 近 迟 后 年轻", "early old soon 早 老 先 旧 久 年长")
OF_COUNTS = _directions("many 多", "few 少")
OF_DIMENSIONS = {
    "time": _directions("long slow 长 久 慢", "short fast quick 短 快"),
    "length": _directions("long far 长 远", "short near close 短 近"),
    "mass": _directions("heavy 重", "light 轻"),
    "area": _directions("big large 大", "small 小"),
    **dict.fromkeys(CURRENCIES, _directions("expensive 贵", "cheap 便宜")),
}
_WHOLE_WORDS: dict[str, tuple[str, Grade]] = {
    "most": ("many", "superlative"), "more": ("many", "comparative"), "least": ("few", "superlative"),
    "less": ("few", "comparative"), "maximum": ("high", "superlative"), "max": ("high", "superlative"),
    "minimum": ("low", "superlative"), "min": ("low", "superlative"), "top": ("top", "superlative"),
    "after": ("late", "comparative"), "before": ("early", "comparative"), "debut": ("early", "superlative"),
}  # fmt: skip
_ADVERBS: dict[str, tuple[Grade, bool]] = {
    "most": ("superlative", False), "least": ("superlative", True), "more": ("comparative", False),
    "less": ("comparative", True), "how": ("asking", False),
}  # fmt: skip
_HAN_ADVERBS: dict[str, Grade] = {"最": "superlative", "更": "comparative", "较": "comparative", "多": "asking"}
_FIRST = re.compile("第一(?=[个部本张首款次位任篇家])|首(?=[部款张位])")
_AGE = re.compile("(?:年龄|年纪|岁数)(最|更|比较)?([大小])")
_COMPARING = re.compile("比|[和与跟、].*(?:哪|谁)|还是")


class Degree(NamedTuple):
    """`reversed` is for "least expensive"."""

    adjective: str
    grade: Grade
    reversed: bool = False


@cache
def _adjectives() -> frozenset[str]:
    listed = (adjective for entry in lexicon().entries.values() for adjective in (*entry.more, *entry.less))
    return frozenset({*listed, *OF_AMOUNTS, *OF_TIMES, *(word for words in OF_DIMENSIONS.values() for word in words)})


@cache
def _english_forms() -> dict[str, tuple[str, Grade]]:
    forms: dict[str, tuple[str, Grade]] = {}
    for adjective in sorted(filter(str.isascii, _adjectives())):
        comparatives, superlatives = degrees(adjective)
        forms |= dict.fromkeys(comparatives, (adjective, "comparative"))
        forms |= dict.fromkeys(superlatives, (adjective, "superlative"))
    return forms | _WHOLE_WORDS


def find_degrees(sentence: Sentence) -> Iterator[tuple[Degree, Span]]:
    yield from _english(sentence.question.tokens)
    if sentence.is_chinese:
        yield from _chinese(sentence)


def _english(tokens: list[str]) -> Iterator[tuple[Degree, Span]]:
    for at, token in enumerate(tokens):
        following = tokens[at + 1].removesuffix("ly") if at + 1 < len(tokens) else ""
        if token in _ADVERBS and following in _adjectives() - {"many", "much"}:
            yield Degree(following, *_ADVERBS[token]), Span(at, at + 2)
        elif token in _english_forms() and tokens[at - 1 : at] != ["at"]:
            yield Degree(*_english_forms()[token]), Span(at, at + 1)


def _chinese(sentence: Sentence) -> Iterator[tuple[Degree, Span]]:
    question = sentence.question
    tokens, comparing = question.tokens, bool(_COMPARING.search(sentence.text))
    for start in range(len(tokens)):
        spans = (Span(start, end) for end in range(min(start + 3, len(tokens)), start, -1))
        span = next((span for span in spans if question.han[start] and question.key(span) in _adjectives()), None)
        adverb = tokens[start - 1] if start else ""
        if span and adverb in _HAN_ADVERBS and adverb + tokens[start] != "多少":
            first = start - 1 - (tokens[max(start - 2, 0) : start] == ["比", "较"])
            yield Degree(question.key(span), _HAN_ADVERBS[adverb]), Span(first, span.end)
        elif (
            span
            and comparing
            and span.end in question.boundaries
            and question.key(Span(max(start - 1, 0), span.end)) != "多少"
        ):
            yield Degree(question.key(span), "comparative"), span
    for match in _FIRST.finditer(sentence.text):
        yield Degree("早", "superlative"), sentence.span(*match.span())
    for match in _AGE.finditer(sentence.text):
        grade: Grade = "superlative" if match[1] == "最" else "comparative"
        yield Degree("年长" if match[2] == "大" else "年轻", grade), sentence.span(*match.span())
