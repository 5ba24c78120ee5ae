"""The concepts that some example entities share, with their members.

A concept is a type, the tail of an isA fact, or any (relation, value) that several entities have.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kgneo import limits
from kgneo.language.messages import say
from kgneo.language.words import spell_out
from kgneo.maths.arrays import Floats, Ints
from kgneo.maths.suggestion import COVERAGE_EXPONENT, SIZE_EXPONENT, WALK_STEPS, Counts
from kgneo.queries import query, quote
from kgneo.results import Fact
from kgneo.store import entities, naming, subgraph
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Neighbourhood, Slot
from kgneo.store.relations import isa_relations, relations
from kgneo.store.totals import totals

# Budgets that bound the time of one question: the facts read to list members, and the concepts of each sort.
MEMBER_FACTS = 10_000
MAX_VALUES, MAX_VALUES_PER_SLOT = 100, 12
MAX_TYPES = 6
# Where a slot has very many values, this many of them say as much as all.
SAMPLED_VALUES_PER_SLOT = 5 * MAX_VALUES_PER_SLOT


@dataclass
class Concept:
    """A type has no slot, and `value` is its id; otherwise `value` is the node that members have in `slot`.

    `total` is n(c), and `weights` are n(e, c) for the `members`.
    """

    slot: Slot | None
    value: Any
    total: float
    members: Ints
    weights: Floats

    @property
    def is_truncated(self) -> bool:
        """Members past the hub limit are not listed."""
        return len(self.members) >= limits.HUB_DEGREE

    def holds(self, entity: Neighbourhood) -> bool:
        return self.value in (entity.ends.get(self.slot, ()) if self.slot else entity.entity.types)


class SharedValue(NamedTuple):
    """A node that `support` of the examples have in one slot."""

    slot: Slot
    node: int
    support: int


def shared_concepts(store: Store, examples: list[Neighbourhood], min_support: int) -> list[Concept]:
    """The concepts that hold at least `min_support` examples. Small ones that hold many examples are preferred."""
    return _value_concepts(store, examples, min_support) + _type_concepts(store, examples, min_support)


def _shared_values(examples: list[Neighbourhood], min_support: int, isa: set[str]) -> list[SharedValue]:
    slot_support = Counter(slot for example in examples for slot in example.ends)
    value_support: dict[Slot, Counter[int]] = defaultdict(Counter)
    for example in examples:
        for slot, ends in example.ends.items():
            if slot_support[slot] >= min_support and not (slot.inverse and slot.relation in isa):
                value_support[slot].update(ends)
    shared = []
    for slot, supports in value_support.items():
        values = [SharedValue(slot, node, support) for node, support in supports.items() if support >= min_support]
        shared += sorted(values, key=lambda value: (value.support, value.node), reverse=True)[:SAMPLED_VALUES_PER_SLOT]
    return shared


def _value_concepts(store: Store, examples: list[Neighbourhood], min_support: int) -> list[Concept]:
    isa = set(isa_relations(store))
    values = _shared_values(examples, min_support, isa)
    sizes = dict(zip(values, subgraph.degrees(store, [value.node for value in values]).tolist(), strict=True))
    values.sort(key=lambda value: (sizes[value] ** SIZE_EXPONENT / value.support**COVERAGE_EXPONENT, value))
    kept: list[tuple[int, Slot]] = []
    kept_by_slot: Counter[Slot] = Counter()
    budget = MEMBER_FACTS
    for value in values:
        affordable = (
            sizes[value] <= budget and len(kept) < MAX_VALUES and kept_by_slot[value.slot] < MAX_VALUES_PER_SLOT
        )
        if sizes[value] > value.support and (affordable or value.slot.relation in isa or not kept):
            kept.append((value.node, value.slot.reversed()))
            kept_by_slot[value.slot] += 1
            budget -= sizes[value]
    return [Concept(slot.reversed(), node, *members) for (node, slot), members in subgraph.members(store, kept).items()]


def _type_concepts(store: Store, examples: list[Neighbourhood], min_support: int) -> list[Concept]:
    sizes = totals(store)["types"]
    support = Counter(name for example in examples for name in example.entity.types)
    names = [name for name in support if support[name] >= min_support]
    names.sort(key=lambda name: (sizes.get(name, 1) / support[name] ** COVERAGE_EXPONENT, name))
    return [_type_concept(store, name) for name in names[:MAX_TYPES]]


def _type_concept(store: Store, name: str) -> Concept:
    def fetch(_: list[str]) -> list[tuple[str, Concept]]:
        text = query("explore/type_members", label=quote(naming.label(name)))
        total, nodes = store.read(text, hub=limits.HUB_DEGREE)[0]
        return [(name, Concept(None, name, total, np.array(nodes, np.int64), np.ones(len(nodes))))]

    return store.live.rows("types", [name], fetch, lambda concept: len(concept.members) // 2)[name]


def membership(concepts: list[Concept], nodes: Ints) -> Floats:
    """n(e, c) in shape (nodes, concepts). The nodes must be sorted."""
    counts = np.zeros((len(nodes), len(concepts)))
    for column, concept in enumerate(concepts):
        rows = np.minimum(np.searchsorted(nodes, concept.members), len(nodes) - 1)
        listed = nodes[rows] == concept.members
        counts[rows[listed], column] = concept.weights[listed]
    return counts


def example_counts(store: Store, examples: list[Neighbourhood], concepts: list[Concept]) -> Counts:
    """The isA counts of the examples, in their order."""
    nodes = np.array([example.node for example in examples])
    counts = membership(concepts, np.sort(nodes))[np.argsort(np.argsort(nodes))]
    for column, concept in enumerate(concepts):
        for row, example in enumerate(examples):
            if concept.is_truncated and not counts[row, column] and concept.holds(example):
                counts[row, column] = 1
    concept_totals = np.array([concept.total for concept in concepts], float)
    return Counts(
        counts, entity_totals(store, nodes.tolist()), concept_totals, max(totals(store)["total"], concept_totals.sum())
    )


def entity_totals(store: Store, nodes: list[int]) -> Floats:
    """n(e): the weight of all of an entity's memberships."""
    weights: list[float] = store.value(query("explore/entity_totals"), nodes=nodes, isa=isa_relations(store))
    return np.maximum(weights, 1e-9)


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
        edges = store.value(query("explore/weighted_parents"), ids=sorted(frontier), isa=isa_relations(store))
        for child, parent, weight in edges:
            parents.setdefault(child, {})[parent] = weight
        frontier = {parent for _, parent, _ in edges} - parents.keys()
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
        self._values = subgraph.entities(store, [concept.value for concept in concepts if concept.slot])
        types = [concept.value for concept in concepts if not concept.slot]
        self._types = entities.read(store, types) if types else {}

    def named(self, concept: Concept) -> tuple[str, str]:
        """A concept's id and name. The id of a (relation, value) is written as a condition for --where."""
        if concept.slot is None:
            entity = self._types.get(concept.value)
            return concept.value, entity.name(self._language) if entity else spell_out(concept.value)
        value, slot = self._values[concept.value], concept.slot
        name, relation = value.name(self._language), self._relations.name(slot.relation, self._language)
        if self._relations.is_isa(slot.relation):
            return value.id, name
        key = "explore.inverse_concept" if slot.inverse else "explore.concept"
        return f"{slot}={value.id}", say(key, self._language, relation=relation, value=name)

    def facts(self, concept: Concept, member: Entity) -> list[Fact]:
        if concept.slot is None:
            return []
        ends = [(entity.id, entity.name(self._language)) for entity in (member, self._values[concept.value])]
        return [self._relations.fact(ends[0], concept.slot, ends[1], self._language)]
