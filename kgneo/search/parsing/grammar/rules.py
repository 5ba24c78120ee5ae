"""How a rule of the grammar is declared.

A joining rule takes two phrases, in whichever order they stand, and a raising rule takes one. Each yields all that
they may mean together, with signals that say how much doubt each meaning leaves.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from kgneo.linking.question import Span
from kgneo.search.parsing.phrases import Meaning, Phrase, Signals, bits
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import Sense


class Made(NamedTuple):
    """`also_covers` has a bit for each token outside the phrases that the rule used, such as an "or"."""

    meaning: Meaning
    signals: Signals
    also_covers: int = 0


class Pair(NamedTuple):
    """Two phrases, in the order of the rule's arguments."""

    pieces: Pieces
    first: Phrase
    second: Phrase

    @property
    def in_order(self) -> bool:
        return self.first.start < self.second.start

    @property
    def gap_span(self) -> Span:
        left, right = (self.first, self.second) if self.in_order else (self.second, self.first)
        return Span(min(left.end, right.start), right.start)

    @property
    def gap(self) -> str:
        """The text between the phrases, as folded, with a space at each end."""
        start, end = self.gap_span
        return f" {self.pieces.sentence.between(start, end).strip()} "

    @property
    def touching(self) -> bool:
        """Whether no word with a meaning stands between them."""
        return not bits(self.gap_span) & self.pieces.content


Rule = TypeVar("Rule", bound=Callable[..., Iterator[Made]])
JOINING: dict[tuple[type, type], list[Callable[[Any, Any, Pair], Iterator[Made]]]] = defaultdict(list)
RAISING: dict[type, list[Callable[[Any, Phrase, Pieces], Iterator[Made]]]] = defaultdict(list)
# The rules that may fill a hole in a phrase, and those that may reach across an "or".
FILLING: set[Callable[..., Iterator[Made]]] = set()
COORDINATING: set[Callable[..., Iterator[Made]]] = set()


def joins(first: type, second: type, fills: bool = False, coordinates: bool = False) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        JOINING[first, second].append(rule)
        if fills:
            FILLING.add(rule)
        if coordinates:
            COORDINATING.add(rule)
        return rule

    return register


def raises(kind: type) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RAISING[kind].append(rule)
        return rule

    return register


def sense_signals(sense: Sense) -> dict[str, float]:
    return {"term": 1, f"term_{sense.source}": sense.source != "name", "guess_nearness": sense.nearness}
