"""Estimate how many members a set has, and how many rows it takes to find them."""

from kgneo.plans.plan import (
    EVERYTHING,
    And,
    Entities,
    EntitySet,
    OfType,
    Or,
    Part,
    Passes,
    Plan,
    Step,
    Top,
    children,
)
from kgneo.plans.schema import Schema

# What a concept is taken to have, since its members are not in the schema.
CONCEPT_MEMBERS = 100


def size(members: EntitySet, schema: Schema) -> float:
    """The members that binding a set yields. A set that can only be checked counts as all entities."""
    match members:
        case Entities(ids):
            return len(ids)
        case OfType(_, types, concepts):
            return sum(schema.types.get(name, 1) for name in types) + CONCEPT_MEMBERS * len(concepts)
        case Step(source, slots):
            facts = sum(schema.relation(slot.relation).facts for slot in slots)
            return min(size(source, schema) * _fan(members, schema), facts, schema.entities)
        case And(parts) if parts:
            return min(size(part, schema) for part in parts)
        case Or(parts):
            return sum(size(part, schema) for part in parts)
        case Top(_, order):
            return order.count
    return schema.entities + 1


def rows(plan: Plan, schema: Schema) -> float:
    """The entities and facts that a plan reads."""
    valued = _checking(plan.value, size(plan.members, schema), schema) if plan.value else 0
    return _binding(plan.members, schema) + valued


def _binding(members: EntitySet, schema: Schema) -> float:
    match members:
        case Step(source, slots):
            facts = sum(schema.relation(slot.relation).facts for slot in slots)
            if source == EVERYTHING:
                return facts
            return _binding(source, schema) + min(size(source, schema) * _fan(members, schema), facts)
        case And(parts) if parts:
            first, *others = sorted(parts, key=lambda part: size(part, schema))
            return _binding(first, schema) + sum(_checking(part, size(first, schema), schema) for part in others)
        case Or(parts):
            return sum(_binding(part, schema) for part in parts)
        case Top(source, order):
            return _binding(source, schema) + _checking(order.measure, size(source, schema), schema)
        case Entities() | OfType():
            return size(members, schema)
    return _checking(members, schema.entities, schema)


def _checking(part: Part, entities: float, schema: Schema, are_distinct: bool = True) -> float:
    """The rows that it takes to check, or to measure, some entities. Distinct ones meet each fact at most once."""
    match part:
        case Step(source, slots):
            met = entities * sum(schema.fan(slot.reversed()) for slot in slots)
            if are_distinct:
                met = min(met, sum(schema.relation(slot.relation).facts for slot in slots))
            return entities + _checking(source, met, schema, are_distinct=False)
        case Passes(measure):
            return _checking(measure, entities, schema, are_distinct)
        case Top():
            return entities
    return max(entities, sum(_checking(child, entities, schema, are_distinct) for child in children(part)))


def _fan(step: Step, schema: Schema) -> float:
    return sum(map(schema.fan, step.slots))
