"""The shared filter: `--type` and `--where` as one Cypher condition on the entity `n`."""

import datetime
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key, words
from kgneo.language.words import spell_out, stem
from kgneo.linking import linking, resolve
from kgneo.queries import query, quote
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.hidden import hidden_properties
from kgneo.store.neighbourhood import Slot, neighbourhoods
from kgneo.store.relations import isa_relations, relations, tokens

CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.+)", re.DOTALL)
_OPERATORS = str.maketrans("＝＜＞！｜", "=<>!|")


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
        name = f"filter{len(self.parameters)}"
        self.parameters[name] = value
        return "$" + name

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
    asked = ("selection", *types, None, *where)
    if asked not in store.live:
        selection = Selection(texts=[f"--type {one}" for one in types] + where)
        for text in types:
            selection.conditions.append(_any_of([_has_type(store, selection, one) for one in _alternatives(text)]))
        selection.conditions += [_condition(store, selection, text) for text in where]
        store.live[asked] = selection
    found: Selection = store.live[asked]
    return found


def is_condition(text: str) -> bool:
    """Whether a text has the form that `--where` takes."""
    return bool(CONDITION.fullmatch(text.translate(_OPERATORS).strip()))


def _alternatives(text: str) -> list[str]:
    return [one.strip() for one in text.translate(_OPERATORS).split("|")]


def _any_of(conditions: list[str]) -> str:
    return "(" + " OR ".join(conditions or ["false"]) + ")"


@lru_cache(100_000)
def _stems(text: str) -> str:
    return "".join(map(stem, words(text)))


def type_members(store: Store, text: str) -> tuple[list[str], list[str]]:
    """The types, and the concept entities, that a name stands for, with all their subtypes."""
    known = tokens(store)["types"]
    types = [one for one in known if one == text] or [one for one in known if _stems(spell_out(one)) == _stems(text)]
    isa = isa_relations(store)
    concepts = list(dict.fromkeys(types + resolve.named(store, text)))
    if isa:
        kinds = "|".join(quote(naming.relationship_type(one)) for one in isa)
        below = store.value(query("plans/filter/subtypes", kinds=kinds), ids=concepts, types=known)
        return [one for one in known if one in concepts or one in below], below
    return [one for one in known if one in concepts], []


def _has_type(store: Store, selection: Selection, text: str) -> str:
    types, concepts = type_members(store, text)
    if not types and not concepts:
        raise resolve.unknown("type", text, tokens(store)["types"])
    parts = [query("plans/filter/label", labels=selection.bind([naming.label(one) for one in types]))]
    parts += [_joined(selection, Slot(one), concepts) for one in isa_relations(store) if concepts]
    return _any_of(parts)


def _pattern(slot: Slot) -> str:
    edge = f"[via:{quote(naming.relationship_type(slot.relation))}]"
    return f"<-{edge}-" if slot.inverse else f"-{edge}->"


def _joined(selection: Selection, slot: Slot, ids: list[str]) -> str:
    return query("plans/filter/relation", edge=_pattern(slot), ids=selection.bind(ids))


def _meant(store: Store, text: str) -> tuple[list[str], list[str]]:
    """The relations and the properties that a name stands for: by id, else by name, else by its stems."""
    known, wordings = tokens(store), relations(store)
    # An attribute called `name` is stored as `_name`, and is then what the user means.
    keys = {one: one for one in known["keys"]}
    keys |= {name: one for one in known["keys"] for name in naming.Layout().attributes({one: True})}
    for fits in (
        lambda one: one == text,
        lambda one: key(text) in wordings.keys(one),
        lambda one: any(_stems(name) == _stems(text) for name in wordings.wordings(one)),
    ):
        in_use = store.value(query("plans/filter/keys_in_use"), keys=[keys[one] for one in keys if fits(one)])
        found = [one for one in known["relations"] if fits(one)], in_use
        if any(found):
            return found
    raise resolve.unknown("relation or attribute", text, [wordings.name(one) for one in (*known["relations"], *keys)])


def _condition(store: Store, selection: Selection, text: str) -> str:
    parsed = CONDITION.fullmatch(text.translate(_OPERATORS).strip())
    if not parsed:
        raise InputError(f"--where {text!r}: write RELATION OP VALUE, with one of = != < <= > >=, as in 'year>=2010'.")
    name, operator, values = parsed.groups()
    inverse = name.startswith("^")
    joined, keys = _meant(store, name.removeprefix("^"))
    equality = operator in ("=", "==", "!=")
    parts = []
    for value in _alternatives(values):
        test = _test(selection, "=" if equality else operator, value, text)
        for attribute in keys:
            shown = hidden_properties(store).condition(attribute, selection.bind)
            parts.append(query("plans/filter/attribute", key=selection.bind(attribute), shown=shown, test=test))
        if equality and joined:
            found = _ends(store, value, joined, inverse, required=not keys)
            parts += [_joined(selection, slot, ids) for slot, ids in found.items()]
        elif joined:
            naming_parameter = selection.bind(store.naming())
            for one in joined:
                compared = query("plans/filter/relation_name", edge=_pattern(Slot(one, inverse)), test=test)
                parts.append(naming_parameter.join(compared.rsplit("$naming", 2)))
    return "NOT " * (operator == "!=") + _any_of(parts)


def _test(selection: Selection, operator: str, text: str, condition: str) -> str:
    """A condition on `value`. A number is compared with numbers, and with the year of a date."""
    spelling = Spelling()
    spelling.see(text, f"--where {condition!r}")
    try:
        spelling.settle()
    except InputError:
        raise InputError(f"--where {condition!r}: write the date as YYYY-MM-DD.") from None
    value = spelling.parse(text)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return query("plans/filter/number", operator=operator, operand=selection.bind(value))
    if isinstance(value, datetime.date) or re.fullmatch(r"\d{4}-\d\d", text):
        spelled = value if isinstance(value, str) else value.isoformat()
        return query("plans/filter/date", operator=operator, operand=selection.bind(spelled))
    if operator != "=":
        raise InputError(f"--where {condition!r}: {operator} needs a number or a date, and {text!r} is neither.")
    return query("plans/filter/text", operand=selection.bind(text.lower()))


def _ends(store: Store, value: str, joined: list[str], inverse: bool, required: bool) -> dict[Slot, list[str]]:
    """The entities that a value names. Of those that a short form may mean, the relation picks one."""
    exact = resolve.named(store, value)
    for guessing in (False, True):
        ids = exact
        if guessing:
            reading = resolve.near(store, value)
            likely = [one for one in reading.candidates if one.score > -2 and exact[:1] != [value]]
            ids = [one.id for one in sorted(likely, key=linking.rank)]
        found = neighbourhoods(store, ids[:200]).values()
        # `DIRECTED=Nolan` on a graph of (Person)-[:DIRECTED]->(Movie) can only mean the other direction.
        for slots in ([Slot(one, way) for one in joined] for way in ([True] if inverse else [False, True])):
            ends = [one.entity.id for one in found if any(slot.reversed() in one.counts for slot in slots)]
            if ends:
                return dict.fromkeys(slots, ends[:1] if guessing else ends)
    if required and not exact:
        resolve.resolve(store, value, [])  # Raises, with suggestions, if nothing is called that.
    return {}
