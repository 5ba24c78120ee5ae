"""Read a plan that is written as JSON. docs/questions.md describes the form."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, cast

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.linking import resolve
from kgneo.plans import terms
from kgneo.plans.as_json import Json
from kgneo.plans.plan import (
    AGGREGATES,
    EVERYTHING,
    MOST_STEPS,
    OPERATORS,
    Aggregate,
    And,
    Attribute,
    Count,
    Entities,
    EntitySet,
    FactTest,
    FactValue,
    Measure,
    Name,
    Not,
    OfType,
    Operator,
    Or,
    Order,
    Passes,
    Plan,
    Step,
    Test,
    Top,
    ValueOf,
    chain_length,
)
from kgneo.plans.profiles import ValueProfile
from kgneo.plans.schema import schema_of
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot, neighbourhoods

MOST_CHOICES = 30
_NUMBER = re.compile("[0-9]+")


def from_json(store: Store, given: str | Mapping[str, Any], notes: list[str]) -> Plan:
    """A plan whose entities, types and relations are written as people write them. Guesses are added to `notes`."""
    try:
        written = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError) as error:
        raise InputError(message("plans.not_json", cause=str(error))) from None
    plan = _Reader(store, notes).plan(written)
    if chain_length(plan) > MOST_STEPS:
        raise InputError(message("plans.too_many_steps", limit=MOST_STEPS))
    return plan


class _Reader:
    def __init__(self, store: Store, notes: list[str]) -> None:
        self._store, self._notes, self._schema = store, notes, schema_of(store)
        self._parts = 0
        self._sets: dict[str, Callable[[Json], EntitySet]] = {
            "entity": self._entities,
            "type": self._type,
            "relation": self._step,
            "and": lambda part: And(tuple(map(self._set, _listed(_fields(part, "and")["and"])))),
            "or": lambda part: Or(tuple(map(self._set, _listed(_fields(part, "or")["or"])))),
            "not": lambda part: Not(self._set(_fields(part, "not")["not"])),
            "top": self._top,
            "bottom": self._top,
            "op": self._passes,
        }

    def plan(self, written: Any) -> Plan:
        if isinstance(written, Mapping) and not {"find", "return", "aggregate"} & set(written):
            return Plan(self._set(written))
        fields = _fields(written, "find", optional=("return", "aggregate"))
        value = self._measure(fields["return"]) if "return" in fields else None
        aggregate = _choice("aggregate", fields["aggregate"], AGGREGATES) if "aggregate" in fields else None
        if aggregate not in (None, "count", "exists") and value is None:
            raise InputError(message("plans.aggregate_needs_value", aggregate=aggregate))
        return Plan(self._set(fields["find"]), value, cast(Aggregate | None, aggregate))

    def _set(self, part: Any) -> EntitySet:
        self._parts += 1
        if self._parts > limits.PLAN_PARTS:
            raise InputError(message("plans.too_many_parts", limit=limits.PLAN_PARTS))
        if isinstance(part, str):
            return self._entities({"entity": part})
        if part == {}:
            return EVERYTHING
        kind = next((key for key in self._sets if isinstance(part, Mapping) and key in part), None)
        if kind is None:
            raise InputError(message("plans.unknown_part", part=_shown(part), choices=", ".join(self._sets)))
        return self._sets[kind](part)

    def _entities(self, part: Json) -> Entities:
        names = _texts(_fields(part, "entity")["entity"])
        return Entities(tuple(map(self._entity_id, names)))

    def _entity_id(self, name: str) -> str:
        entity = resolve.resolve(self._store, name, self._notes).entity
        spellings = " ".join([entity.id, *entity.texts("name"), *entity.texts("aliases")])
        # A name with another number in it is another thing, and no typo.
        return (
            entity.id
            if set(_NUMBER.findall(name)) <= set(_NUMBER.findall(spellings))
            else resolve.exactly(self._store, name)
        )

    def _type(self, part: Json) -> OfType:
        named = [terms.type_named(self._store, name) for name in _texts(_fields(part, "type")["type"])]
        types = dict.fromkeys(name for kind in named for name in kind.types)
        concepts = dict.fromkeys(name for kind in named for name in kind.concepts)
        return OfType(named[0].name, tuple(types), tuple(concepts))

    def _step(self, part: Any) -> Step:
        fields = _fields(part, "relation", optional=("from", "also", "where"))
        slots = self._slots(fields["relation"])
        start = fields.get("from", {})
        name = start.get("entity") if isinstance(start, Mapping) and len(start) == 1 else start
        source = self._named_with(name, slots) if isinstance(name, str) else self._set(start)
        facts = tuple(self._fact_test(test, slots) for test in _listed(fields.get("where", [])))
        also = self._turned(source, self._slots(fields["also"])) if "also" in fields else ()
        return Step(source, self._turned(source, slots), also, facts)

    def _named_with(self, name: str, slots: tuple[Slot, ...]) -> Entities:
        """Of namesakes, the relation picks the one that has it."""
        ends, _ = terms.ends_named(self._store, name, list(slots))
        exact = [entity_id for entity_id in resolve.named(self._store, name) if entity_id in ends]
        if len(exact) == 1:
            return Entities(tuple(exact))
        return self._entities({"entity": name})

    def _slots(self, names: Any) -> tuple[Slot, ...]:
        slots: list[Slot] = []
        for name in _texts(names):
            meant = terms.properties_named(self._store, name.removeprefix("^"))
            if not meant.relations:
                raise InputError(message("plans.is_attribute", name=name))
            slots += [Slot(relation, inverse=name.startswith("^")) for relation in meant.relations]
        return tuple(slots)

    def _turned(self, source: EntitySet, slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
        """A relation between different sorts of thing can be followed only one way, however it was written."""
        types = self._types(source)
        turned = []
        for slot in slots:
            backwards = types.isdisjoint(self._schema.near_types(slot)) and not types.isdisjoint(
                self._schema.far_types(slot)
            )
            if backwards:
                self._notes.append(message("plans.turned", given=str(slot), followed=str(slot.reversed())))
            turned.append(slot.reversed() if backwards else slot)
        return tuple(turned)

    def _types(self, members: EntitySet) -> set[str]:
        match members:
            case Entities(ids):
                return {name for found in neighbourhoods(self._store, ids).values() for name in found.entity.types}
            case OfType(_, types):
                return set(types)
            case Step(_, slots):
                return {name for slot in slots for name in self._schema.far_types(slot)}
            case And(parts) | Or(parts):
                return set().union(*map(self._types, parts))
            case Top(source):
                return self._types(source)
        return set()

    def _top(self, part: Json) -> Top:
        end = "top" if "top" in part else "bottom"
        fields = _fields(part, end, "by", optional=("of",))
        if type(fields[end]) is not int or not 0 < fields[end] <= limits.RESULTS:
            raise InputError(message("plans.bad_count", end=end, limit=limits.RESULTS))
        return Top(self._set(fields.get("of", {})), Order(self._measure(fields["by"]), end == "top", fields[end]))

    def _passes(self, part: Json) -> Passes:
        measure = self._measure({key: value for key, value in part.items() if key not in ("op", "value")})
        return Passes(measure, self._test(part, self._schema.values(measure)))

    def _fact_test(self, part: Any, slots: tuple[Slot, ...]) -> FactTest:
        name = self._fact_property(_fields(part, "property", "op", "value")["property"], slots)
        return FactTest(name, self._test(part, self._schema.fact_values(slots, name)))

    def _test(self, part: Json, profile: ValueProfile) -> Test:
        operator = cast(Operator, _choice("op", part["op"], OPERATORS))
        value = part.get("value")
        if isinstance(value, Mapping):
            return Test(operator, ValueOf(self._set(value)))
        if not isinstance(value, str | int | float) or (isinstance(value, int) and abs(value) >= 2**63):
            raise InputError(message("plans.bad_value", part=_shown(part)))
        return terms.test_of(operator, value, profile, _shown(part))

    def _measure(self, part: Any) -> Measure:
        written = {"attribute": part} if isinstance(part, str) else part
        if isinstance(written, Mapping) and "count" in written:
            return Count(self._step(_fields(written, "count")["count"]))
        if isinstance(written, Mapping) and "property" in written:
            step = self._step(_fields(written, "property", "facts")["facts"])
            return FactValue(step, self._fact_property(written["property"], step.slots))
        if written == {"name": True}:
            return Name()
        name = _texts(_fields(written, "attribute")["attribute"])[0]
        layouts = [self._store.settings.layout(None), *self._store.settings.layouts.values()]
        if name not in self._schema.attributes and any(layout.name == name for layout in layouts):
            return Name()
        meant = terms.properties_named(self._store, name)
        if not meant.attributes:
            raise InputError(message("plans.is_relation", name=name))
        return Attribute(meant.attributes[0])

    def _fact_property(self, name: Any, slots: tuple[Slot, ...]) -> str:
        known = [name for slot in slots for name in self._schema.relation(slot.relation).properties]
        return _choice("property", name, known)


def _fields(part: Any, *required: str, optional: tuple[str, ...] = ()) -> Mapping[str, Any]:
    if not isinstance(part, Mapping) or not set(required) <= set(part) <= {*required, *optional}:
        fields = {"required": ", ".join(required), "optional": ", ".join(optional) or "-"}
        raise InputError(message("plans.bad_fields", part=_shown(part), **fields))
    return part


def _choice(field: str, given: Any, choices: tuple[str, ...] | list[str]) -> str:
    for choice in choices:
        if choice.lower() == str(given).lower().replace("==", "="):
            return choice
    listed = ", ".join(choices[:MOST_CHOICES]) or "-"
    raise InputError(message("plans.bad_choice", field=field, given=_shown(given), choices=listed))


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _texts(given: Any) -> list[str]:
    texts = _listed(given)
    if not 0 < len(texts) <= limits.PLAN_PARTS or not all(isinstance(text, str) for text in texts):
        raise InputError(message("plans.not_names", part=_shown(given)))
    return texts


def _shown(part: Any) -> str:
    return json.dumps(part, ensure_ascii=False, default=str)[:200]
