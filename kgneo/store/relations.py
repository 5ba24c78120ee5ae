"""The names of relations and attributes, and which relations mean isA."""

from typing import Any

from kgneo.language.fold import key
from kgneo.language.fold import language as language_of
from kgneo.language.words import local_name, spell_out
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.hidden import shown_keys
from kgneo.store.naming import Layout
from kgneo.store.neighbourhood import Slot

_ISA = "isa isan instanceof subclassof subtypeof kindof typeof hypernym broader p31 p279 是一种 上位词 上位概念 父类"
ISA_KEYS = frozenset(_ISA.split())
_LAYOUT = Layout("kg_name", "kg_aliases")


class Relations:
    def __init__(self, store: Store) -> None:
        self._named: dict[str, dict[str, Any]] = {row["kg_id"]: row for row in store.value(query("store/relations"))}
        self._isa = ISA_KEYS | {key(name) for name in store.settings.isa}
        self._is_isa: dict[str, bool] = {}

    def name(self, relation: str, language: str = "") -> str:
        """The name to show. An alias stands in where only that is in the asked language."""
        wordings = self.wordings(relation, language)
        return next((wording for wording in wordings if language and language_of(wording) == language), wordings[0])

    def wordings(self, relation: str, language: str = "") -> list[str]:
        """All names and aliases; for a relation with no name, its id spelled out."""
        named = self._named.get(relation, {})
        names = _LAYOUT.texts(named, "name", language) or [spell_out(relation)]
        return list(dict.fromkeys(names + _LAYOUT.texts(named, "aliases", language)))

    def keys(self, relation: str) -> set[str]:
        """The folded spellings by which a user may mean the relation."""
        return {key(wording) for wording in (relation, local_name(relation), *self.wordings(relation))}

    def fact(self, subject: tuple[str, str], slot: Slot, other: tuple[str, str], language: str) -> Fact:
        """The fact that puts `other` in a slot of `subject`. Each is given as (id, name)."""
        head, tail = (other, subject) if slot.inverse else (subject, other)
        return Fact(head[0], slot.relation, tail[0], head[1], self.name(slot.relation, language), tail[1])

    def is_isa(self, relation: str) -> bool:
        if relation not in self._is_isa:
            self._is_isa[relation] = not self._isa.isdisjoint(self.keys(relation))
        return self._is_isa[relation]


def relations(store: Store) -> Relations:
    return store.cached("relations", lambda: Relations(store))


def tokens(store: Store) -> dict[str, list[str]]:
    """The types, relations and property names that the database has now, less the hidden properties."""
    if "tokens" not in store.live:
        names = store.read(query("store/graph/tokens"))[0]
        store.live["tokens"] = {
            "types": naming.types(names["labels"]),
            "relations": sorted(naming.relation(label) for label in names["types"] if not label.startswith("KG_")),
            "keys": shown_keys(store, sorted(name for name in names["keys"] if not name.startswith("kg_"))),
        }
    known: dict[str, list[str]] = store.live["tokens"]
    return known


def isa_relations(store: Store) -> list[str]:
    if "isa" not in store.live:
        store.live["isa"] = [relation for relation in tokens(store)["relations"] if relations(store).is_isa(relation)]
    return list(store.live["isa"])
