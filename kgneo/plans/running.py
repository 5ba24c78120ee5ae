"""Run a plan, within a budget of rows and time."""

from dataclasses import dataclass, field
from textwrap import indent
from typing import Any

from kgneo import limits
from kgneo.errors import TooCostlyError
from kgneo.language.messages import message
from kgneo.language.quantities import tidy
from kgneo.plans import cost
from kgneo.plans.compiler import Compiler, with_literals
from kgneo.plans.plan import EVERYTHING, And, EntitySet, FactValue, Or, Plan, Step, Top, walk
from kgneo.plans.schema import schema_of
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Fact, Named
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.hidden import hidden_properties
from kgneo.store.relations import relations

# Up to this many rows, planning a query takes the server longer than running it.
REUSABLE_ROWS = 5_000
# A mean is given to this many decimals.
MEAN_DECIMALS = 4
_AGGREGATES = {
    "sum": "sum(key)",
    "mean": "avg(key)",
    "min": "head(collect(CASE WHEN key IS NOT NULL THEN value END))",
    "max": "last(collect(CASE WHEN key IS NOT NULL THEN value END))",
}


@dataclass
class Outcome:
    """`total` counts the values that are not listed too. `members` are the first of the entities that gave them."""

    values: list[Any]
    total: int
    members: list[str] = field(default_factory=list)
    # Whether the graph has any fact that fits. A count of 0 and a "no" have none.
    supported: bool = True
    # The values that an aggregate left out, since they are not numbers.
    skipped: int = 0


def run(store: Store, plan: Plan, limit: int, language: str, selection: Selection) -> Outcome:
    """The first `limit` values of a plan, of whose members only those count that pass the filter."""
    schema = schema_of(store)
    rows = cost.rows(plan, schema)
    if rows > limits.PLAN_ROWS:
        raise TooCostlyError(message("plans.too_many_rows", rows=round(rows), limit=limits.PLAN_ROWS))
    scans = schema.sampled and any(isinstance(part, Step) and part.source == EVERYTHING for part in walk(plan))
    compiler = Compiler(store, dict(selection.parameters), reusable=rows <= REUSABLE_ROWS and not scans)
    text = _compile(compiler, plan, selection)
    parameters = compiler.parameters | {"limit": limit, "naming": store.naming(language)}
    record = store.read_within(limits.PLAN_SECONDS, text, parameters)[0]
    if plan.aggregate in _AGGREGATES:
        value, compared, skipped = record
        value = tidy(round(value, MEAN_DECIMALS)) if isinstance(value, float) else naming.native(value)
        return Outcome([value] if compared else [], min(compared, 1), supported=compared > 0, skipped=skipped)
    total, listed = record
    if plan.value is None:
        values = [Named(entity_id, naming.display(name)) for entity_id, name in listed]
        members = [value.id for value in values]
    else:
        values = [naming.native(value) for value, _, _ in listed]
        members = list(dict.fromkeys(entity_id for _, ids, _ in listed for entity_id in ids))
    if plan.aggregate in ("count", "exists"):
        return Outcome([total if plan.aggregate == "count" else total > 0], 1, members, supported=total > 0)
    return Outcome(values, total, members, supported=total > 0)


def cypher(store: Store, plan: Plan, limit: int, language: str, selection: Selection) -> str:
    """The query of `run`, as it can be pasted into Neo4j Browser."""
    compiler = Compiler(store, dict(selection.parameters))
    if plan.aggregate in ("count", "exists"):
        text = _compile(compiler, plan, selection, "WITH") + "\n" + query(f"plans/values/{plan.aggregate}")
    else:
        text = _compile(compiler, plan, selection)
    return with_literals(text, compiler.parameters | {"limit": limit, "naming": store.naming(language)})


def _compile(compiler: Compiler, plan: Plan, selection: Selection, clause: str = "RETURN") -> str:
    members = _members(compiler, plan.members, selection)
    values = compiler.values(plan.value, "n") if plan.value else ""
    if compiler.constants:
        constants = "\n".join(compiler.constants)
        members = query("plans/compile/with_constants", constants=constants, members=indent(members, "  "))
    # A ranking stays in its order.
    order = "" if isinstance(plan.members, Top) else query("plans/values/by_degree")
    if plan.value is None:
        return query("plans/values/members", members=members, order=order, clause=clause)
    if plan.aggregate in _AGGREGATES:
        key = compiler.key(compiler.schema.values(plan.value), upper=plan.aggregate == "max")
        return query(
            "plans/values/aggregate", members=members, values=values, key=key, aggregate=_AGGREGATES[plan.aggregate]
        )
    keep = query("plans/values/commonest") if plan.aggregate == "commonest" else ""
    return query("plans/values/values", members=members, order=order, values=values, keep=keep, clause=clause)


def _members(compiler: Compiler, members: EntitySet, selection: Selection) -> str:
    """The filter comes before a ranking's cut."""
    source = members.source if isinstance(members, Top) else members
    text = compiler.members(source, "n")
    if selection:
        text += f"\nWITH n WHERE {selection.cypher}"
    return f"{text}\n{compiler.top(members.order, 'n')}" if isinstance(members, Top) else text


def supporting_facts(store: Store, plan: Plan, members: list[str], language: str) -> dict[str, list[Fact]]:
    """For each member, one chain of facts for each step that makes it a member."""
    compiler = Compiler(store, reusable=True)
    asked = And((plan.members, plan.value.step)) if isinstance(plan.value, FactValue) else plan.members
    facts = _facts(compiler, asked, "n")
    if not facts or not members:
        return {member: [] for member in members}
    text = query("plans/values/facts", constants="\n".join(compiler.constants), facts=facts)
    parameters = compiler.parameters | {"members": members, "naming": store.naming(language)}
    hidden, names = hidden_properties(store), relations(store)

    def as_fact(head: str, head_name: Any, kind: str, tail: str, tail_name: Any, own: dict[str, Any]) -> Fact:
        relation = naming.relation(kind)
        properties = {name: naming.native(value) for name, value in hidden.of_fact(kind, own).items()}
        shown = naming.display(head_name), names.name(relation, language), naming.display(tail_name)
        return Fact(head, relation, tail, *shown, properties)

    return {
        member: list({(row[0], row[2], row[3]): as_fact(*row) for row in rows}.values())
        for member, rows in store.read_within(limits.PLAN_SECONDS, text, parameters)[0][0]
    }


def _facts(compiler: Compiler, members: EntitySet, node: str) -> str:
    """An expression for the list of the facts that put `node` in a set, or nothing if no facts do."""
    match members:
        case Step(source):
            match, near, fact = compiler.reaching(members, node)
            chain = " + ".join(filter(None, [_facts(compiler, source, near), query("plans/values/fact", r=fact)]))
            return query("plans/values/first_chain", match=match, chain=chain)
        case And(parts) | Or(parts):
            return " + ".join(filter(None, (_facts(compiler, part, node) for part in parts)))
        case Top(source):
            return _facts(compiler, source, node)
    return ""
