"""The shape of a graph: which types each relation joins, and what kind of value each attribute holds.

It is read from a sample. A small graph is read whole when first asked; `build` stores a large one's.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from kgneo.language.quantities import Unit
from kgneo.plans.plan import Attribute, Count, FactValue, Measure
from kgneo.plans.profiles import ValueProfile, profile_values
from kgneo.queries import query, quote
from kgneo.store import models, naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity, from_node
from kgneo.store.hidden import hidden_properties
from kgneo.store.neighbourhood import Slot, entity_count
from kgneo.store.relations import tokens

MODEL = "schema"
UNTYPED = ""
LIVE_SAMPLE = 2_000
BUILD_SAMPLE = 20_000
FACTS_PER_ENTITY = 200
# Of each relation, so many facts tell the types of its ends, and so many the values of its properties.
TYPED_FACTS = 100
VALUED_FACTS = 2_000
# Of the relations and types that the sample missed, this many are looked at one by one.
LIVE_STRAGGLERS = 20
BUILD_STRAGGLERS = 200
STRAGGLER_SAMPLE = 20
# A type that fewer of a relation's ends have is taken for a stray.
LEAST_TYPE_SHARE = 0.03
MOST_TYPES = 40
REMEMBERED_TYPE_SETS = 1_000


@dataclass
class RelationProfile:
    """`heads` and `tails` give the share of the facts whose end has each type.

    `fan_out` and `fan_in` are the facts of a typical head and tail. A relation is `reversible` if its heads and tails
    are the same sort of thing, so that only grammar can tell which way a question follows it.
    """

    heads: dict[str, float] = field(default_factory=dict)
    tails: dict[str, float] = field(default_factory=dict)
    facts: float = 1
    fan_out: float = 1
    fan_in: float = 1
    reversible: bool = True
    properties: dict[str, ValueProfile] = field(default_factory=dict)


@dataclass
class Schema:
    """Counts are estimates where the graph is larger than the sample."""

    entities: int
    types: dict[str, float]
    relations: dict[str, RelationProfile]
    attributes: dict[str, ValueProfile]

    @property
    def sampled(self) -> bool:
        return self.entities > LIVE_SAMPLE

    def relation(self, name: str) -> RelationProfile:
        return self.relations.get(name) or RelationProfile()

    def far_types(self, slot: Slot) -> dict[str, float]:
        """The types of the entities that a slot holds."""
        profile = self.relation(slot.relation)
        return profile.heads if slot.inverse else profile.tails

    def near_types(self, slot: Slot) -> dict[str, float]:
        """The types of the entities that have a slot."""
        return self.far_types(slot.reversed())

    def slots_to(self, types: frozenset[str]) -> dict[Slot, float]:
        """The slots that hold entities of some types, each with the share of its ends that are."""
        return self._slots_to(types)

    @cached_property
    def _slots_to(self) -> Callable[[frozenset[str]], dict[Slot, float]]:
        by_type = defaultdict(list)
        for slot in (Slot(name, inverse) for name in self.relations for inverse in (False, True)):
            for name, share in self.far_types(slot).items():
                by_type[name].append((share, slot))

        @lru_cache(REMEMBERED_TYPE_SETS)
        def slots_to(types: frozenset[str]) -> dict[Slot, float]:
            return {slot: share for share, slot in sorted(pair for name in types for pair in by_type.get(name, ()))}

        return slots_to

    def fan(self, slot: Slot) -> float:
        profile = self.relation(slot.relation)
        return profile.fan_in if slot.inverse else profile.fan_out

    def values(self, measure: Measure) -> ValueProfile:
        match measure:
            case Attribute(name):
                return self.attributes.get(name) or ValueProfile()
            case FactValue(step, name):
                return self.fact_values(step.slots, name)
            case Count():
                return ValueProfile("number")
        return ValueProfile()

    def fact_values(self, slots: Iterable[Slot], name: str) -> ValueProfile:
        profiles = (self.relation(slot.relation).properties.get(name) for slot in slots)
        return next(filter(None, profiles), ValueProfile())


def schema_of(store: Store) -> Schema:
    stamp = _stamp(store)
    return store.cached(("schema", stamp), lambda: _stored(store, stamp) or survey(store, LIVE_SAMPLE, LIVE_STRAGGLERS))


def schema_model(store: Store) -> models.Model:
    """What `build` stores."""
    if entity_count(store) <= LIVE_SAMPLE:
        return models.Model()
    return models.Model({"stamp": _stamp(store), "schema": asdict(survey(store, BUILD_SAMPLE, BUILD_STRAGGLERS))})


def _stamp(store: Store) -> str:
    """It changes when the graph gains a type, a relation or a property name, or hides one."""
    if "schema stamp" not in store.live:
        # Neo4j lists a property name for ever, and `build` adds some of its own.
        store.live["schema stamp"] = models.digest(json.dumps(tokens(store)), store.settings.to_json())
    return str(store.live["schema stamp"])


def _stored(store: Store, stamp: str) -> Schema | None:
    model = models.load(store, MODEL)
    if model is None or model.data.get("stamp") != stamp:
        return None

    def profiles(stored: dict[str, Any]) -> dict[str, ValueProfile]:
        return {name: ValueProfile(**fields | {"unit": Unit(*fields["unit"])}) for name, fields in stored.items()}

    data = model.data["schema"]
    relations = {
        name: RelationProfile(**fields | {"properties": profiles(fields["properties"])})
        for name, fields in data["relations"].items()
    }
    return Schema(data["entities"], data["types"], relations, profiles(data["attributes"]))


def survey(store: Store, sample_size: int, stragglers: int) -> Schema:
    """Read an even sample of the entities with their facts, then a few of each type and relation that it missed."""
    total, known = entity_count(store), tokens(store)
    stride = max(1, -(-total // sample_size))
    sample = _Sample(store)
    sample.read(query("plans/sample/evenly"), stride, stride=stride)
    for name in [name for name in known["types"] if name not in sample.types][:stragglers]:
        sample.read(query("plans/sample/of_type", label=quote(naming.label(name))), 1, limit=STRAGGLER_SAMPLE)
    for name in [name for name in known["relations"] if name not in sample.relations][:stragglers]:
        relationship = quote(naming.relationship_type(name))
        sample.read(query("plans/sample/of_relation", relationship=relationship), 1, limit=STRAGGLER_SAMPLE)
    attributes = {name: profile_values(name, values) for name, values in sorted(sample.values.items())}
    for name, profile in attributes.items():
        profile.holders = len(sample.owners[name]) * stride
        profile.types = list(_usual_types(sample.owners[name]))
    return Schema(total, dict(sample.types), dict(sorted(sample.relations.items())), attributes)


class _Sample:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen: set[int] = set()
        self.types: dict[str, float] = defaultdict(float)
        self.relations: dict[str, RelationProfile] = {}
        self.values: dict[str, list[Any]] = defaultdict(list)
        self.owners: dict[str, list[list[str]]] = defaultdict(list)

    def read(self, selection: str, weight: int, **parameters: int) -> None:
        """Add the entities that a query binds to `n`, each standing for `weight` of the graph's."""
        text = query("plans/sample/entities", selection=selection)
        sizes = {"facts": FACTS_PER_ENTITY, "ends": TYPED_FACTS, "valued": VALUED_FACTS}
        nodes, relations = self._store.read(text, **sizes, **parameters)[0]
        for node, labels, properties in nodes:
            if node not in self._seen:
                self._seen.add(node)
                self._add_entity(from_node(self._store, labels, properties), weight)
        for relationship, *sampled in relations:
            if naming.relation(relationship) not in self.relations:
                self._add_relation(relationship, weight, *sampled)

    def _add_entity(self, entity: Entity, weight: int) -> None:
        for name in entity.types or [UNTYPED]:
            self.types[name] += weight
        for name, value in entity.attributes.items():
            self.values[name] += naming.as_list(naming.native(value))
            self.owners[name].append(entity.types)

    def _add_relation(
        self,
        relationship: str,
        weight: int,
        facts: int,
        heads: int,
        tails: int,
        chains: bool,
        labels: list[list[list[str]]],
        properties: list[dict[str, Any]],
    ) -> None:
        values: dict[str, list[Any]] = defaultdict(list)
        for own in properties:
            for name, value in hidden_properties(self._store).of_fact(relationship, own).items():
                values[name] += naming.as_list(naming.native(value))
        head_types, tail_types = (_usual_types(list(map(naming.types, side))) for side in zip(*labels, strict=True))
        is_one_sort = any(min(share, tail_types.get(name, 0)) > 0.5 for name, share in head_types.items())
        self.relations[naming.relation(relationship)] = RelationProfile(
            heads=head_types,
            tails=tail_types,
            facts=facts * weight,
            fan_out=facts / heads,
            fan_in=facts * weight / tails,
            reversible=chains or is_one_sort,
            properties={name: profile_values(name, sampled) for name, sampled in sorted(values.items())},
        )


def _usual_types(ends: list[list[str]]) -> dict[str, float]:
    counts = Counter(name for types in ends for name in types or [UNTYPED])
    shares = {name: round(count / len(ends), 3) for name, count in counts.most_common(MOST_TYPES)}
    return {name: share for name, share in shares.items() if share >= LEAST_TYPE_SHARE}
