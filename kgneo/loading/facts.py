"""Compare a batch of staged facts with the stored ones."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from kgneo.ingest.stage import Stage
from kgneo.loading.fact_rows import Relationship, Row, Signature, distinct_rows, match, own_properties, stored_sources
from kgneo.loading.record import OWN, spelled, stored
from kgneo.queries import query
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.naming import FACT_LAYOUT
from kgneo.store.writer import Statement, statement

BATCH = 40_000
BATCH_HEADS = 10_000
StagedFact = tuple[int, int, int, int, str | None]
# A head's id, a relationship type and a tail's id.
Triple = tuple[str, str, str]
# A relationship's internal id and properties.
StoredFact = tuple[int, dict[str, Any]]
# The count of new rows whose source gave the same triple before with other properties. They may be corrections.
BESIDE = "facts beside an earlier row"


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


def row_properties(stage: Stage, row: StagedFact) -> dict[str, Any]:
    """A staged row's own properties, as they are stored."""
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    for number, text in json.loads(row[4] or "[]"):
        field, value = stage.typed(number, text)
        values[FACT_LAYOUT.attribute_key(field.name)].setdefault(spelled(value), value)
    return {key: stored(list(by_spelling.values())) for key, by_spelling in values.items()}


def stored_facts(store: Store, heads: list[str]) -> dict[Triple, list[StoredFact]]:
    """The relationships that leave some entities."""
    facts: dict[Triple, list[StoredFact]] = defaultdict(list)
    if heads:
        for head, kind, tail, edge, properties in store.value(query("loading/load/facts_from"), ids=heads):
            facts[head, kind, tail].append((edge, properties))
    return facts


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
        known = stored_facts(store, [self._ids[head] for head in stored_heads])
        plain = [{"kg_sources": [source]} for source in self._sources]
        for (head, relation, tail), group in groupby(rows, itemgetter(0, 1, 2)):
            repeats = list(group)
            triple = (self._ids[head], self._types[relation], self._ids[tail])
            before = known.pop(triple, [])
            # Most facts are one row with no properties, which is either new or stored just so.
            if len(repeats) == 1 and not repeats[0][4]:
                bare = plain[repeats[0][3]]
                if not before:
                    self._new.append((head, relation, tail, bare))
                    continue
                (_, first), *parallel = before
                if not parallel and first.get("kg_sources") == bare["kg_sources"] and not own_properties(first):
                    continue
            given = distinct_rows((row_properties(self._stage, row), self._sources[row[3]]) for row in repeats)
            self._new += [(head, relation, tail, properties) for properties in self._merge(triple, given, before)]
        if self._replaced:
            for triple, before in known.items():
                self._merge(triple, {}, before)
        self.counts["facts added"] = len(self._new)
        self.counts["facts already known"] = len(rows) - len(self._new)
        self.counts["facts removed"] = len(self._removed)

    def statements(self) -> Iterator[Statement]:
        for start in range(0, len(self._new), 2 * BATCH):
            yield self._create(self._new[start : start + 2 * BATCH])
        for name, rows in (("loading/load/update_facts", self._changed), ("loading/load/delete_facts", self._removed)):
            for start in range(0, len(rows), BATCH):
                yield statement(name, rows=rows[start : start + BATCH])

    def _merge(self, triple: Triple, given: dict[Signature, Row], before: list[StoredFact]) -> list[dict[str, Any]]:
        """Note the changes to one triple's relationships, and return the properties of those to create."""
        relationships = [
            Relationship(edge, properties, stored_sources(properties) - self._replaced) for edge, properties in before
        ]
        new = match(given, relationships)
        # The audit and a person judge a head, relation and tail, so a new row shares their verdict.
        verdict = {}
        unrepeated: set[int] = set()
        for relationship in relationships:
            self._update(triple, relationship)
            if "kg_probability" in relationship.properties:
                verdict = {"kg_probability": relationship.properties["kg_probability"]}
            if relationship.signature not in given and relationship.rewritten is None:
                unrepeated |= relationship.sources
        self.counts[BESIDE] += sum(not row.sources.isdisjoint(unrepeated) for row in new)
        return [row.properties | verdict | {"kg_sources": sorted(row.sources)} for row in new]

    def _update(self, triple: Triple, relationship: Relationship) -> None:
        if not relationship.sources:
            self._removed.append([*triple, relationship.edge])
            return
        changed: dict[str, Any] = {}
        if relationship.rewritten is not None:
            dropped = own_properties(relationship.properties).keys() - relationship.rewritten.keys()
            changed = relationship.rewritten | dict.fromkeys(dropped)
            self.counts["facts changed"] += 1
            if self._replaced:
                self.counts["values removed"] += len(dropped)
        if relationship.sources != stored_sources(relationship.properties):
            changed["kg_sources"] = None if relationship.sources == {OWN} else sorted(relationship.sources)
        if changed:
            self._changed.append([*triple, relationship.edge, changed])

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
