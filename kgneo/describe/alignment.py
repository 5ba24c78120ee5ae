"""Texts as tokens, each marked with the fact that it was copied from."""

import datetime
import decimal
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from kgneo.language.fold import HAN, fold, has_han
from kgneo.language.messages import say
from kgneo.language.words import STOP_WORDS
from kgneo.results import Fact

TEXT_TOKENS, OBJECT_TOKENS = 60, 20
MIN_SENTENCE_TOKENS = 4
# So much of a text is enough to give TEXT_TOKENS, with its asides and without.
RAW_CHARACTERS, TOKENISED_CHARACTERS = 1_500, 800
# Every topic's first two facts.
NOT_A_FACT, ITSELF = 0, 1
UNALIGNED = (NOT_A_FACT, -1)
# The relation of the facts that give an entity's types.
TYPE = "#type"
# Scripts from this code point on are written without spaces.
CJK_START = 0x2E80
_PIECE = re.compile(rf"[{HAN}]+|\d+(?:[.,]\d+)+|'s\b|[^\W{HAN}]+|\S")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
STOPS = (".", "。", "!", "！")


class TopicFact(NamedTuple):
    """A fact about the topic, with the tokens of its object. `entity` is empty for a plain value."""

    relation: str
    entity: str
    tokens: tuple[str, ...]
    fact: Fact | None = None


@dataclass
class Topic:
    """The paper's word for an entity with its facts and its tokenised texts."""

    id: str
    facts: list[TopicFact]
    texts: list[list[str]] = field(default_factory=list)


@lru_cache(100_000)
def tokens_of(text: str) -> tuple[str, ...]:
    import rjieba

    return tuple(word for piece in _PIECE.findall(text) for word in (rjieba.cut(piece) if has_han(piece) else [piece]))


def opening(text: str) -> list[str]:
    """As many whole sentences as fit in TEXT_TOKENS; or, if the first is longer, its start.

    Asides in brackets are left out.
    """
    without_asides = _ASIDE.sub("", _ASIDE.sub("", text[:RAW_CHARACTERS]))
    tokens = list(tokens_of(without_asides[:TOKENISED_CHARACTERS])[:TEXT_TOKENS])
    if len(tokens) == TEXT_TOKENS:
        for index in reversed(range(MIN_SENTENCE_TOKENS, TEXT_TOKENS)):
            is_abbreviation = tokens[index].isascii() and len(tokens[index - 1]) <= 2
            if tokens[index] in STOPS and not is_abbreviation:
                return tokens[: index + 1]
    return tokens


def spelled_value(value: Any, language: str) -> str:
    """A date or a small number as running text has it."""
    if isinstance(value, float) and 1e-12 < abs(value) < 1e-4:
        return format(decimal.Decimal(str(value)), "f")
    if not isinstance(value, datetime.date):
        return str(value)
    month = say("describe.months", language).split()[value.month - 1]
    return say("describe.date", language, year=value.year, month=month, day=value.day)


def topic_of(entity: str, name: str, facts: Sequence[TopicFact], texts: Sequence[str] = ()) -> Topic:
    """An entity as the model sees it: NOT_A_FACT, ITSELF and its facts, and the openings of its texts."""
    topic_facts = [TopicFact("", "", ()), TopicFact("itself", "", tokens_of(name)[:OBJECT_TOKENS])]
    topic_facts += [fact._replace(tokens=fact.tokens[:OBJECT_TOKENS]) for fact in facts if fact.tokens]
    return Topic(entity, topic_facts, [tokens for tokens in map(opening, texts) if tokens])


def align(topic: Topic, text: Sequence[str]) -> list[tuple[int, int]]:
    """For each token, its fact and its position in that fact's object; UNALIGNED for an ordinary word.

    Whole objects match first, the longest first; then single words, preferring the fact of the word before.
    """
    words = [fold(token) for token in text]
    objects = [[fold(token) for token in fact.tokens] for fact in topic.facts]
    alignment = [UNALIGNED] * len(words)
    for fact in sorted(range(ITSELF, len(objects)), key=lambda fact: -len(objects[fact])):
        length = len(objects[fact])
        for start in (index for index, word in enumerate(words) if length and word == objects[fact][0]):
            span = slice(start, start + length)
            if words[span] == objects[fact] and all(source == UNALIGNED for source in alignment[span]):
                alignment[span] = [(fact, position) for position in range(length)]
    for index, word in enumerate(words):
        if alignment[index] == UNALIGNED and word not in STOP_WORDS and word[:1].isalnum():
            matches = [fact for fact, tokens in enumerate(objects) if word in tokens]
            if matches:
                previous_fact = alignment[index - 1][0] if index else NOT_A_FACT
                fact = previous_fact if previous_fact in matches else matches[0]
                alignment[index] = fact, objects[fact].index(word)
    return alignment


def needs_space(before: str, token: str) -> bool:
    closing = token[0] in ".,;:!?)-–/" or token == "'s" or before in ("(", "-", "–", "/")
    return bool(before) and not closing and ord(before[-1]) < CJK_START and ord(token[0]) < CJK_START
