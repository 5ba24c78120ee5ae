"""The shared filter: `--type` and `--where` as parts of a plan, compiled to one condition on the entity `n`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.linking import resolve
from kgneo.plans import terms
from kgneo.plans.compiler import Compiler
from kgneo.plans.plan import Attribute, Entities, EntitySet, Name, Not, Operator, Passes, Step, any_of
from kgneo.plans.profiles import ValueProfile
from kgneo.plans.schema import schema_of
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot

CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.+)", re.DOTALL)
_FULL_WIDTH = str.maketrans("＝＜＞！｜", "=<>!|")


@dataclass
class Selection:
    """Users' values travel as parameters; only quoted relationship types are written into the text."""

    conditions: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)
    # Each condition as it was given.
    texts: list[str] = field(default_factory=list)

    @property
    def typed(self) -> bool:
        return any(text.startswith("--type") for text in self.texts)

    def without(self, places: Collection[int]) -> "Selection":
        kept = [at for at in range(len(self.conditions)) if at not in places]
        return Selection([self.conditions[at] for at in kept], self.parameters, [self.texts[at] for at in kept])

    def __bool__(self) -> bool:
        return bool(self.conditions)

    @property
    def cypher(self) -> str:
        return " AND ".join(self.conditions) or "true"

    def bind(self, value: Any) -> str:
        """The name of a new parameter, for a condition that the caller adds."""
        name = f"filter{len(self.parameters)}"
        self.parameters[name] = value
        return "$" + name

    def with_labels(self, labels: list[str]) -> "Selection":
        """This filter, of entities that have one of some labels."""
        narrower = Selection([*self.conditions], dict(self.parameters))
        narrower.conditions.append(query("plans/compile/label", n="n", labels=narrower.bind(labels)))
        return narrower

    def keep(self, store: Store, ids: Sequence[str]) -> list[str]:
        """Those of the ids that pass, in their order."""
        if not self:
            return list(ids)
        return list(store.value(query("plans/filter/keep", filter=self.cypher), ids=list(ids), **self.parameters))

    def first(self, store: Store, ids: Sequence[str], count: int) -> list[str]:
        """The first few of the ids that exist and pass. The list is read only as far as it has to be."""
        found: list[str] = []
        start, step = 0, count * (10 if self else 1)
        while len(found) < count and start < len(ids):
            part = list(ids[start : start + step])
            found += store.value(query("plans/filter/keep", filter=self.cypher), ids=part, **self.parameters)
            start, step = start + step, step * 4
        return found[:count]

    def keep_nodes(self, store: Store, nodes: list[int]) -> list[int]:
        """As `keep`, for internal ids."""
        if not self:
            return nodes
        return list(store.value(query("plans/filter/keep_nodes", filter=self.cypher), nodes=nodes, **self.parameters))


def select(store: Store, types: list[str], where: list[str]) -> Selection:
    """All must hold; `|` separates alternatives within one."""
    if not types and not where:
        return Selection()
    asked = ("selection", *types, None, *where)
    if asked not in store.live:
        sets = [any_of(terms.type_named(store, name) for name in _alternatives(text)) for text in types]
        sets += [_meeting(store, text) for text in where]
        compiler = Compiler(store)
        conditions = [compiler.condition(members, "n") for members in sets]
        store.live[asked] = Selection(conditions, compiler.parameters, [f"--type {text}" for text in types] + where)
    selection: Selection = store.live[asked]
    return selection


def is_condition(text: str) -> bool:
    """Whether a text has the form that `--where` takes."""
    return bool(CONDITION.fullmatch(text.translate(_FULL_WIDTH).strip()))


def _alternatives(text: str) -> list[str]:
    return [alternative.strip() for alternative in text.translate(_FULL_WIDTH).split("|")]


def _meeting(store: Store, condition: str) -> EntitySet:
    """The entities that meet RELATION OP VALUE."""
    where = f"--where {condition!r}"
    parsed = CONDITION.fullmatch(condition.translate(_FULL_WIDTH).strip())
    if not parsed:
        raise InputError(message("plans.bad_condition", where=where))
    name, sign, values = parsed.groups()
    operator = cast(Operator, "=" if sign in ("==", "!=") else sign)
    meant = terms.properties_named(store, name.removeprefix("^"))
    # The value's slots, in which the entities that pass lie.
    slots = [Slot(relation, inverse=not name.startswith("^")) for relation in meant.relations]
    parts: list[EntitySet] = []
    for value in _alternatives(values):
        for attribute in map(Attribute, meant.attributes):
            parts.append(Passes(attribute, terms.test_of(operator, value, schema_of(store).values(attribute), where)))
        if slots and operator != "=":
            # A year may be an entity, whose name is then compared.
            parts.append(Step(Passes(Name(), terms.test_of(operator, value, ValueProfile(), where)), tuple(slots)))
        elif slots:
            ends, followed = terms.ends_named(store, value, slots)
            if not ends and not meant.attributes:
                resolve.resolve(store, value, [])  # Raises, with suggestions, if nothing is called that.
            parts.append(Step(Entities(tuple(ends)), tuple(followed)))
    return Not(any_of(parts)) if sign == "!=" else any_of(parts)
