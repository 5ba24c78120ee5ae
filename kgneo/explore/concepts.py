"""The concepts that some example entities share, with their members.

A concept is a type, the tail of an isA fact, or any (relation, value) that several entities have.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo import limits
from kgneo.language.words import spell_out
from kgneo.maths.arrays import Floats, Ints
from kgneo.maths.suggestion import WALK_STEPS, Counts
from kgneo.queries import query, quote
from kgneo.results import Fact
from kgneo.store import entities, naming, subgraph
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Neighbourhood, Slot
from kgneo.store.relations import isa_relations, relations
from kgneo.store.totals import totals

MEMBER_FACTS = 10_000
VALUES_PER_SLOT = 12
VALUES = 100
TYPES = 6


@dataclass
class Concept:
    """A type has no slot, and `value` is its id; otherwise `value` is the node that members have in `slot`."""

    slot: Slot | None
    value: Any
    total: float
    members: Ints
    weights: Floats


def shared_concepts(store: Store, examples: list[Neighbourhood], least: int) -> list[Concept]:
    """The smaller concepts that hold at least `least` of the examples; those that hold more come first."""
    isa = set(isa_relations(store))
    holders: dict[Slot, Counter[int]] = defaultdict(Counter)
    present = Counter(slot for one in examples for slot in one.ends)
    for one in examples:
        for slot, ends in one.ends.items():
            if present[slot] >= least and not (slot.inverse and slot.relation in isa):
                holders[slot].update(ends)
    # Where a slot has very many values, a spread of them says as much as all.
    shared = [
        (slot, node, count)
        for slot, found in holders.items()
        for count, node in sorted(((count, node) for node, count in found.items() if count >= least), reverse=True)[
            : 5 * VALUES_PER_SLOT
        ]
    ]
    sizes = subgraph.degrees(store, [node for _, node, _ in shared]).tolist()
    kept: list[tuple[int, Slot]] = []
    taken: Counter[Slot] = Counter()
    budget = MEMBER_FACTS
    for (slot, node, count), size in sorted(
        zip(shared, sizes, strict=True), key=lambda one: (one[1] ** 0.75 / one[0][2] ** 4, one[0])
    ):
        affordable = size <= budget and len(kept) < VALUES and taken[slot] < VALUES_PER_SLOT
        if size > count and (affordable or slot.relation in isa or not kept):
            kept.append((node, slot.reversed()))
            taken[slot] += 1
            budget -= size
    concepts = [Concept(slot.reversed(), node, *found) for (node, slot), found in subgraph.members(store, kept).items()]
    type_sizes = totals(store)["types"]
    held = Counter(name for one in examples for name in one.entity.types)
    types = sorted(
        (name for name in held if held[name] >= least),
        key=lambda name: (type_sizes.get(name, 1) / held[name] ** 4, name),
    )
    return concepts + [_type_concept(store, name) for name in types[:TYPES]]


def _type_concept(store: Store, name: str) -> Concept:
    def fetch(_: list[str]) -> list[tuple[str, Concept]]:
        text = query("explore/type_members", label=quote(naming.label(name)))
        total, nodes = store.read(text, hub=limits.HUB_DEGREE)[0]
        return [(name, Concept(None, name, total, np.array(nodes, np.int64), np.ones(len(nodes))))]

    return store.live.rows("types", [name], fetch, lambda concept: len(concept.members) // 2)[name]


def membership(concepts: list[Concept], nodes: Ints) -> Floats:
    """n(e, c) for some nodes, which must be sorted."""
    counts = np.zeros((len(nodes), len(concepts)))
    for column, concept in enumerate(concepts):
        places = np.minimum(np.searchsorted(nodes, concept.members), len(nodes) - 1)
        found = nodes[places] == concept.members
        counts[places[found], column] = concept.weights[found]
    return counts


def example_counts(store: Store, examples: list[Neighbourhood], concepts: list[Concept]) -> Counts:
    nodes = np.array([one.node for one in examples])
    counts = membership(concepts, np.sort(nodes))[np.argsort(np.argsort(nodes))]
    # The members of a concept past the hub limit are not all listed.
    for column, concept in enumerate(concepts):
        for row, one in enumerate(examples if len(concept.members) >= limits.HUB_DEGREE else ()):
            own = one.ends.get(concept.slot, ()) if concept.slot else one.entity.types
            counts[row, column] = counts[row, column] or concept.value in own
    concept_totals = np.array([concept.total for concept in concepts], float)
    return Counts(
        counts, entity_totals(store, nodes.tolist()), concept_totals, max(totals(store)["total"], concept_totals.sum())
    )


def entity_totals(store: Store, nodes: list[int]) -> Floats:
    """n(e): the weight of all of an entity's memberships."""
    found: list[float] = store.value(query("explore/entity_totals"), nodes=nodes, isa=isa_relations(store))
    return np.maximum(found, 1e-9)


def ancestry(
    store: Store, examples: list[Neighbourhood], concepts: list[Concept], counts: Counts
) -> dict[Hashable, dict[Hashable, float]]:
    """What an upward walk can reach: from each example to its concepts, and on through isA facts.

    An example is its place in the list, and a concept is what `walk_key` gives.
    """
    keys = [walk_key(store, concept) for concept in concepts]
    parents: dict[Hashable, dict[Hashable, float]] = {}
    for row, weights in enumerate(counts.examples.tolist()):
        parents[row] = {None: float(counts.elsewhere[row])}
        for key, weight in zip(keys, weights, strict=True):
            parents[row][key] = parents[row].get(key, 0) + weight
    frontier = {key for key in keys if isinstance(key, str)}
    for _ in range(WALK_STEPS - 1):
        found = store.value(query("explore/weighted_parents"), ids=sorted(frontier), isa=isa_relations(store))
        for child, parent, weight in found:
            parents.setdefault(child, {})[parent] = weight
        frontier = {parent for _, parent, _ in found} - parents.keys()
    return parents


def walk_key(store: Store, concept: Concept) -> Hashable:
    """The id of the entity that a concept is, where it is one."""
    if concept.slot is None:
        return str(concept.value)
    if relations(store).is_isa(concept.slot.relation):
        return subgraph.entities(store, [concept.value])[concept.value].id
    return concept.slot, concept.value


class Namer:
    """Ids, names and facts for concepts, in one language."""

    def __init__(self, store: Store, concepts: list[Concept], language: str) -> None:
        self._language, self._relations = language, relations(store)
        self._values = subgraph.entities(store, [one.value for one in concepts if one.slot])
        types = [one.value for one in concepts if not one.slot]
        self._types = entities.read(store, types) if types else {}

    def named(self, concept: Concept) -> tuple[str, str]:
        """The id of a (relation, value) is written as a condition for --where."""
        if concept.slot is None:
            own = self._types.get(concept.value)
            return concept.value, own.name(self._language) if own else spell_out(concept.value)
        value, slot = self._values[concept.value], concept.slot
        name, relation = value.name(self._language), self._relations.name(slot.relation, self._language)
        if self._relations.is_isa(slot.relation):
            return value.id, name
        if self._language == "zh":
            return f"{slot}={value.id}", f"{name}的{relation}" if slot.inverse else f"{relation}：{name}"
        return f"{slot}={value.id}", f"{name} → {relation}" if slot.inverse else f"{relation}: {name}"

    def facts(self, concept: Concept, member: Entity) -> list[Fact]:
        if concept.slot is None:
            return []
        ends = [(one.id, one.name(self._language)) for one in (member, self._values[concept.value])]
        return [self._relations.fact(ends[0], concept.slot, ends[1], self._language)]
