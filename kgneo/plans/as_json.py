"""Write a plan as JSON, in the form that `written` reads."""

from typing import Any

from kgneo.plans.plan import (
    And,
    Attribute,
    Count,
    Entities,
    EntitySet,
    FactValue,
    Measure,
    Name,
    Not,
    OfType,
    Or,
    Order,
    Passes,
    Plan,
    Step,
    Test,
    Top,
    ValueOf,
)

Json = dict[str, Any]


def to_json(plan: Plan) -> Json:
    written: Json = {"find": _set_json(plan.members)}
    if plan.value:
        written["return"] = _measure_json(plan.value)
    if plan.aggregate:
        written["aggregate"] = plan.aggregate
    return written


def _set_json(members: EntitySet) -> Json:
    match members:
        case Entities(ids):
            return {"entity": _one_or_list(list(ids))}
        case OfType(name, types, concepts):
            return {"type": _one_or_list(list(dict.fromkeys(types + concepts)) or [name])}
        case Step(source, slots, also, facts):
            written: Json = {"from": _set_json(source), "relation": _one_or_list(list(map(str, slots)))}
            if also:
                written["also"] = list(map(str, also))
            if facts:
                written["where"] = [{"property": fact.name, **_test_json(fact.test)} for fact in facts]
            return written
        case And(parts):
            return {"and": list(map(_set_json, parts))} if parts else {}
        case Or(parts):
            return {"or": list(map(_set_json, parts))}
        case Not(part):
            return {"not": _set_json(part)}
        case Passes(measure, test):
            return _measure_json(measure) | _test_json(test)
        case Top(source, Order(measure, greatest, count)):
            return {"top" if greatest else "bottom": count, "of": _set_json(source), "by": _measure_json(measure)}


def _measure_json(measure: Measure) -> Json:
    match measure:
        case Attribute(name):
            return {"attribute": name}
        case Name():
            return {"name": True}
        case Count(step):
            return {"count": _set_json(step)}
        case FactValue(step, name):
            return {"property": name, "facts": _set_json(step)}


def _test_json(test: Test) -> Json:
    value = _set_json(test.operand.members) if isinstance(test.operand, ValueOf) else test.operand
    return {"op": test.operator, "value": value}


def _one_or_list(items: list[str]) -> str | list[str]:
    return items[0] if len(items) == 1 else items
