"""What the graph says of a set while a question is parsed: which steps and attributes its members have."""

from collections import Counter
from enum import Enum

from kgneo.plans.plan import (
    EVERYTHING,
    MOST_STEPS,
    And,
    Entities,
    EntitySet,
    OfType,
    Or,
    Step,
    Top,
    all_of,
    chain_length,
    conjuncts,
)
from kgneo.plans.schema import UNTYPED, Schema
from kgneo.search.parsing.phrases import Group, Role
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, Slot, neighbourhoods

# Of a set that steps lead to, this many members are looked at.
SAMPLE = 8
# A type that this share of a relation's ends have need not be checked.
IMPLIED_SHARE = 0.995
ONLY_UNTYPED = frozenset({UNTYPED})


class Fit(Enum):
    """Whether a set has a slot."""

    PRESENT = "present"
    # Its members are of a type that has it.
    LIKELY = "likely"
    # Those that were looked at lack it, though others of their type have it.
    ABSENT = "absent"
    IMPOSSIBLE = "impossible"


class Ground:
    def __init__(self, store: Store, schema: Schema, transitive: set[str]) -> None:
        self._store, self.schema, self._transitive = store, schema, transitive
        self._samples: dict[EntitySet, list[Neighbourhood] | None] = {}

    def sample(self, members: EntitySet) -> list[Neighbourhood] | None:
        """Some members of a set that starts from named entities, whatever else it demands of them."""
        if members not in self._samples:
            self._samples[members] = self._sample(members)
        return self._samples[members]

    def _sample(self, members: EntitySet) -> list[Neighbourhood] | None:
        match members:
            case Entities(ids):
                return list(neighbourhoods(self._store, ids).values())
            case Step(source, slots) if (sources := self.sample(source)) is not None:
                nodes = [node for found in sources for slot in slots for node in found.ends.get(slot, ())[:SAMPLE]]
                entities = subgraph.entities(self._store, nodes[:SAMPLE]).values()
                return list(neighbourhoods(self._store, [entity.id for entity in entities]).values())
            case And(parts):
                return next((found for found in map(self.sample, parts) if found is not None), None)
            case Or(parts) if all(isinstance(part, Entities) for part in parts):
                return [found for part in parts for found in self.sample(part) or ()]
            case Top(source):
                return self.sample(source)
        return None

    def _looked_at(self, group: Group) -> list[Neighbourhood] | None:
        """Types tell enough about any set but one of names, and save a query."""
        if group.role in (Role.NAME, Role.CLAIM) or group.types == ONLY_UNTYPED:
            return self.sample(group.members)
        return None

    def fit(self, group: Group, slot: Slot) -> Fit:
        if slot.attribute:
            profile = self.schema.attributes.get(slot.relation)
            owners = profile.types if profile else []
        else:
            owners = list(self.schema.near_types(slot))
        is_possible = not group.types.isdisjoint(owners) or not group.types
        sample = self._looked_at(group) if is_possible or group.role is Role.NAME or not owners else None
        if sample is None:
            return Fit.LIKELY if is_possible else Fit.IMPOSSIBLE
        if any(
            slot.relation in found.entity.attributes if slot.attribute else slot in found.counts for found in sample
        ):
            return Fit.PRESENT
        return Fit.ABSENT if is_possible else Fit.IMPOSSIBLE

    def slots(self, group: Group) -> dict[Slot, float]:
        """The relations that a set has, each with its number of facts."""
        if (sample := self._looked_at(group)) is not None:
            return dict(sum((Counter(found.counts) for found in sample), Counter()))
        return {slot: self.schema.relation(slot.relation).facts for slot in self.slots_of_types(group.types)}

    def slots_of_types(self, types: frozenset[str]) -> list[Slot]:
        return [slot.reversed() for slot in self.schema.slots_to(types)]

    def far_types(self, *slots: Slot) -> frozenset[str]:
        return frozenset(name for slot in slots for name in self.schema.far_types(slot))

    def step(self, source: EntitySet, slots: tuple[Slot, ...]) -> Step:
        """A step, from which a type is left out that all who have the slots have anyway."""
        parts = [part for part in conjuncts(source) if not all(self._implies(slot.reversed(), part) for slot in slots)]
        return Step(all_of(parts), slots)

    def intersection(self, *sets: EntitySet) -> EntitySet:
        """Of parts that say the same, such as "a director" and "the director of X", the narrower is kept."""
        parts = conjuncts(all_of(sets))
        kinds = [part for part in parts if isinstance(part, OfType)]
        parts = tuple(self._contained(part, kinds[0]) for part in parts) if kinds else parts
        steps = [part for part in parts if isinstance(part, Step)]
        return all_of(
            part
            for part in parts
            if not any(
                step is not part and all(self._implies(slot, part) for slot in step.slots) and step != part
                for step in steps
            )
        )

    def _contained(self, part: EntitySet, kind: OfType) -> EntitySet:
        """The hotels in a province are those in its cities: containment goes on until it meets the kind."""
        if not isinstance(part, Step) or part.slots[0].relation not in self._transitive or part.facts or part.also:
            return part
        step = part
        while chain_length(step) <= MOST_STEPS and (sample := self.sample(step)):
            if any(not set(kind.types).isdisjoint(entity.entity.types) for entity in sample):
                return step
            step = Step(step, part.slots)
        return part

    def _implies(self, slot: Slot, part: EntitySet) -> bool:
        """Whether whatever lies in a slot is in a set."""
        if isinstance(part, OfType):
            return any(self.schema.far_types(slot).get(name, 0) >= IMPLIED_SHARE for name in part.types)
        return isinstance(part, Step) and part == Step(EVERYTHING, part.slots) and slot in part.slots


def types_of(entity: Neighbourhood) -> frozenset[str]:
    return frozenset(entity.entity.types) or ONLY_UNTYPED


def shared_types(first: frozenset[str], second: frozenset[str]) -> frozenset[str] | None:
    """The types that a member of both sets may have, or None if there can be none. No types means any."""
    if first and second:
        return (first & second) or None
    return first or second
