"""Change one entity's values, keeping track of which sources give each.

A claim says that a source gives a value: eight bytes, the source's number above a hash of the value. A value
with no claim, or with that of source 0, is the graph's own: someone wrote it outside kgneo.
"""

import hashlib
import struct
from collections.abc import Iterable
from typing import Any

from kgneo.ingest.cells import text
from kgneo.ingest.stage import ROLE, TYPE, Field
from kgneo.store import naming
from kgneo.store.entities import Entity
from kgneo.store.naming import as_list

OWN = 0
HASH_BITS = 40
# The key under which labels sit among the properties; Neo4j allows no property with an empty name.
LABELS = ""


def spelled(value: Any) -> str:
    """Values with one spelling are one value."""
    return value if isinstance(value, str) else text(naming.native(value))


def stored(values: list[Any]) -> Any:
    """Values as a property. A Neo4j list holds one type, so a mixed one holds the values' spellings."""
    if len(values) < 2:
        return values[0] if values else None
    kinds = {_kind(one) for one in values}
    exact = kinds == {int, float} and all(float(one) == one for one in values)
    return values if len(kinds) == 1 or exact else [spelled(one) for one in values]


def _kind(value: Any) -> object:
    native = naming.native(value)
    return "zoned" if getattr(native, "tzinfo", None) else type(native)


def _hash(key: str, spelling: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{key}\0{spelling}".encode(), digest_size=HASH_BITS // 8).digest())


def claiming_sources(entity: Entity) -> list[int]:
    """The number of the source of each claim on an entity's values."""
    return [claim >> HASH_BITS for (claim,) in struct.iter_unpack(">Q", entity.properties.get("kg_claims", b""))]


class Record:
    """An entity being edited. `result` gives it as it should now be stored."""

    def __init__(self, entity: Entity, exists: bool) -> None:
        self._entity, self._layout = entity, entity.layout
        self._adopted = "kg_label" in entity.properties
        self.sources = set(entity.properties.get("kg_sources", [OWN] if exists else []))
        stated = {key: value for key, value in entity.properties.items() if not key.startswith("kg_")}
        stated[LABELS] = [naming.label(one) for one in entity.types]
        self._before = {key: {spelled(one): one for one in as_list(value)} for key, value in stated.items()}
        self._values = {key: dict(values) for key, values in self._before.items()}
        self._claims: dict[int, set[int]] = {}
        for (claim,) in struct.iter_unpack(">Q", entity.properties.get("kg_claims", b"")):
            self._claims.setdefault(claim % 2**HASH_BITS, set()).add(claim >> HASH_BITS)
        name, stand_in = self._layout.name, self._stand_in_name()
        if not self._adopted and stated.get(name) == stand_in and _hash(name, stand_in) not in self._claims:
            self._before[name], self._values[name] = {}, {}

    def withdraw(self, sources: set[int]) -> None:
        """Drop the values that only these sources give."""
        for key, values in self._values.items():
            for spelling in list(values):
                if claims := self._claims.get(_hash(key, spelling)):
                    claims -= sources
                    if not claims:
                        del values[spelling]

    def give(self, given: Iterable[tuple[Field, Any]], source_numbers: list[int]) -> None:
        """Add the values of one load. A field that corrects first clears its place."""
        keyed = [(self._key(field), field, value) for field, value in given]
        earlier = {key: set(self._values.setdefault(key, {})) for key, _, _ in keyed}
        for key in {key for key, field, _ in keyed if field.corrects}:
            # A file's types never take away a label that the node has in its own right.
            own = [one for one in self._values[key] if key == LABELS and OWN in self._givers(key, one)]
            self._values[key] = {one: one for one in own}
        for key, field, value in keyed:
            value = naming.label(value) if key == LABELS else value
            spelling, values = spelled(value), self._values[key]
            if field.kind == ROLE and field.name.startswith("name") and values and spelling not in values:
                key = self._layout.role_key(field.name.replace("name", "aliases", 1))
                values = self._values.setdefault(key, {})
                earlier.setdefault(key, set(values))
            values.setdefault(spelling, value)
            first = {OWN} if spelling in earlier[key] else set()
            self._claims.setdefault(_hash(key, spelling), first).add(source_numbers[field.source])

    def remove(self, field: Field, spellings: Iterable[str]) -> None:
        """Drop values whoever gave them; for a role, in every language."""
        key = self._key(field)
        for one, values in self._values.items():
            if one == key or (field.kind == ROLE and one.startswith(key + "@")):
                for spelling in spellings:
                    values.pop(spelling, None)

    def lost(self) -> int:
        """How many of the entity's values are gone."""
        return sum(len(before.keys() - self._values[key].keys()) for key, before in self._before.items())

    def is_empty(self) -> bool:
        return not self.sources and not any(self._values.values())

    def result(self) -> Entity:
        properties = dict(self._entity.properties)
        for key, values in self._values.items():
            if key != LABELS and values.keys() != self._before.get(key, {}).keys():
                properties[key] = stored(list(values.values()))
        if not self._adopted and not self._values.get(self._layout.name):
            properties[self._layout.name] = self._stand_in_name()
        hashes = (_hash(key, spelling) for key, values in self._values.items() for spelling in values)
        claims = sorted(source << HASH_BITS | one for one in hashes for source in self._claims.get(one, ()))
        properties["kg_claims"] = struct.pack(f">{len(claims)}Q", *claims) or None
        properties["kg_sources"] = sorted(self.sources) if self.sources - {OWN} else None
        properties = {key: value for key, value in properties.items() if value is not None}
        return Entity(self._entity.id, list(self._values[LABELS]), properties, self._layout, self._entity.hidden)

    def _givers(self, key: str, spelling: str) -> set[int]:
        return self._claims.get(_hash(key, spelling), {OWN})

    def _key(self, field: Field) -> str:
        if field.kind == TYPE:
            return LABELS
        return self._layout.role_key(field.name) if field.kind == ROLE else self._layout.attribute_key(field.name)

    def _stand_in_name(self) -> str:
        """What Browser shows for an entity that has no name without a language."""
        prefix = self._layout.name + "@"
        tagged = [key for key, values in self._values.items() if key.startswith(prefix) and values]
        for key in sorted(tagged, key=lambda key: (not key.startswith(prefix + "en"), key)):
            return next(iter(self._values[key]))
        return naming.default_name(self._entity.id)
