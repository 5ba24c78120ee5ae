"""`remove`: take entities, aliases, facts and attribute values out of the graph."""

from collections import Counter, defaultdict
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any

from kgneo.errors import ConfirmationError, InputError
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.stage import ROLE, Field, Stage
from kgneo.ingest.verdicts import spares_some
from kgneo.language.messages import message, term
from kgneo.linking.resolve import exactly
from kgneo.loading import load, removed
from kgneo.loading.changes import Changes
from kgneo.loading.fact_rows import described, signature_of
from kgneo.loading.facts import BATCH, head_batches, row_properties, stored_facts
from kgneo.loading.record import Record, spelled
from kgneo.loading.stored_graph import StoredGraph
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store import entities, log, naming
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement, writing

DELETE_BATCH = 10_000
_UNMATCHED = "rows of facts that matched nothing"


def remove(
    store: Store, entity: str | None, aliases: list[str], inputs: load.Inputs, options: ReadOptions, yes: bool
) -> Report:
    if (entity is None) != any(inputs.values()) or (aliases and entity is None):
        raise InputError(message("loading.what_to_remove"))
    if entity is None:
        return _remove_rows(store, inputs, options, yes)
    entity_id = exactly(store, entity)
    return _remove_aliases(store, entity_id, aliases, yes) if aliases else _remove_entity(store, entity_id, yes)


def _remove_entity(store: Store, entity_id: str, yes: bool) -> Report:
    facts = store.value(query("loading/remove/count_facts"), id=entity_id)
    if not yes:
        raise ConfirmationError(message("loading.deletes_entity", entity_id=entity_id, facts=facts))
    with writing(store) as writer:
        parameters = {"id": entity_id, "limit": DELETE_BATCH}
        writer.drain(
            statement("loading/remove/edges", **parameters), statement("loading/remove/any_edge", **parameters)
        )
        changes = Changes()
        for entity in entities.read(store, [entity_id]).values():
            changes.delete(entity)
        writer.write(*changes.statements(), *removed.remember(changes.deleted if log.state(store).size else ()))
    return Report({"entities removed": len(changes.deleted), "facts removed": facts})


def _remove_aliases(store: Store, entity_id: str, aliases: list[str], yes: bool) -> Report:
    with writing(store) as writer:
        entity = entities.read(store, [entity_id])[entity_id]
        known = entity.texts("aliases")
        if missing := [alias for alias in aliases if alias not in known]:
            raise InputError(
                message(
                    "loading.no_alias", entity_id=entity_id, alias=missing[0], known=", ".join(known) or term("none")
                )
            )
        if not yes:
            raise ConfirmationError(message("loading.removes_aliases", count=len(aliases), entity_id=entity_id))
        record = Record(entity, exists=True)
        record.remove(Field(ROLE, "aliases", 0, False, None), aliases)
        changes = Changes()
        changes.put(entity, record.result())
        writer.write(*changes.statements())
    return Report({"aliases removed": record.lost()})


def _remove_rows(store: Store, inputs: load.Inputs, options: ReadOptions, yes: bool) -> Report:
    """Remove the listed facts and attribute values, whichever sources gave them."""
    with closing(Stage()) as stage:
        reports = load.check(stage, inputs, options, stored=StoredGraph(lambda: store))
        if judged := [report.input for report in reports if spares_some(stage, report)]:
            raise InputError(message("loading.has_verdicts", origin=judged[0]))
        with writing(store) as writer:
            counts: Counter[str] = Counter({"facts removed": 0, "values removed": 0})
            work = _fact_removals(store, stage, counts) + _value_removals(store, stage, counts)
            if work and not yes:
                facts, values = counts["facts removed"], counts["values removed"]
                raise ConfirmationError(message("loading.removes_facts", facts=facts, values=values))
            for statements in work:
                writer.submit(*statements)
    value_rows = sum(report.rows for report in reports) - stage.fact_count
    unknown = counts.pop(_UNMATCHED, 0) + max(value_rows - counts["values removed"], 0)
    return Report(dict(counts), notes=[message("loading.rows_unmatched", count=unknown)] if unknown > 0 else [])


def _fact_removals(store: Store, stage: Stage, counts: Counter[str]) -> list[list[Statement]]:
    ids, types = list(stage.entities), [naming.relationship_type(relation) for relation in stage.relations]
    doomed: list[list[Any]] = []
    for _, rows in head_batches(stage.facts(), len(ids)):
        known = stored_facts(store, list({ids[row[0]] for row in rows}))
        for (head, relation, tail), listed in groupby(rows, itemgetter(0, 1, 2)):
            triple = (ids[head], types[relation], ids[tail])
            stored = {edge: signature_of(properties) for edge, properties in known[triple]}
            edges, missed = described((signature_of(row_properties(stage, row)) for row in listed), stored)
            doomed += [[*triple, edge] for edge in edges]
            counts[_UNMATCHED] += missed
    counts["facts removed"] = len(doomed)
    return [
        [statement("loading/load/delete_facts", rows=doomed[at : at + BATCH])] for at in range(0, len(doomed), BATCH)
    ]


def _value_removals(store: Store, stage: Stage, counts: Counter[str]) -> list[list[Statement]]:
    ids = list(stage.entities)
    listed: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for entity, field, text in stage.values():
        listed[ids[entity]].append((field, text))
    work = []
    heads = list(listed)
    for start in range(0, len(heads), DELETE_BATCH):
        changes = Changes()
        for before in entities.read(store, heads[start : start + DELETE_BATCH]).values():
            record = Record(before, exists=True)
            for number, text in listed[before.id]:
                typed_field, value = stage.typed(number, text)
                record.remove(typed_field, [text, spelled(value)])
            if record.lost():
                counts["values removed"] += record.lost()
                changes.put(before, record.result())
        work += [changes.statements()] if changes.updated else []
    return work
