"""A plan: a small typed tree that picks a set of entities, and says what to return of them.

Every set is also a condition, which an entity meets by being in it. "Films by Nolan since 2010" is

    And((Step(Entities(("nolan",)), (Slot("director", inverse=True),)), Passes(Attribute("year"), Test(">=", 2010))))
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from kgneo.store.neighbourhood import Slot

Operator = Literal["=", "<", "<=", ">", ">=", "contains", "starts with", "ends with"]
Aggregate = Literal["count", "sum", "mean", "min", "max", "commonest", "exists"]
OPERATORS: tuple[Operator, ...] = get_args(Operator)
AGGREGATES: tuple[Aggregate, ...] = get_args(Aggregate)
TEXT_OPERATORS = ("contains", "starts with", "ends with")
MOST_STEPS = 3


@dataclass(frozen=True, slots=True)
class Entities:
    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class OfType:
    """The entities that have one of `types`, or an isA fact to one of `concepts`. `name` is what to call them."""

    name: str
    types: tuple[str, ...]
    concepts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Step:
    """The entities in any of the `slots` of a member of `source`.

    The same pair must also be joined by each of `also`, and the fact itself must pass `facts`.
    """

    source: EntitySet
    slots: tuple[Slot, ...]
    also: tuple[Slot, ...] = ()
    facts: tuple[FactTest, ...] = ()


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[EntitySet, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[EntitySet, ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: EntitySet


@dataclass(frozen=True, slots=True)
class Passes:
    """The entities for which some value of a measure passes a test."""

    measure: Measure
    test: Test


@dataclass(frozen=True, slots=True)
class Order:
    """The `count` members with the greatest, or least, value of a measure. Those tied with the last are kept too."""

    measure: Measure
    greatest: bool
    count: int = 1


@dataclass(frozen=True, slots=True)
class Top:
    source: EntitySet
    order: Order


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str


@dataclass(frozen=True, slots=True)
class Name:
    """An entity's own name."""


@dataclass(frozen=True, slots=True)
class Count:
    """For an entity: how many members of the step's source reach it."""

    step: Step


@dataclass(frozen=True, slots=True)
class FactValue:
    """For an entity: a property of the facts by which the step reaches it."""

    step: Step
    name: str


@dataclass(frozen=True, slots=True)
class ValueOf:
    """The same measure of other entities, as in "cheaper than X"."""

    members: EntitySet


@dataclass(frozen=True, slots=True)
class Test:
    """A number is in the measure's own unit, or is the year of a date. A date is ISO text, or a month."""

    __test__ = False

    operator: Operator
    operand: bool | int | float | str | ValueOf


@dataclass(frozen=True, slots=True)
class FactTest:
    name: str
    test: Test


@dataclass(frozen=True, slots=True)
class Plan:
    """It returns the members, or their `value`; or an `aggregate` of either."""

    members: EntitySet
    value: Measure | None = None
    aggregate: Aggregate | None = None


EntitySet: TypeAlias = Entities | OfType | Step | And | Or | Not | Passes | Top
Measure: TypeAlias = Attribute | Name | Count | FactValue
Part: TypeAlias = EntitySet | Measure | Plan
EVERYTHING = And(())


def conjuncts(members: EntitySet) -> tuple[EntitySet, ...]:
    """The conditions that must all hold."""
    return members.parts if isinstance(members, And) else (members,)


def all_of(sets: Iterable[EntitySet]) -> EntitySet:
    parts = tuple(dict.fromkeys(part for members in sets for part in conjuncts(members)))
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(sets: Iterable[EntitySet]) -> EntitySet:
    flat = (part for members in sets for part in (members.parts if isinstance(members, Or) else (members,)))
    parts = tuple(dict.fromkeys(flat))
    return parts[0] if len(parts) == 1 else Or(parts)


def children(part: Part) -> list[Part]:
    match part:
        case And(parts) | Or(parts):
            return list(parts)
        case Not(inner) | Step(inner) | Count(inner) | FactValue(inner):
            return [inner]
        case Passes(measure, Test(_, ValueOf(members))):
            return [measure, members]
        case Passes(measure):
            return [measure]
        case Top(source, order):
            return [source, order.measure]
        case Plan(members, value):
            return [members] if value is None else [members, value]
    return []


def walk(part: Part) -> Iterator[Part]:
    """A part and all that is below it, parents first."""
    yield part
    for child in children(part):
        yield from walk(child)


def chain_length(part: Part) -> int:
    """The most steps that follow one another."""
    return int(isinstance(part, Step)) + max(map(chain_length, children(part)), default=0)


def entity_ids(part: Part) -> list[str]:
    return list(dict.fromkeys(name for below in walk(part) if isinstance(below, Entities) for name in below.ids))
