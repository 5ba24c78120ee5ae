"""Pull the part of the graph that a question needs, by Neo4j's internal ids.

What is read is remembered until anyone writes to the database, which is also as long as those ids hold.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kgneo import limits
from kgneo.maths.arrays import Ints
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity, from_node
from kgneo.store.neighbourhood import Neighbourhood, Slot
from kgneo.store.relations import relations

NONE = np.zeros(0, np.int64)


def degrees(store: Store, nodes: Sequence[int]) -> Ints:
    """Roughly how many facts each entity has: good for choosing what to expand, not for scoring."""

    def fetch(missing: list[int]) -> Iterable[tuple[int, int]]:
        return zip(*store.read(query("store/subgraph/degrees"), nodes=missing)[0], strict=True)

    found = store.live.rows("degrees", nodes, fetch, lambda _: 2)
    return np.array([found.get(node, 0) for node in nodes], np.int64)


def neighbours(store: Store, nodes: Iterable[int]) -> dict[int, Ints]:
    """Each entity's distinct neighbours, sorted, whatever the relation or direction."""

    def fetch(missing: list[int]) -> Iterable[tuple[int, Ints]]:
        found = {node: np.unique(ends) for node, ends in store.value(query("store/subgraph/neighbours"), nodes=missing)}
        return ((node, found.get(node, NONE)) for node in missing)

    return store.live.rows("neighbours", nodes, fetch, lambda ends: 5 + len(ends) // 4)


def neighbours_of(store: Store, found: Neighbourhood) -> Ints:
    """As `neighbours`, without another query unless the entity is a hub."""
    if found.size > len(found.neighbours):
        return neighbours(store, [found.node])[found.node]
    return np.sort(np.fromiter(found.neighbours, np.int64, len(found.neighbours)))


def cheapest(sizes: Ints, budget: int) -> Ints:
    """The places of the least connected nodes, as many as have `budget` facts in all. No hub is among them."""
    order = np.argsort(sizes, kind="stable")
    return order[(np.cumsum(sizes[order]) <= budget) & (sizes[order] <= limits.HUB_DEGREE)]


def entities(store: Store, nodes: Iterable[int]) -> dict[int, Entity]:
    def fetch(missing: list[int]) -> Iterable[tuple[int, Entity]]:
        found = store.value(query("store/subgraph/entities"), nodes=missing)
        return ((node, from_node(store, labels, properties)) for node, labels, properties in found)

    return store.live.rows("entities by node", nodes, fetch, lambda _: 100)


def members(store: Store, slots: Iterable[tuple[int, Slot]]) -> dict[tuple[int, Slot], tuple[float, Ints, Any]]:
    """For an entity's slot: the total weight of its facts, and up to the hub limit of far ends with their weights."""

    def fetch(missing: list[tuple[int, Slot]]) -> Iterable[tuple[tuple[int, Slot], tuple[float, Ints, Any]]]:
        isa = relations(store).is_isa
        rows = [
            [node, naming.relationship_type(slot.relation), slot.inverse, isa(slot.relation)] for node, slot in missing
        ]
        for at, total, ends, weights in store.value(query("store/subgraph/members"), rows=rows, hub=limits.HUB_DEGREE):
            yield missing[at], (total, np.array(ends, np.int64), np.array(weights or [1.0] * len(ends)))

    return store.live.rows("members", slots, fetch, lambda found: 5 + len(found[1]) // 2)


def facts_between(store: Store, pairs: Iterable[tuple[int, int]], language: str) -> dict[tuple[int, int], list[Fact]]:
    """The facts that join each pair of entities, in their stored directions."""

    def fetch(missing: list[tuple[int, int]]) -> Iterable[tuple[tuple[int, int], list[Fact]]]:
        found: dict[tuple[int, int], list[Fact]] = {pair: [] for pair in missing}
        rows = store.value(query("store/subgraph/facts_between"), pairs=missing, naming=store.naming(language))
        for at, head, kind, tail, head_name, tail_name in sorted(rows, key=lambda row: str(row[:4])):
            relation = naming.relation(kind)
            name = relations(store).name(relation, language)
            found[missing[at]].append(
                Fact(head, relation, tail, naming.display(head_name), name, naming.display(tail_name))
            )
        return found.items()

    return store.live.rows(f"facts in {language}", pairs, fetch, lambda facts: 20 * len(facts) + 1)


def two_hops(store: Store, source: Neighbourhood, budget: int) -> tuple[Ints, Ints, Ints]:
    """The entity's neighbours, and all that are met through the least connected of them, with how often.

    Each count is scaled up for the neighbours that were not expanded; a neighbour met in no other way has 0.
    """
    own = neighbours_of(store, source)
    sizes = degrees(store, own.tolist())
    # The entity's rarest neighbour is expanded whatever it costs, short of the hub limit.
    middles = own[cheapest(sizes, max(budget, int(sizes.min(initial=limits.HUB_DEGREE))))]
    met = np.concatenate([own, *neighbours(store, middles.tolist()).values()])
    nodes, counts = np.unique(met[met != source.node], return_counts=True)
    return own, nodes, np.rint((counts - np.isin(nodes, own)) * len(own) / max(len(middles), 1)).astype(np.int64)
