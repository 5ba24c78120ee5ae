"""Write changed entities, with their entries in the name and text indexes, in one transaction."""

from collections import defaultdict
from typing import Any

from kgneo.language import names
from kgneo.language.words import spell_out, terms
from kgneo.store import naming
from kgneo.store.entities import Entity
from kgneo.store.writer import Statement, statement

# How much of an entity's attribute text is indexed for full-text search.
ATTRIBUTE_CHARACTERS = 2_000


def index_entries(entity: Entity) -> dict[str, Any]:
    """The derived properties that the full-text index reads."""
    own_names, aliases = entity.texts("name") or [entity.id], entity.texts("aliases")
    values = (one for value in entity.attributes.values() for one in naming.as_list(value))
    text = [
        *own_names,
        *aliases,
        *dict.fromkeys(map(spell_out, entity.types)),
        *entity.texts("description"),
        " ".join(one for one in values if isinstance(one, str))[:ATTRIBUTE_CHARACTERS],
    ]
    return {"kg_names": names.encode(own_names, aliases), "kg_words": " ".join(terms(" ".join(text)))}


class Changes:
    """A batch of entities to create, update and delete."""

    def __init__(self) -> None:
        self.created: list[list[Any]] = []
        self.updated: list[list[Any]] = []
        self.deleted: list[str] = []
        self._keys: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))

    def put(self, before: Entity | None, after: Entity) -> None:
        """Only what differs is written, so that others' edits to the rest of the node survive."""
        properties = after.properties | index_entries(after)
        old = before.properties if before else {}
        self._rename(after.id, old.get("kg_names", []), properties["kg_names"])
        labels = {naming.label(one) for one in after.types}
        if before is None:
            self.created.append([sorted(labels), properties])
            return
        old_labels = {naming.label(one) for one in before.types}
        keys = properties.keys() | old.keys()
        pairs = ((key, properties.get(key), old.get(key)) for key in keys)
        changed = {key: new for key, new, was in pairs if new is not was and new != was}
        if changed or labels != old_labels:
            self.updated.append([after.id, changed, sorted(labels - old_labels), sorted(old_labels - labels)])

    def delete(self, entity: Entity) -> None:
        self.deleted.append(entity.id)
        self._rename(entity.id, entity.properties.get("kg_names", []), [])

    def statements(self) -> list[Statement]:
        keys = [[key, *ids] for key, ids in sorted(self._keys.items())]
        work: dict[str, list[Any]] = {
            "loading/load/create_entities": self.created,
            "loading/load/update_entities": self.updated,
            "loading/load/delete_entities": self.deleted,
            "loading/load/index_names": keys,
        }
        return [statement(name, rows=rows) for name, rows in work.items() if rows]

    def _rename(self, entity_id: str, before: list[str], after: list[str]) -> None:
        if before != after:
            old, new = names.index_keys(before), names.index_keys(after)
            for key in old ^ new:
                self._keys[key][key in old].append(entity_id)
