"""Estimate how many members a set has, and how many rows it takes to find them."""

from kgneo.plans.plan import (
    EVERYTHING,
    And,
    Count,
    Entities,
    EntitySet,
    FactValue,
    Measure,
    OfType,
    Or,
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
    valued = size(plan.members, schema) * _checking(plan.value, schema) if plan.value else 0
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
            return _binding(first, schema) + size(first, schema) * sum(_checking(part, schema) for part in others)
        case Or(parts):
            return sum(_binding(part, schema) for part in parts)
        case Top(source, order):
            return _binding(source, schema) + size(source, schema) * _checking(order.measure, schema)
        case Entities() | OfType():
            return size(members, schema)
    return schema.entities * _checking(members, schema)


def _checking(part: EntitySet | Measure, schema: Schema) -> float:
    """The rows that it takes to check, or to measure, one entity."""
    match part:
        case Step(source, slots):
            return sum(schema.fan(slot.reversed()) for slot in slots) * _checking(source, schema)
        case Count(step) | FactValue(step):
            return _checking(step, schema)
        case Passes(measure):
            return _checking(measure, schema)
        case Top():
            return 1
    return max(1, sum(_checking(child, schema) for child in children(part) if not isinstance(child, Plan)))


def _fan(step: Step, schema: Schema) -> float:
    return sum(map(schema.fan, step.slots))
