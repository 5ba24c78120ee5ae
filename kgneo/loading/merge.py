"""Bring the graph in line with a stage, batch by batch.

Every batch is compared with what is stored, so a second run changes nothing and a run after a crash writes
only the rest. An entity keeps a replaced source until the source's facts are gone, for the same reason.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from kgneo.ingest.stage import Stage
from kgneo.language.messages import message
from kgneo.language.words import terms
from kgneo.loading import removed
from kgneo.loading.changes import Changes
from kgneo.loading.facts import FactBatch, head_batches
from kgneo.loading.record import Record
from kgneo.progress import progress
from kgneo.queries import query
from kgneo.store import entities, log
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, Writer, statement

ENTITY_BATCH = 2_000
DOCUMENT_BATCH_CHARACTERS = 5_000_000


def number_sources(store: Store, names: list[str]) -> tuple[list[int], list[Statement]]:
    """The sources' numbers, and what stores those that are new."""
    known = {name: number for name, number in store.read(query("loading/load/sources"))}  # noqa: C416
    new = [name for name in names if name not in known]
    numbered = {name: number for number, name in enumerate(new, max(known.values(), default=0) + 1)}
    creating = [statement("loading/load/create_sources", rows=list(map(list, numbered.items())))] if new else []
    known |= numbered
    return [known[name] for name in names], creating


class Merge:
    """With no writer, it only counts what it would do."""

    def __init__(self, store: Store, writer: Writer | None, stage: Stage, replace: bool) -> None:
        self._store, self._writer, self._stage = store, writer, stage
        self._counts = Counter(dict.fromkeys(("entities added", "facts added", "facts already known"), 0))
        self._sources, creating = number_sources(store, stage.sources)
        self._submit(*creating)
        self._replaced = set(self._sources) if replace else set()
        if replace:
            for entity_id in store.value(query("loading/load/entities_of_sources"), sources=self._sources):
                stage.entity(entity_id, None)
        self._ids = list(stage.entities)
        self._existed = bytearray(len(self._ids))
        self._retiring: list[int] = []
        self._advance: Callable[[int], object] = lambda _: None

    def run(self) -> dict[str, int]:
        with progress(message("progress.loading"), len(self._ids) + self._stage.fact_count) as self._advance:
            # These steps do not read one another's writes, so each is prepared while the one before commits.
            for step in (self._relations, self._entities, self._facts, self._documents):
                step()
            if self._writer:
                self._writer.wait()
            self._retire()
        return {what: count for what, count in self._counts.items() if count or what.endswith(" added")}

    def _submit(self, *statements: Statement) -> None:
        if self._writer:
            self._writer.submit(*statements)

    def _mentioning(self, number: int) -> set[int]:
        bits = self._stage.mentions[number]
        return {source for at, source in enumerate(self._sources) if bits >> at & 1}

    def _entity_batches(self) -> Iterator[tuple[range, dict[int, list[tuple[int, int, str]]]]]:
        groups = groupby(self._stage.values(), lambda row: row[0] // ENTITY_BATCH)
        group = next(groups, None)
        for start in range(0, len(self._ids), ENTITY_BATCH):
            values = {}
            if group and group[0] == start // ENTITY_BATCH:
                values = {entity: list(rows) for entity, rows in groupby(group[1], itemgetter(0))}
                group = next(groups, None)
            yield range(start, min(start + ENTITY_BATCH, len(self._ids))), values

    def _entities(self) -> None:
        for changes in self.entity_changes():
            self._counts["entities added"] += len(changes.created)
            self._counts["entities changed"] += sum(map(_visible, changes.updated))
            self._submit(*changes.statements())

    def entity_changes(self) -> Iterator[Changes]:
        written = bytes(self._stage.written).ljust(len(self._ids), b"\0")
        self._existed[:] = written
        for batch, values in self._entity_batches() if not all(written) else ():
            numbers = [number for number in batch if not written[number]]
            known = entities.read(self._store, [self._ids[number] for number in numbers])
            changes = Changes()
            for number in numbers:
                entity_id = self._ids[number]
                before = known.get(entity_id)
                self._existed[number] = before is not None
                record = Record(before or entities.from_node(self._store, [], {"kg_id": entity_id}), before is not None)
                mentioning = self._mentioning(number)
                if self._replaced:
                    record.withdraw(self._replaced)
                    if (record.sources & self._replaced) - mentioning:
                        self._retiring.append(number)
                given = (self._stage.typed(field, value) for _, field, value in values.get(number, ()))
                record.give(given, self._sources)
                record.sources |= mentioning
                self._counts["values removed" if self._replaced else "values corrected"] += record.lost()
                changes.put(before, record.result())
            yield changes
            self._advance(len(batch))

    def _facts(self) -> None:
        for heads, rows in head_batches(self._stage.facts(), len(self._ids)):
            touched = heads if self._replaced else dict.fromkeys(row[0] for row in rows)
            batch = FactBatch(self._stage, self._ids, self._sources, self._replaced)
            batch.compare(self._store, [head for head in touched if self._existed[head]], rows)
            self._counts.update(batch.counts)
            for change in batch.statements():
                self._submit(change)
            self._advance(len(rows))

    def _documents(self) -> None:
        given: dict[str, set[int]] = {}
        rows: list[list[Any]] = []
        size = 0
        known = {}
        if self._replaced or any(self._stage.documents()):
            known = {key: set(sources) for key, sources in self._store.value(query("loading/load/documents"))}
        for entity_id, text, source in self._stage.documents():
            key = hashlib.sha256(f"{entity_id}\0{text}".encode()).hexdigest()[:32]
            if key not in known and key not in given:
                rows.append([key, entity_id, text, " ".join(terms(text)), self._sources[source]])
                known[key] = {self._sources[source]}
                self._counts["documents added"] += 1
                size += len(text) + 500
            given.setdefault(key, set()).add(self._sources[source])
            if size > DOCUMENT_BATCH_CHARACTERS:
                self._submit(statement("loading/load/create_documents", rows=rows))
                rows, size = [], 0
        if rows:
            self._submit(statement("loading/load/create_documents", rows=rows))
        wanted = {key: sources - self._replaced | given.get(key, set()) for key, sources in known.items()}
        changed = [[key, sorted(sources)] for key, sources in wanted.items() if sources != known[key]]
        self._counts["documents removed"] += sum(not sources for _, sources in changed)
        for start in range(0, len(changed), ENTITY_BATCH):
            self._submit(statement("loading/load/update_documents", rows=changed[start : start + ENTITY_BATCH]))

    def _relations(self) -> None:
        known = {relation["kg_id"]: relation for relation in self._store.value(query("store/relations"))}
        rows = []
        for relation in known.keys() | self._stage.relation_names.keys():
            before = known.get(relation, {})
            kept = set(before.get("kg_sources", ())) - self._replaced
            sources = kept | {self._sources[at] for at in self._stage.relation_sources[relation]}
            names = {f"kg_{role}": entry for role, entry in self._stage.relation_names.get(relation, {}).items()}
            after = (before if kept else {"kg_id": relation}) | names | {"kg_sources": sorted(sources)}
            if after != before:
                rows.append(after)
                self._counts["relations named" if sources else "relation-names removed"] += 1
        if rows:
            self._submit(statement("loading/load/relations", rows=rows))

    def _retire(self) -> None:
        """Take the replaced sources off entities that they no longer mention, and delete those left bare."""
        has_log = bool(self._retiring and log.state(self._store).size)
        for start in range(0, len(self._retiring), ENTITY_BATCH):
            numbers = {self._ids[retired]: retired for retired in self._retiring[start : start + ENTITY_BATCH]}
            held = set(self._store.value(query("loading/load/entities_held"), ids=list(numbers)))
            changes = Changes()
            for before in entities.read(self._store, list(numbers)).values():
                record = Record(before, exists=True)
                gone = self._replaced - self._mentioning(numbers[before.id])
                record.withdraw(gone)
                record.sources -= gone
                if record.is_empty() and before.id not in held:
                    changes.delete(before)
                else:
                    changes.put(before, record.result())
            self._counts["entities removed"] += len(changes.deleted)
            self._submit(*changes.statements(), *removed.remember(changes.deleted if has_log else ()))


def _visible(update: list[Any]) -> bool:
    _, properties, added, dropped = update
    return bool(added or dropped) or any(not key.startswith("kg_") for key in properties)
