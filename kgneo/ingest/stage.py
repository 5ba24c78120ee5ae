"""Checked rows, waiting on disk until they are written. Memory holds only the map of ids."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.cells import checked
from kgneo.ingest.values import Spelling
from kgneo.language.messages import message
from kgneo.scratch import Scratch, room_needed

BUFFER_ROWS = 50_000
TYPE, ROLE, ATTRIBUTE = "type", "role", "attribute"


class Field(NamedTuple):
    """A place on an entity for values: its types, a role such as `name@zh`, or an attribute.

    A field that `corrects` replaces what the entity had there. `spelling` is None for plain text.
    """

    kind: str
    name: str
    source: int
    corrects: bool
    spelling: Spelling | None


class Origin(NamedTuple):
    """Where a source's rows were read. `path` is None for a table in memory.

    `named` says that the user gave the source's name, and `is_presumed` that only the file's name points to it.
    """

    named: bool
    path: Path | None = None
    is_presumed: bool = False


class EventFile(NamedTuple):
    """Checked events: whether the second column of times holds, and the action of a bare value.

    The rows of an `exported` log name their own sources.
    """

    path: Path
    second_way: bool
    bare_action: str
    source: int
    exported: bool


def blank_prefix(source_name: str) -> str:
    """What the ids of a source's blank nodes start with."""
    return f"_:{hashlib.sha256(source_name.encode()).hexdigest()[:8]}-"


class Stage:
    """Entities, relations and sources are numbered in the order in which they are first met."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self.origins: list[Origin] = []
        self.entities: dict[str, int] = {}
        # For each entity, one bit for each source that mentions it.
        self.mentions: list[int] = []
        self.relations: dict[str, int] = {}
        self.relation_names: dict[str, dict[str, list[str]]] = {}
        self.relation_sources: dict[str, set[int]] = defaultdict(set)
        self.fields: list[Field] = []
        self.types: set[str] = set()
        self.attributes: set[str] = set()
        self.fact_count = 0
        # For the first entities, whether the import tool has written each whole.
        self.written = bytearray()
        self.events: list[EventFile] = []
        # The items that an exported log marks as no longer in the graph.
        self.removed_items: set[str] = set()
        # The zone that this load sets for the log's times.
        self.time_zone: str | None = None
        self._folder: Scratch | None = None
        self._buffers: dict[str, list[tuple[Any, ...]]] = {"facts": [], "vals": [], "documents": []}
        # An unnamed SQLite database lives in a temporary file that is gone even after a kill.
        self._database = sqlite3.connect("")
        self._database.executescript(
            """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000;
            CREATE TABLE facts (head INTEGER, relation INTEGER, tail INTEGER, source INTEGER, properties TEXT);
            CREATE TABLE vals (entity INTEGER, field INTEGER, value TEXT);
            CREATE TABLE documents (entity TEXT, text TEXT, source INTEGER);"""
        )

    def close(self) -> None:
        self._database.close()
        if self._folder:
            self._folder.close()

    @property
    def folder(self) -> Path:
        with room_needed():
            self._folder = self._folder or Scratch()
        return self._folder.path

    def source(self, name: str) -> int:
        if name not in self.sources:
            self.sources.append(name)
            self.origins.append(Origin(named=True))
        return self.sources.index(name)

    def rename_sources(self, names: list[str]) -> None:
        """Give the sources other names, in their order. The ids of blank nodes follow."""
        prefixes = {blank_prefix(old): blank_prefix(new) for old, new in zip(self.sources, names, strict=True)}
        length = len(blank_prefix(""))
        if names != self.sources and any(entity_id[:length] in prefixes for entity_id in self.entities):
            self.entities = {
                prefixes.get(entity_id[:length], entity_id[:length]) + entity_id[length:]: number
                for entity_id, number in self.entities.items()
            }
        self.sources = names

    def entity(self, entity_id: Any, source: int | None, what: str = "id") -> int:
        number = self.entities.get(entity_id) if isinstance(entity_id, str) else None
        if number is None:
            number = self.entities[checked(entity_id, what)] = len(self.mentions)
            self.mentions.append(0)
        if source is not None:
            self.mentions[number] |= 1 << source
        return number

    def relation(self, relation_id: Any) -> int:
        number = self.relations.get(relation_id) if isinstance(relation_id, str) else None
        if number is None:
            number = len(self.relations)
            self.relations[checked(relation_id, "relation", limits.TOKEN_LENGTH)] = number
            check_count(number + 1, limits.RELATION_TYPES, "relation")
        return number

    def field(self, kind: str, name: str, source: int, corrects: bool, spelling: Spelling | None) -> int:
        if kind == ATTRIBUTE:
            self.attributes.add(checked(name, "attribute's name", limits.TOKEN_LENGTH))
            check_count(len(self.attributes), limits.ATTRIBUTE_NAMES, "attribute")
        self.fields.append(Field(kind, name, source, corrects, spelling))
        return len(self.fields) - 1

    def check_type(self, name: str) -> None:
        if name not in self.types:
            self.types.add(checked(name, "type", limits.TOKEN_LENGTH))
            check_count(len(self.types), limits.TYPE_NAMES, "type")

    def add_value(self, entity: int, field: int, value: str) -> None:
        self._add("vals", (entity, field, value))

    def add_fact(
        self, head: int, relation: int, tail: int, source: int, properties: list[tuple[int, str]] | None = None
    ) -> None:
        self.fact_count += 1
        self._add("facts", (head, relation, tail, source, json.dumps(properties) if properties else None))

    def add_document(self, entity_id: str, text: str, source: int) -> None:
        self._add("documents", (entity_id, text, source))

    def join(self, same: Mapping[str, str]) -> None:
        """Make each entity among the keys one with the entity of the id that it maps to."""
        if not same:
            return
        before, mentions = list(self.entities), self.mentions
        self.entities, self.mentions = {}, []
        numbers = [self.entity(same.get(entity_id, entity_id), None) for entity_id in before]
        for number, bits in zip(numbers, mentions, strict=True):
            self.mentions[number] |= bits
        self._database.create_function("renumbered", 1, numbers.__getitem__, deterministic=True)
        self._select("UPDATE facts SET head = renumbered(head), tail = renumbered(tail)")
        self._select("UPDATE vals SET entity = renumbered(entity)")

    def typed(self, field: int, value: str) -> tuple[Field, Any]:
        declared = self.fields[field]
        return declared, declared.spelling.parse(value) if declared.spelling else value

    def values(self) -> Iterator[tuple[int, int, str]]:
        """(entity, field, value), by entity."""
        return self._select("SELECT * FROM vals ORDER BY entity, rowid")

    def facts(self) -> Iterator[tuple[int, int, int, int, str | None]]:
        """(head, relation, tail, source, properties as JSON), with the repeats of a fact together."""
        return self._select("SELECT * FROM facts ORDER BY head, relation, tail, rowid")

    def drop_bare_facts(self) -> None:
        """Keep only the facts that have properties."""
        self._select("CREATE TABLE kept AS SELECT * FROM facts WHERE properties IS NOT NULL")
        self._database.executescript("DROP TABLE facts; ALTER TABLE kept RENAME TO facts;")
        (self.fact_count,) = next(self._select("SELECT count(*) FROM facts"))

    def documents(self) -> Iterator[tuple[str, str, int]]:
        return self._select("SELECT * FROM documents")

    def _add(self, table: str, row: tuple[Any, ...]) -> None:
        buffer = self._buffers[table]
        buffer.append(row)
        if len(buffer) >= (BUFFER_ROWS // 100 if table == "documents" else BUFFER_ROWS):
            self._flush()

    def _flush(self) -> None:
        try:
            for table, rows in self._buffers.items():
                if rows:
                    marks = ", ".join("?" * len(rows[0]))
                    self._database.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
                    rows.clear()
        except sqlite3.OperationalError as error:
            raise InputError(message("reading.no_room", cause=error)) from error

    def _select(self, text: str) -> Iterator[Any]:
        self._flush()
        return self._database.execute(text)


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(message("reading.too_many_names", limit=limit, what=what))
