"""`export`: write the graph as a folder of tables that `load` reads back."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from kgneo.errors import ConfirmationError, InputError
from kgneo.ingest.cells import guarded
from kgneo.ingest.columns import EXPORTED_REMOVED, EXPORTED_SOURCE
from kgneo.ingest.events import COLUMNS
from kgneo.ingest.times import spelled_time
from kgneo.ingest.values import Spelling
from kgneo.language.messages import join, message
from kgneo.loading.record import spelled
from kgneo.queries import query
from kgneo.results import Report
from kgneo.scratch import Scratch
from kgneo.store import entities, log, naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.hidden import hidden_properties
from kgneo.store.naming import ROLES, as_list

FORMATS = ("csv", "jsonl")
FACT_COLUMNS = ["head", "relation", "tail"]
Write = Callable[[dict[str, Any]], None]


def export(store: Store, folder: Path, form: str, yes: bool) -> Report:
    if form not in FORMATS:
        raise InputError(message("loading.bad_format", formats=join(message("common.or"), FORMATS), given=form))
    relations = store.value(query("store/relations"))
    columns = _columns(store, relations)
    earlier = [path for table in columns for extension in FORMATS if (path := folder / f"{table}.{extension}").exists()]
    if earlier and not yes:
        raise ConfirmationError(
            message("loading.overwrites", files=", ".join(path.name for path in earlier), folder=folder)
        )
    counts: Counter[str] = Counter()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with Scratch(folder) as scratch:
            with ExitStack() as files:
                tables = {
                    table: files.enter_context(_table(Path(scratch, f"{table}.{form}"), names, counts))
                    for table, names in columns.items()
                }
                _write_all(store, tables, relations)
                _write_records(store, tables)
            for path in earlier:
                path.unlink()
            for table in counts:
                Path(scratch, f"{table}.{form}").replace(folder / f"{table}.{form}")
    except OSError as error:
        raise InputError(message("common.cannot_write_folder", folder=folder, cause=error.strerror)) from error
    return Report({f"{table}.{form}": count for table, count in counts.items()})


def _columns(store: Store, relations: list[dict[str, Any]]) -> dict[str, list[str]]:
    keys = store.read(query("store/graph/tokens"))[0]["keys"]
    layouts = [store.settings.layout(None), *store.settings.layouts.values()]
    tagged = {_field(layout, key) for layout in layouts for key in keys if "@" in key} - {""}
    extra = {
        name: True
        for kind, sources, keys in store.read(query("loading/export/fact_keys"))
        for name in hidden_properties(store).of_fact(kind, dict.fromkeys(keys, True) | {"kg_sources": sources})
    }
    relation_fields = {key[3:] for relation in relations for key in relation} - {"id", "sources"}
    return {
        "entities": ["id", "name", "aliases", "types", "description", *sorted(tagged)],
        "triples": [*FACT_COLUMNS, *map(_fact_column, sorted(extra))],
        "attributes": [*FACT_COLUMNS, "datatype"],
        "relations": ["id", *sorted(relation_fields, reverse=True)],
        "documents": ["id", "text"],
        "events": [*list(COLUMNS)[:-2], EXPORTED_SOURCE, EXPORTED_REMOVED],
        "judgements": [*FACT_COLUMNS, "label"],
        "scores": ["id", "name", "pagerank", "degree"],
        "similar": [*FACT_COLUMNS, "score"],
    }


def _field(layout: naming.Layout, key: str) -> str:
    role = layout.role(key)
    return role + key.removeprefix(getattr(layout, role)) if role else ""


def _fact_column(name: str) -> str:
    return name + "_" if name in FACT_COLUMNS else name


def _write_all(store: Store, tables: dict[str, Write], relations: list[dict[str, Any]]) -> None:
    for relation in sorted(relations, key=lambda relation: relation["kg_id"]):
        tables["relations"]({key[3:]: value for key, value in relation.items() if key != "kg_sources"})
    for page in entities.pages(store):
        ids = [entity.id for entity in page]
        for entity in page:
            _write_entity(entity, tables)
        for head, kind, tail, _, properties in sorted(store.value(query("loading/load/facts_from"), ids=ids)):
            shown = hidden_properties(store).of_fact(kind, properties)
            extra = {_fact_column(name): values for name, values in shown.items()}
            # A lone text that holds the list separator is written as a list, so that it stays whole.
            extra = {
                name: [values] if isinstance(values, str) and "|" in values else values
                for name, values in extra.items()
            }
            tables["triples"]({"head": head, "relation": naming.relation(kind), "tail": tail, **extra})
        for entity_id, text in sorted(store.value(query("loading/export/documents"), ids=ids)):
            tables["documents"]({"id": entity_id, "text": text})
        for head, tail, score in sorted(store.value(query("loading/export/similar"), ids=ids)):
            tables["similar"]({"head": head, "relation": "similar", "tail": tail, "score": score})


def _write_records(store: Store, tables: dict[str, Write]) -> None:
    for judgement in sorted(store.value(query("audit/judgements")), key=lambda judgement: judgement["kg_id"]):
        if "kg_right" in judgement:
            tables["judgements"](
                {name: judgement[f"kg_{name}"] for name in FACT_COLUMNS} | {"label": int(judgement["kg_right"])}
            )
    if (state := log.state(store)).size:
        _write_events(store, state, tables["events"])


def _write_events(store: Store, state: log.State, write: Write) -> None:
    """With what `load` needs to know an event again, and to leave a removed item out of the graph."""
    from kgneo.events.events import whole_log

    with closing(whole_log(store, state)) as events:
        items = events.texts("SELECT DISTINCT item FROM events WHERE item NOTNULL")
        removed = set(log.missing(store, "KgEntity", items))
        rows = events.run("FROM events ORDER BY step")
        while page := rows.fetchmany(10_000):
            for values in page:
                event = dict(zip(COLUMNS, values, strict=True))
                if event["time"] is not None:
                    event["time"] = spelled_time(event["time"], "milliseconds")
                event[EXPORTED_SOURCE] = event["source"]
                event[EXPORTED_REMOVED] = True if event["item"] in removed else None
                write(event)


def _write_entity(entity: Entity, tables: dict[str, Write]) -> None:
    row: dict[str, Any] = {"id": entity.id, "types": entity.types}
    for key, value in entity.shown.items():
        if field := _field(entity.layout, key):
            row[field] = as_list(value) if field.startswith(ROLES[1]) else value
    tables["entities"](row)
    spelling = Spelling()
    for name, values in entity.attributes.items():
        for value in as_list(values):
            verbatim = isinstance(value, str) and (spelling.parse(value) != value or value[:1] in "0123456789[")
            if spelled(value).strip():
                datatype = "text" if verbatim else None
                tables["attributes"]({"head": entity.id, "relation": name, "tail": value, "datatype": datatype})
    if "kg_degree" in entity.properties:
        scores = {name: entity.properties.get(f"kg_{name}") for name in ("pagerank", "degree")}
        tables["scores"]({"id": entity.id, "name": entity.name(), **scores})


@contextmanager
def _table(path: Path, columns: list[str], counts: Counter[str]) -> Iterator[Write]:
    as_csv = path.suffix == ".csv"
    # The byte-order mark tells Excel that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig" if as_csv else "utf-8", newline="") as stream:
        rows = csv.writer(stream, quoting=csv.QUOTE_ALL)
        if as_csv:
            rows.writerow(map(_cell, columns))

        def write(row: dict[str, Any]) -> None:
            counts[path.stem] += 1
            if as_csv:
                rows.writerow(_cell(row.get(name)) for name in columns)
            else:
                filled = {name: row[name] for name in columns if row.get(name) not in (None, [])}
                stream.write(json.dumps(filled, ensure_ascii=False, default=spelled) + "\n")

        yield write


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = json.dumps([spelled(member) for member in value], ensure_ascii=False) if value else ""
    return guarded(spelled(value))
