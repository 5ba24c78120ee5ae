"""Compare a batch of staged facts with the stored ones."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from kgneo.ingest.stage import Stage
from kgneo.loading.record import OWN, spelled, stored
from kgneo.queries import query
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.naming import FACT_LAYOUT, as_list
from kgneo.store.writer import Statement, statement

BATCH = 40_000
BATCH_HEADS = 10_000
StagedFact = tuple[int, int, int, int, str | None]


def head_batches(facts: Iterable[StagedFact], entity_count: int) -> Iterator[tuple[range, list[StagedFact]]]:
    """Ranges that cover all entities, each with every staged fact whose head is in it."""
    start = 0
    rows: list[StagedFact] = []
    groups = groupby(facts, itemgetter(0))
    group = next(groups, None)
    for head in range(entity_count):
        if group and group[0] == head:
            rows.extend(group[1])
            group = next(groups, None)
        if len(rows) >= BATCH or head + 1 - start >= BATCH_HEADS or head + 1 == entity_count:
            yield range(start, head + 1), rows
            start, rows = head + 1, []


class FactBatch:
    """The writes that make some heads' facts match the stage."""

    def __init__(self, stage: Stage, ids: list[str], sources: list[int], replaced: set[int]) -> None:
        self._stage, self._ids, self._sources, self._replaced = stage, ids, sources, replaced
        self._types = [naming.relationship_type(relation) for relation in stage.relations]
        self._new: list[tuple[int, int, int, dict[str, Any]]] = []
        self._changed: list[list[Any]] = []
        self._removed: list[list[Any]] = []
        self.counts: Counter[str] = Counter()

    def compare(self, store: Store, stored_heads: list[int], rows: list[StagedFact]) -> None:
        known: dict[tuple[str, str, str], tuple[int, dict[str, Any]]] = {}
        if stored_heads:
            found = store.value(query("loading/load/facts_from"), ids=[self._ids[head] for head in stored_heads])
            known = {(head, kind, tail): (edge, properties) for head, kind, tail, edge, properties in found}
        plain = [{"kg_sources": [source]} for source in self._sources]
        for (head, relation, tail), group in groupby(rows, itemgetter(0, 1, 2)):
            repeats = list(group)
            given = plain[repeats[0][3]] if len(repeats) == 1 and not repeats[0][4] else self._properties(repeats)
            key = (self._ids[head], self._types[relation], self._ids[tail])
            if key in known:
                self._update(key, *known.pop(key), given)
            else:
                self._new.append((head, relation, tail, given))
        if self._replaced:
            for key, (edge, properties) in known.items():
                self._update(key, edge, properties, {"kg_sources": []})
        self.counts["facts added"] = len(self._new)
        self.counts["facts already known"] = len(rows) - len(self._new)
        self.counts["facts removed"] = len(self._removed)

    def statements(self) -> Iterator[Statement]:
        for start in range(0, len(self._new), 2 * BATCH):
            yield self._create(self._new[start : start + 2 * BATCH])
        for name, rows in (("loading/load/update_facts", self._changed), ("loading/load/delete_facts", self._removed)):
            for start in range(0, len(rows), BATCH):
                yield statement(name, rows=rows[start : start + BATCH])

    def _properties(self, repeats: list[StagedFact]) -> dict[str, Any]:
        """Repeats within one load pool their values."""
        values: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in repeats:
            for number, text in json.loads(row[4] or "[]"):
                field, value = self._stage.typed(number, text)
                values[FACT_LAYOUT.attribute_key(field.name)].setdefault(spelled(value), value)
        properties = {key: stored(list(found.values())) for key, found in values.items()}
        return properties | {"kg_sources": sorted({self._sources[row[3]] for row in repeats})}

    def _update(self, key: tuple[str, str, str], edge: int, before: dict[str, Any], given: dict[str, Any]) -> None:
        had = set(before.get("kg_sources", [OWN]))
        kept = had - self._replaced
        sources = kept | set(given["kg_sources"])
        if not sources:
            self._removed.append([*key, edge])
            return
        changed = {
            name: value
            for name, value in given.items()
            if name != "kg_sources" and _spellings(value) != _spellings(before.get(name))
        }
        if not kept:
            dropped = [name for name in before if not name.startswith("kg_") and name not in given]
            changed |= dict.fromkeys(dropped)
            self.counts["values removed"] += len(dropped)
        self.counts["facts changed"] += bool(changed)
        if sources != had:
            changed["kg_sources"] = None if sources == {OWN} else sorted(sources)
        if changed:
            self._changed.append([*key, edge, changed])

    def _create(self, facts: list[tuple[int, int, int, dict[str, Any]]]) -> Statement:
        """Each entity, type and set of properties is sent once, and the facts as columns of places."""
        places: dict[int, int] = {}
        heads = [places.setdefault(fact[0], len(places)) for fact in facts]
        tails = [places.setdefault(fact[2], len(places)) for fact in facts]
        shared = {id(fact[3]): fact[3] for fact in facts}
        shared_at = {identity: at for at, identity in enumerate(shared)}
        return statement(
            "loading/load/create_facts",
            ids=[self._ids[number] for number in places],
            types=self._types,
            sources=[one["kg_sources"] for one in shared.values()],
            properties=[one if len(one) > 1 else None for one in shared.values()],
            heads=heads,
            tails=tails,
            kinds=[fact[1] for fact in facts],
            extras=[shared_at[id(fact[3])] for fact in facts],
        )


def _spellings(value: Any) -> list[str]:
    return [spelled(one) for one in as_list(value)]
