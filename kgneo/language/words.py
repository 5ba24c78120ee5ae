"""Function words, stems, and the words inside identifiers."""

import re
from functools import lru_cache

import Stemmer

from kgneo.language.fold import has_han, words

_ENGLISH = """a about all also am an and any anyone anything are as at be been being but by can could did do
does for from give had has have he her hers him his how i if in into is it its list many me much my of on one
or our please s she should show so some someone something such t tell than that the their them there these they
this those to under was we were what whats when where which who whom whos whose why will with would you your"""
_CHINESE = """的 了 是 在 有 和 与 及 或 吗 呢 啊 呀 吧 嘛 么 都 也 还 就 被 把 由 为 对 从 给 让 之 其 这 那 该
个 些 我 你 他 她 它 谁 哪 啥 几 什么 怎么 怎样 怎么样 什么样 如何 多少 哪些 哪个 哪里 哪儿 哪位 哪家 哪种
哪部 哪一 哪本
请 请问 知道 告诉 谁知道 大家 一下 一个 一些 这个 那个 这些 这部 这本 我们 你们 可以 能 会 要 想 应该 一共 到底 有没有
有人 是不是 时候"""
STOP_WORDS = frozenset((_ENGLISH + " " + _CHINESE).split())

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_stemmer = Stemmer.Stemmer("english", 0)


@lru_cache(100_000)
def stem(word: str) -> str:
    return str(_stemmer.stemWord(word)) if word.isascii() else word


def terms(text: str) -> list[str]:
    """What the full-text index holds of a text: English stems and single Han characters."""
    return [stem(word) for word in words(text) if not (word.isascii() and word in STOP_WORDS)]


def segment(tokens: list[str]) -> list[tuple[int, int]]:
    """Group folded tokens into words, as ranges of tokens. Only runs of Han characters join up."""
    ranges: list[tuple[int, int]] = []
    at = 0
    while at < len(tokens):
        end = at
        while end < len(tokens) and has_han(tokens[end]):
            end += 1
        if end - at > 1:
            import rjieba

            lengths = [len(word) for word in rjieba.cut("".join(tokens[at:end]), False)]
        else:
            lengths = [1]
        for length in lengths:
            ranges.append((at, at + length))
            at += length
    return ranges


def content_words(text: str) -> list[str]:
    """The folded words of a text that are not function words."""
    tokens = words(text)
    joined = ("".join(tokens[start:end]) for start, end in segment(tokens)) if has_han(text) else tokens
    return [word for word in joined if word not in STOP_WORDS]


def local_name(identifier: str) -> str:
    """The last part of an IRI or a path; any other identifier, whole."""
    if identifier.startswith("/") or "://" in identifier:
        return re.split(r"[/#]", identifier.rstrip("/#"))[-1] or identifier
    return identifier


@lru_cache(100_000)
def spell_out(identifier: str) -> str:
    """`ACTED_IN`, `actedIn` and `http://example.org/acted_in` all read `acted in`."""
    text = _CAMEL.sub(" ", local_name(identifier)).replace("_", " ").strip()
    return (text.lower() if len(text) > 4 or not text.isupper() else text) or identifier


@lru_cache(100_000)
def part_of_speech(word: str) -> str:
    import rjieba

    if not has_han(word):
        return "m" if word[0].isdigit() else "u" if word.lower() in STOP_WORDS else "eng"
    return str(rjieba.tag(word)[-1][1])
