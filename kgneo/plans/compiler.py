"""Turn a plan's sets into read-only Cypher.

A set is compiled in one of two ways: as clauses that bind a variable to its members, or as a condition on a variable.
Of an intersection, the part that is likely the smallest binds the variable, and the others are conditions.
"""

import re
from itertools import count
from textwrap import indent
from typing import Any

from kgneo.language.quantities import AMOUNT
from kgneo.plans.cost import size
from kgneo.plans.plan import (
    EVERYTHING,
    TEXT_OPERATORS,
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
    Step,
    Test,
    Top,
    ValueOf,
    all_of,
    conjuncts,
)
from kgneo.plans.profiles import DATE_TEXT, ValueProfile
from kgneo.plans.schema import schema_of
from kgneo.queries import literal, query, quote
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.hidden import hidden_properties
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import isa_relations, tokens

ENTITY_LABEL = "KgEntity"
_PARAMETER_OR_NAME = re.compile(r"`[^`]*`|\$(\w+)")


class Compiler:
    """Users' values travel as parameters, and only quoted names of types and relations are written into the text.

    With `reusable`, relations are parameters too. The server then plans one query for all questions of a shape, but
    reads all of an entity's relationships, and not only those of the type.
    """

    def __init__(self, store: Store, parameters: dict[str, Any] | None = None, reusable: bool = False) -> None:
        self._store, self._reusable = store, reusable
        self.schema = schema_of(store)
        self.parameters = {} if parameters is None else parameters
        # Clauses that work out what does not depend on the member. They go before those of `members`.
        self.constants: list[str] = []
        self._numbers = count(1)

    def bind(self, value: Any) -> str:
        name = f"plan{len(self.parameters)}"
        self.parameters[name] = value
        return "$" + name

    def variable(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def members(self, members: EntitySet, node: str) -> str:
        """Clauses that bind `node` to each member once."""
        match members:
            case Entities(ids):
                return query("plans/compile/entities", n=node, ids=self.bind(list(ids)))
            case OfType(_, types, concepts):
                scans = [self._scan(node, quote(naming.label(name))) for name in types]
                below = [self.members(self._instances(concepts), node)] if concepts else []
                return self._union(scans + below, node)
            case Step(source):
                near = self.variable("from")
                start = "" if source == EVERYTHING else self.members(source, near) + "\n"
                return f"{start}{self.follow(members, near, node)[0]}\nWITH DISTINCT {node}"
            case Or(parts):
                return self._union([self.members(part, node) for part in parts], node)
            case Top(source, order):
                return f"{self.members(source, node)}\n{self.top(order, node)}"
            case And(parts) if parts:
                first, *others = sorted(parts, key=lambda part: size(part, self.schema))
                return f"{self.members(first, node)}\nWITH {node} WHERE {self.condition(all_of(others), node)}"
        scan = query("plans/compile/scan", n=node, label=ENTITY_LABEL)
        return scan if members == EVERYTHING else f"{scan} WHERE {self.condition(members, node)}"

    def condition(self, members: EntitySet, node: str) -> str:
        """An expression that is true if `node` is a member, and otherwise false: never null."""
        match members:
            case Entities(ids):
                return f"{node}.kg_id IN {self.bind(list(ids))}"
            case OfType(_, types, concepts):
                labels = self.bind([naming.label(name) for name in types])
                typed = query("plans/compile/label", n=node, labels=labels)
                return f"({typed} OR {self.condition(self._instances(concepts), node)})" if concepts else typed
            case Step():
                return f"EXISTS {{ {self.reaching(members, node)[0]} }}"
            case And(parts):
                return " AND ".join(self.condition(part, node) for part in parts) or "true"
            case Or(parts):
                return "(" + (" OR ".join(self.condition(part, node) for part in parts) or "false") + ")"
            case Not(part):
                return f"NOT ({self.condition(part, node)})"
            case Passes(measure, test):
                return self._passes(self.values(measure, node), measure, test, self.schema.values(measure))
            case Top():
                inner = self.variable("top")
                return f"{node} IN {self._constant(f'COLLECT {{ {self.members(members, inner)} RETURN {inner} }}')}"

    def values(self, measure: Measure, node: str) -> str:
        """An expression for the list of a measure's values."""
        match measure:
            case Attribute(name):
                key = "_" + name if "_" + name in tokens(self._store)["keys"] else name
                value = f"{node}[{self.bind(key)}]"
                if hidden_properties(self._store).rule(key):
                    shown = hidden_properties(self._store).condition(key, self.bind)
                    value = f"head([n IN [{node}] WHERE {shown} | n[{self.bind(key)}]])"
                return f"[] + coalesce({value}, [])"
            case Name():
                name = query("plans/compile/name").replace("$naming", self.bind(self._store.naming()))
                return f"[n IN [{node}] | [] + {name}][0]"
            case Count(step):
                match, near, _ = self.reaching(step, node)
                return f"[COUNT {{ {match} RETURN DISTINCT {near} }}]"
            case FactValue(step, name):
                match, _, fact = self.reaching(step, node)
                return query("plans/compile/flatten", match=match, value=self._fact_property(fact, name))

    def key(self, profile: ValueProfile, upper: bool = False) -> str:
        """An expression by which `value` is ordered, or null. Of a range it takes the lower end, or the `upper`."""
        return "toStringOrNull(value)" if profile.kind == "date" else self._number(profile, upper)

    def reaching(self, step: Step, node: str) -> tuple[str, str, str]:
        """A clause that matches the facts by which a step reaches `node`, with its variables: source, and fact."""
        near = self.variable("from")
        sources = [self.condition(part, near) for part in conjuncts(step.source)]
        match, fact = self.follow(step, near, node, sources)
        return match, near, fact

    def follow(self, step: Step, near: str, far: str, conditions: list[str] | None = None) -> tuple[str, str]:
        """A clause that matches a step's facts between two variables, and the variable of the fact."""
        fact = self.variable("fact")
        edge, tests = self._edge(step.slots, fact, near)
        for slot in step.also:
            tests.append(f"EXISTS {{ {self.follow(Step(step.source, (slot,)), near, far)[0]} }}")
        for required in step.facts:
            values = f"[] + coalesce({self._fact_property(fact, required.name)}, [])"
            profile = self.schema.fact_values(step.slots, required.name)
            tests.append(self._passes(values, FactValue(step, required.name), required.test, profile))
        tests += [*(conditions or ()), query("parts/trusted").replace("_", fact)]
        return query("plans/compile/follow", near=near, edge=edge, far=far, tests=" AND ".join(tests)), fact

    def _edge(self, slots: tuple[Slot, ...], fact: str, near: str) -> tuple[str, list[str]]:
        """A relationship pattern that starts at `near`, and the conditions that it leaves unsaid."""
        forward = [naming.relationship_type(slot.relation) for slot in slots if not slot.inverse]
        backward = [naming.relationship_type(slot.relation) for slot in slots if slot.inverse]
        names = list(dict.fromkeys(forward + backward))
        if self._reusable:
            edge, tests = f"[{fact}]", [f"type({fact}) IN {self.bind(names)}"]
        else:
            edge, tests = f"[{fact}:{'|'.join(map(quote, names))}]", []
        if not backward:
            return f"-{edge}->", tests
        if not forward:
            return f"<-{edge}-", tests
        if set(forward) != set(backward):
            ways = {"forward": self.bind(forward), "backward": self.bind(backward)}
            tests.append(query("plans/compile/either_way", r=fact, near=near, **ways))
        return f"-{edge}-", tests

    def _fact_property(self, fact: str, name: str) -> str:
        return f"{fact}[{self.bind(naming.FACT_LAYOUT.attribute_key(name))}]"

    def _passes(self, values: str, measure: Measure, test: Test, profile: ValueProfile) -> str:
        return f"any(value IN {values} WHERE coalesce({self._test(measure, test, profile)}, false))"

    def _test(self, measure: Measure, test: Test, profile: ValueProfile) -> str:
        """A condition on `value`. A range passes only if all of it does."""
        operator, operand = test.operator, test.operand
        upper = operator in ("<", "<=")
        if isinstance(operand, ValueOf):
            other = self.variable("other")
            match, value = self.members(operand.members, other), self.values(measure, other)
            others = query("plans/compile/flatten", match=match, value=value)
            if operator == "=":
                return f"value IN {self._constant(others)}"
            bound = self._extreme(others, profile, greatest=not upper)
            return f"{self.key(profile, upper)} {operator} {self._constant(bound)}"
        if isinstance(operand, int | float) and not isinstance(operand, bool):
            return f"{self._number(profile, upper)} {operator} {self.bind(operand)}"
        text = self.bind(str(operand).lower())
        if operator not in TEXT_OPERATORS and DATE_TEXT.fullmatch(str(operand)) and "-" in str(operand):
            return f"{query('plans/compile/date', operand=text)} {operator} {text}"
        return f"toLower(toStringOrNull(value)) {operator.upper()} {text}"

    def _number(self, profile: ValueProfile, upper: bool) -> str:
        if profile.kind in ("number", "year"):
            return "toFloatOrNull(value)"
        if profile.kind != "quantity":
            return query("plans/compile/number")
        scales = [[rf".*[0-9] *\Q{suffix}\E", scale] for suffix, scale in profile.scales.items() if "\\" not in suffix]
        unit_digits = any(character.isdigit() for suffix in profile.scales for character in suffix)
        end = "-1" if upper and not unit_digits else "0"
        return query("plans/compile/quantity", pattern=self.bind(AMOUNT), scales=self.bind(scales), end=end)

    def _extreme(self, values: str, profile: ValueProfile, greatest: bool) -> str:
        keys = f"[value IN {values} | {self.key(profile, upper=greatest)}]"
        return query("plans/compile/extreme", items=keys, beats=">" if greatest else "<")

    def top(self, order: Order, node: str) -> str:
        """Clauses that keep the first of the entities that `node` is bound to."""
        key = self._extreme(self.values(order.measure, node), self.schema.values(order.measure), order.greatest)
        if isinstance(order.measure, Count) and order.greatest:
            key = f"nullIf({key}, 0)"
        direction, within = ("DESC", ">=") if order.greatest else ("ASC", "<=")
        slots = {"n": node, "key": key, "direction": direction, "within": within}
        return query("plans/compile/top", count=self.bind(order.count), **slots)

    def _constant(self, expression: str) -> str:
        name = self.variable("constant")
        self.constants.append(f"WITH {'*, ' if self.constants else ''}{expression} AS {name}")
        return name

    def _instances(self, concepts: tuple[str, ...]) -> Step:
        return Step(Entities(concepts), tuple(Slot(name, inverse=True) for name in isa_relations(self._store)))

    @staticmethod
    def _scan(node: str, label: str) -> str:
        return query("plans/compile/scan", n=node, label=f"{label}:{ENTITY_LABEL}")

    def _union(self, branches: list[str], node: str) -> str:
        if len(branches) < 2:
            return branches[0] if branches else self.members(Entities(()), node)
        joined = "\nUNION\n".join(f"{branch}\nRETURN {node}" for branch in branches)
        return query("plans/compile/union", branches=indent(joined, "  "))


def with_literals(text: str, parameters: dict[str, Any]) -> str:
    """A query with its parameters written into it, to be pasted into Neo4j Browser."""
    written = _PARAMETER_OR_NAME.sub(lambda use: _literal(parameters[use[1]]) if use[1] else use[0], text)
    return re.sub(r" AND true /\* trusted \w+ \*/| WHERE true /\* trusted \w+ \*/", "", written)


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return literal(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quote(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    return str(value).lower().replace("e+", "e")
