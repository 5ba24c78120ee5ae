"""A query as tokens and words, with what its grammar says."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language import vectors
from kgneo.language.fold import has_han, key, language, tokenize
from kgneo.language.messages import CHINESE, ENGLISH, message
from kgneo.language.words import STOP_WORDS, segment
from kgneo.linking.signals import RARE

# What each question word asks for, in the words that a relation or its values might use.
ASKS = {
    "person": (r"\bwho[ms]?\b|谁(?!知道|能|可以|了解)|哪位|哪些人|什么人", "person 人 者"),
    "time": (
        r"\bwhen\b|\b(what|which) (year|day)\b|时候|何时|[哪几]一?[年天月]|多久|多长时间",
        "date time year 时间 日期 年 期",
    ),
    "place": (r"\bwhere\b|哪[里儿]|在哪(?![个一年家所些])|地方|何处|何地", "place location city 地点 地址 位置 地区"),
    "number": (r"\bhow (many|much|long|old|tall|big|large|far)\b|多[少大高长重宽深远快]|几", "number 数 量"),
    "size": (r"\bhow (big|large)\b|多大", "size area 面积 大小 尺寸 规模"),
    "price": (r"\bhow much\b|钱", "price cost 价格 费用"),
    "name": (r"\bcalled\b|叫|称呼", "name 名 称"),
    "cause": (r"\bwhy\b|为什么|为何", "cause reason 原因"),
    "manner": (r"\bhow (to|do|does|did|is|can)\b|怎[么样]|如何", "method 方法 方式"),
}
_ASKS = {name: re.compile(pattern) for name, (pattern, _) in ASKS.items()}
_FOCUS_AFTER = {"what", "which", "name", "list", "什么", "哪个", "哪些", "哪", "哪家", "哪种", "哪部", "哪本", "哪位"}
# Words that may name a relation, but more often only pad a question: "what kind of music", "a famous actor".
_FILLERS = """name kind type types sort example famous well known notable form considered called exactly really
now today right currently most main major popular use used go went
主要 具体 总共 现在 目前 了解 清楚 好奇 麻烦 介绍 回答 说说 问 查 查询 属于 东西 样子
地方 一般 大概 比较 很 多 啦 来着"""
FILLERS = frozenset(_FILLERS.split())
_SENTENCE = {
    "what",
    "whats",
    "which",
    "who",
    "whos",
    "whose",
    "where",
    "when",
    "how",
    "why",
    "name",
    "is",
    "are",
    "by",
    "list",
}
_PREPOSITIONS = {"in", "at", "from", "to", "on", "with", "under"}
_QUOTES = {"《": "》", '"': '"', "“": "”", "「": "」", "'": "'", "‘": "’"}


class Span(NamedTuple):
    """A range of tokens."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def inside(self, other: "Span") -> bool:
        return other.start <= self.start and self.end <= other.end and self != other


class Word(NamedTuple):
    text: str
    span: Span


@dataclass(frozen=True)
class Context:
    """The words around a mention. `distances` are in words, from 1."""

    words: list[str]
    distances: list[int]
    # Places in `words`: what the question asks for, and the words that touch the mention.
    focus: list[int]
    touching: list[int]
    # The mention's part in the sentence: "owner", "patient", "agent", "value" or "".
    role: str
    # Whether the query is a sentence, and not a string of keywords.
    sentence: bool
    # Whether the mention is a kind of which an instance is wanted, as in "name a rock band".
    kind: bool


class Question:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(message("linking.query_not_text", type=type(text).__name__))
        if len(text) > limits.QUERY_LENGTH:
            raise InputError(message("linking.long_query", length=len(text), limit=limits.QUERY_LENGTH))
        self.text = text
        self.language = language(text)
        self.located = tokenize(text)
        self.tokens = [token.text for token in self.located]
        if not self.tokens and (symbols := key(text)):
            self.tokens = [symbols]
        self.han = [has_han(token) for token in self.tokens]
        self.words = self._words(0, len(self.tokens))
        self.boundaries = {edge for word in self.words for edge in word.span}
        # Each token's share of its word's rarity. Function words have none.
        self.weights = [
            0.0 if word.text in STOP_WORDS else vectors.rarity(word.text) / (word.span.end - word.span.start)
            for word in self.words
            for _ in range(*word.span)
        ]
        self.whole = "".join(self.tokens)
        letters = {token for token, han in zip(self.tokens, self.han, strict=True) if not han and token.isalpha()}
        self.rare = {token for token in letters if vectors.rarity(token) > RARE}
        self.ordinary = {token for token in letters - self.rare if not vectors.is_proper(token)}
        self._contexts: dict[tuple[Span, ...], Context] = {}

    @cached_property
    def asks(self) -> list[str]:
        line = "".join(token if han else f" {token} " for token, han in zip(self.tokens, self.han, strict=True))
        line = line.replace("  ", " ")
        return [name for name, pattern in _ASKS.items() if pattern.search(line)]

    def key(self, span: Span) -> str:
        return "".join(self.tokens[span.start : span.end])

    def offsets(self, span: Span) -> tuple[int, int]:
        """Where a span stands in the text as typed."""
        if not self.located:
            return len(self.text) - len(self.text.lstrip()), len(self.text.rstrip())
        start, end = self.located[span.start].start, self.located[span.end - 1].end
        inner = self.text[start:end]
        closing = inner.count("(") + inner.count("（") > inner.count(")") + inner.count("）")
        return start, end + (closing and self.text[end : end + 1] in (")", "）"))

    def typed(self, span: Span) -> str:
        start, end = self.offsets(span)
        return self.text[start:end]

    def is_quoted(self, span: Span) -> bool:
        start, end = self.offsets(span)
        return start > 0 and _QUOTES.get(self.text[start - 1]) == self.text[end : end + 1]

    def gap(self, at: int) -> str:
        """What was typed between a token and the one before it."""
        return self.text[self.located[at - 1].end : self.located[at].start] if 0 < at < len(self.located) else ""

    def find(self, mention: str) -> Span:
        """The first span that spells a mention."""
        wanted = key(mention)
        for start in range(len(self.tokens)):
            for end in range(start + 1, len(self.tokens) + 1):
                spelled = self.key(Span(start, end))
                if spelled == wanted:
                    return Span(start, end)
                if not wanted.startswith(spelled):
                    break
        raise InputError(message("linking.mention_not_in_text", mention=mention, text=self.text))

    def context(self, span: Span, *others: Span) -> Context:
        """The words outside a mention, and outside any other mentions."""
        if (span, *others) not in self._contexts:
            self._contexts[span, *others] = self._context(span, others)
        return self._contexts[span, *others]

    def words_in(self, span: Span) -> list[Word]:
        """The words of a span. One that the span cuts is segmented anew."""
        if span.start in self.boundaries and span.end in self.boundaries:
            return [word for word in self.words if word.span.overlaps(span)]
        return self._words(*span)

    def _words(self, start: int, end: int) -> list[Word]:
        spans = (Span(start + first, start + last) for first, last in segment(self.tokens[start:end]))
        return [Word(self.key(span), span) for span in spans]

    def _context(self, span: Span, others: tuple[Span, ...]) -> Context:
        if span.start in self.boundaries and span.end in self.boundaries:
            before = [word for word in self.words if word.span.end <= span.start]
            after = [word for word in self.words if word.span.start >= span.end]
        else:
            before, after = self._words(0, span.start), self._words(span.end, len(self.tokens))
        placed = [(word, len(before) - at) for at, word in enumerate(before)]
        placed += [(word, at + 1) for at, word in enumerate(after)]
        words: list[str] = []
        distances, focus, touching = [], [], []
        seeking = self.language == ENGLISH and not self.asks
        for word, distance in placed:
            if word.text in _FOCUS_AFTER and (word.span.start == 0 or word.text != "name"):
                seeking = True
            elif word.text in STOP_WORDS or any(map(word.span.overlaps, others)):
                seeking &= word.text not in ("did", "does", "do")
            else:
                if seeking and word.text not in FILLERS:
                    focus.append(len(words))
                    seeking = False
                edge = span.start if word.span.start < span.start else span.end
                if distance == 1 and not self.gap(edge).strip("-· "):
                    touching.append(len(words))
                words.append(word.text)
                distances.append(distance)
        role = _role([word.text for word in before], [word.text for word in after], self.language)
        lead = [word.text for word in before if word.text not in FILLERS][-3:]
        kind = any(
            word in ("a", "an", "some", "which", "all", "list") and STOP_WORDS.isdisjoint(lead[at + 1 :])
            for at, word in enumerate(lead)
        )
        sentence = self.language == CHINESE or any(word.text in _SENTENCE for word, _ in placed)
        return Context(words, distances, focus, touching, role, sentence, kind)


def _role(before: list[str], after: list[str], language: str) -> str:
    """The mention in "X's R" owns the relation; in "who directed X" and "directed by X" it undergoes and does it."""
    before = [word for word in before if word not in ("the", "a", "an")]
    last, following = before[-1] if before else "", after[0] if after else ""
    if language == CHINESE:
        if last in ("由", "被") or (following not in STOP_WORDS and {"的", "了", "过"} & set(after[1:2])):
            return "agent"
        if following in ("的", "有", "有些"):
            return "owner"
        if len(before) > 1 and (last in ("是", "为", "有", "包括") or (not after and "的" not in before)):
            return "patient" if "谁" in before else "value"
        return "value" if following == "是" and "的" in after[:-1] and "谁" not in after else ""
    if last == "by" or (last in ("did", "does", "do", "has") and after and following != "s"):
        return "agent"
    if last == "of" or following == "s":
        return "owner"
    if last in _PREPOSITIONS or (last in ("is", "was") and "whose" in before):
        return "value"
    return "patient" if after[-1:] == ["by"] or (last not in STOP_WORDS and before[:1] == ["who"]) else ""
