"""An entity with its neighbours under each relation: the subgraph that a live question needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from kgneo import limits
from kgneo.queries import query
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity, from_node

DOCUMENT_CHARACTERS = 1_000


class Slot(NamedTuple):
    """A question that an entity can answer: a relation in one direction, or an attribute."""

    relation: str
    inverse: bool = False
    attribute: bool = False

    def reversed(self) -> "Slot":
        return Slot(self.relation, not self.inverse)

    def __str__(self) -> str:
        return f"^{self.relation}" if self.inverse else self.relation


@dataclass
class Neighbourhood:
    """`counts` are exact: T(e, r) for a forward slot, H(r, e) for an inverse one. `ends` stop at the hub limit."""

    entity: Entity
    node: int
    counts: dict[Slot, int]
    ends: dict[Slot, list[int]]
    documents: list[str]
    # What features have worked out about the entity, kept for as long as it is cached.
    memo: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def neighbours(self) -> frozenset[int]:
        return frozenset(node for ends in self.ends.values() for node in ends) - {self.node}

    @cached_property
    def end_sets(self) -> dict[Slot, frozenset[int]]:
        return {slot: frozenset(ends) for slot, ends in self.ends.items()}

    @cached_property
    def degree(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def size(self) -> int:
        """The number of distinct neighbours. For a hub, those past the limit are taken to be distinct."""
        return len(self.neighbours) + self.degree - sum(map(len, self.ends.values()))

    def slots_to(self, other: "Neighbourhood") -> list[Slot]:
        """This entity's slots that hold the other. They are looked for from the smaller side."""
        if other.degree < self.degree:
            return [slot.reversed() for slot in other.slots_to(self)]
        found = other.node in self.neighbours
        return [slot for slot, ends in self.ends.items() if other.node in ends] if found else []


def neighbourhoods(store: Store, ids: Iterable[str]) -> dict[str, Neighbourhood]:
    """Those of the ids that exist. They are remembered until anyone writes to the database."""

    def fetch(missing: list[str]) -> Iterable[tuple[str, Neighbourhood]]:
        rows = store.value(
            query("store/neighbourhoods"), ids=missing, hub=limits.HUB_DEGREE, characters=DOCUMENT_CHARACTERS
        )
        for node, labels, properties, outgoing, incoming, documents in rows:
            groups = sorted(
                (Slot(naming.relation(kind), inverse), count, nodes)
                for inverse, side in ((False, outgoing), (True, incoming))
                for kind, count, nodes in side
            )
            counts = {slot: count for slot, count, _ in groups}
            ends = {slot: nodes for slot, _, nodes in groups}
            entity = from_node(store, labels, properties)
            yield entity.id, Neighbourhood(entity, node, counts, ends, sorted(documents))

    return store.live.rows("neighbourhoods", ids, fetch, lambda read: 300 + sum(map(len, read.ends.values())))


def entity_count(store: Store) -> int:
    return store.live.value("entities", lambda: int(store.value(query("store/entity_count"))))
