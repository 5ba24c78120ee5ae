"""What a part of a question may mean, and the phrase that ties a meaning to its tokens."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple, TypeAlias

from kgneo.linking.candidates import Candidate
from kgneo.linking.question import Span
from kgneo.plans.plan import EntitySet, FactTest, Measure, Operator, Order, Test, Top
from kgneo.search.parsing.degrees import Degree
from kgneo.search.parsing.literals import Limit, Literal
from kgneo.search.parsing.operators import Marker
from kgneo.search.parsing.senses import Sense, Term

Signals: TypeAlias = Mapping[str, float]
NO_HEAD = -1


class Role(Enum):
    NAME = "name"  # Inception
    NOUN = "noun"  # films by Nolan; the director of Inception
    MODIFIER = "modifier"  # directed by Nolan
    CLAIM = "claim"  # Nolan directed Inception


@dataclass(frozen=True, slots=True)
class Group:
    """A set of entities. `types` are those that its members may have, and `head` is the token of its noun.

    A superlative waits in `order` until the set is complete. "Without" waits in `negated` until there is a relation to
    negate. Names that "and" joins are kept in `several`, since a relation may have to hold for each.
    """

    members: EntitySet
    types: frozenset[str]
    role: Role
    head: int = NO_HEAD
    order: Order | None = None
    negated: bool = False
    several: tuple[EntitySet, ...] = ()
    # Names with nothing between them, as in 发烧咳嗽, can only mean "all of".
    run_together: bool = False

    @property
    def ranked(self) -> EntitySet:
        return Top(self.members, self.order) if self.order else self.members

    def but(self, **changes: object) -> "Group":
        return replace(self, **changes)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Link:
    """Words for a relation, which wait for the entities at one end.

    `others` are relations that it is joined with, by "or" if `either`. `onward` are the further steps of a word such as
    "grandparent". A link with no `word` comes from a test of a fact's property, as "rated above 80" may.
    """

    senses: tuple[Sense, ...]
    word: Span | None
    facts: tuple[FactTest, ...] = ()
    others: tuple[tuple[Sense, ...], ...] = ()
    either: bool = False
    onward: tuple[tuple[Sense, ...], ...] = ()
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Property:
    """Words for an attribute, or for a property of facts."""

    senses: tuple[Sense, ...]


@dataclass(frozen=True, slots=True)
class Text:
    """Quoted words, which a value equals or contains."""

    text: str
    operator: Operator


@dataclass(frozen=True, slots=True)
class Graded:
    """A graded adjective; with the term that it grades and whether it means more of it, once that is known."""

    degree: Degree
    term: Term | None = None
    more: bool = True
    count: int = 1


@dataclass(frozen=True, slots=True)
class Tally:
    """ "More than two films", which has `tests`; or "the most films", which has none."""

    counted: Group
    tests: tuple[Test, ...] = ()
    most: bool = True
    count: int = 1


@dataclass(frozen=True, slots=True)
class Values:
    """A measure of a group's members. `head` is the token that names the measure."""

    group: Group
    measure: Measure
    head: int


Meaning: TypeAlias = Group | Link | Property | Text | Graded | Tally | Values | Literal | Limit | Marker


class Phrase(NamedTuple):
    """`covered` has a bit for each token that it accounts for. Those need not be all from `start` to `end`."""

    meaning: Meaning
    covered: int
    start: int
    end: int
    signals: tuple[tuple[str, float], ...]
    score: float
    mentions: tuple[Candidate, ...] = ()
    # Whether it is one piece of the question, and not joined from several.
    is_piece: bool = False

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


def bits(span: Span) -> int:
    return (1 << span.end) - (1 << span.start)
