"""Texts as tokens, each marked with the fact that it was copied from."""

import datetime
import decimal
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from kgneo.language.fold import HAN, fold, has_han
from kgneo.language.words import STOP_WORDS
from kgneo.results import Fact

TEXT_TOKENS, OBJECT_TOKENS = 60, 20
# Every topic's first two facts.
NOT_A_FACT, ITSELF = 0, 1
_PIECE = re.compile(rf"[{HAN}]+|\d+(?:[.,]\d+)+|'s\b|[^\W{HAN}]+|\S")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_MONTHS = "January February March April May June July August September October November December".split()
STOPS = (".", "。", "!", "！")


class Knowledge(NamedTuple):
    """A fact about the topic, with the tokens of its object. `entity` is empty for a plain value."""

    relation: str
    entity: str
    tokens: tuple[str, ...]
    fact: Fact | None = None


@dataclass
class Topic:
    id: str
    facts: list[Knowledge]
    texts: list[list[str]] = field(default_factory=list)


@lru_cache(100_000)
def tokens_of(text: str) -> tuple[str, ...]:
    import rjieba

    return tuple(word for piece in _PIECE.findall(text) for word in (rjieba.cut(piece) if has_han(piece) else [piece]))


def opening(text: str) -> list[str]:
    """As many whole sentences as fit in TEXT_TOKENS; or, if the first is longer, its start.

    Asides in brackets are left out.
    """
    found = tokens_of(_ASIDE.sub("", _ASIDE.sub("", text[:1_500]))[:800])[:TEXT_TOKENS]
    ends = [
        at + 1
        for at, one in enumerate(found)
        if one in STOPS and at > 3 and (len(found[at - 1]) > 2 or not one.isascii())
    ]
    return list(found[: ends[-1]] if ends and len(found) == TEXT_TOKENS else found)


def spelled_value(value: Any, language: str) -> str:
    """A date or a small number as running text has it."""
    if isinstance(value, float) and 1e-12 < abs(value) < 1e-4:
        return format(decimal.Decimal(str(value)), "f")
    if not isinstance(value, datetime.date):
        return str(value)
    if language == "zh":
        return f"{value.year}年{value.month}月{value.day}日"
    return f"{value.day} {_MONTHS[value.month - 1]} {value.year}"


def topic_of(entity: str, name: str, facts: Sequence[Knowledge], texts: Sequence[str] = ()) -> Topic:
    own = [Knowledge("", "", ()), Knowledge("itself", "", tokens_of(name)[:OBJECT_TOKENS])]
    own += [one._replace(tokens=one.tokens[:OBJECT_TOKENS]) for one in facts if one.tokens]
    return Topic(entity, own, [found for text in texts if (found := opening(text))])


def align(topic: Topic, text: Sequence[str]) -> list[tuple[int, int]]:
    """For each token, its fact and its position in that fact's object; (NOT_A_FACT, -1) for an ordinary word.

    Whole objects match first, the longest first; then single words, preferring the fact of the word before.
    """
    words, found = [fold(one) for one in text], [(NOT_A_FACT, -1)] * len(text)
    objects = [[fold(one) for one in known.tokens] for known in topic.facts]
    for fact in sorted(range(1, len(objects)), key=lambda at: -len(objects[at])):
        size = len(objects[fact])
        for start in (at for at, word in enumerate(words) if size and word == objects[fact][0]):
            if words[start : start + size] == objects[fact] and all(one[1] < 0 for one in found[start : start + size]):
                found[start : start + size] = [(fact, position) for position in range(size)]
    for at, word in enumerate(words):
        if found[at][1] < 0 and word not in STOP_WORDS and word[:1].isalnum():
            holders = [fact for fact, own in enumerate(objects) if word in own]
            if holders:
                fact = found[at - 1][0] if at and found[at - 1][0] in holders else holders[0]
                found[at] = fact, objects[fact].index(word)
    return found


def needs_space(before: str, token: str) -> bool:
    closing = token[0] in ".,;:!?)-–/" or token == "'s" or before in ("(", "-", "–", "/")
    return bool(before) and not closing and ord(before[-1]) < 0x2E80 and ord(token[0]) < 0x2E80
