"""`load`: check every input, then write what the graph lacks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kgneo import limits
from kgneo.errors import ConfirmationError, InputError
from kgneo.ingest import columns, folders
from kgneo.ingest.columns import EVENTS, Kind
from kgneo.ingest.inputs import read_tables
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.stage import Stage, check_count
from kgneo.ingest.stored import Stored
from kgneo.ingest.tables import Table, existing, extension
from kgneo.ingest.zones import UTC
from kgneo.language.messages import join, message, term
from kgneo.loading import bulk, plain, sources
from kgneo.loading.facts import BESIDE
from kgneo.loading.merge import Merge
from kgneo.loading.personal import hidden_notes, leave_out_personal
from kgneo.queries import query
from kgneo.results import Loaded, TableReport
from kgneo.server.database import Database
from kgneo.store import log, naming
from kgneo.store.connection import Store
from kgneo.store.hidden import HiddenProperties
from kgneo.store.writer import statement, writing

Inputs = Mapping[str, Sequence[Any]]
KINDS = [kind.name for kind in columns.KINDS]


def gather(folder: str | Path | None, given: Mapping[str, Any], options: ReadOptions | None = None) -> Inputs:
    """Each kind's tables as a list, with those of a folder."""
    inputs = {kind: _tables(sources) for kind, sources in given.items()}
    if folder is not None:
        path = Path(folder).expanduser()
        by_kind = folders.sort_folder(path, options or ReadOptions()) if path.is_dir() else {}
        if not by_kind:
            raise InputError(message("reading.no_tables", folder=folder))
        inputs |= {kind: paths + inputs[kind] for kind, paths in by_kind.items()}
    return inputs


def _tables(given: Any) -> list[Any]:
    """A list of dicts is one table; any other list holds several."""
    if isinstance(given, list | tuple) and not (given and isinstance(given[0], Mapping)):
        return list(given)
    return [] if given is None else [given]


def check(
    stage: Stage,
    inputs: Inputs,
    options: ReadOptions,
    source: str | None = None,
    base: str | None = None,
    stored: Stored | None = None,
) -> list[TableReport]:
    """Read and check all inputs onto the stage. `stored` is the graph that they will join."""
    if not any(inputs.values()):
        raise InputError(message("loading.nothing_to_read", options=", --".join(inputs)))

    def source_of(given: Any, kind: Kind) -> int:
        return sources.add(stage, given, kind.name, source)

    tables = read_tables(stage, inputs, options, source_of, stored or Stored(), leave_out_personal)
    reports = [_report(table, kind.name, stage.sources[number]) for table, kind, number in tables]
    for given in inputs.get("rdf", ()):
        from kgneo.ingest.rdf import read_rdf

        path = existing(given)
        number = sources.add(stage, path, "rdf", source)
        count, notes = read_rdf(stage, path, number, base)
        form = f"RDF ({extension(path)})"
        reports.append(TableReport(str(path), "rdf", stage.sources[number], form, count, notes=notes))
    for field in stage.fields:
        if field.spelling:
            field.spelling.settle()
    return reports


def _report(table: Table, kind: str, source: str) -> TableReport:
    uses = table.uses()
    sample = [table.typed(cells) for cells in table.sample]
    return TableReport(table.origin, kind, source, table.form, table.count, uses, sample, table.notes)


def preview(stage: Stage, reports: list[TableReport]) -> Loaded:
    """How the inputs would be read. It needs no server."""
    counts = {"entities read": len(stage.entities), "facts read": stage.fact_count}
    by_default = HiddenProperties(adopted_labels=(), shown={}, detected={})
    return Loaded(counts, reports, dry_run=True, notes=hidden_notes(stage, by_default))


def write(
    store: Store,
    stage: Stage,
    reports: list[TableReport],
    replace: bool,
    yes: bool,
    isa: Sequence[str],
) -> Loaded:
    if replace and (empty := [report.input for report in reports if not report.rows]):
        raise InputError(message("loading.replace_with_empty", origin=empty[0]))
    if replace and all(report.kind == EVENTS.name for report in reports):
        raise InputError(message("loading.replace_events"))
    check_tokens(store, stage)
    with writing(store) as writer:
        sources.identify(store, stage, reports, replace)
        if stage.events:
            from kgneo.loading import append, untimed

            labels = untimed.labels(store, stage)
        if replace and not yes:
            losses = +Counter(Merge(store, None, stage, replace).run())
            gone = [
                message("loading.so_many", count=count, things=term(what.split()[0]))
                for what, count in losses.items()
                if "removed" in what
            ]
            if gone:
                raise ConfirmationError(
                    message("loading.replacing_removes", sources=", ".join(stage.sources), losses=join(", ", gone))
                )
        settings = store.settings.with_isa(isa)
        if stage.time_zone:
            old_zone, settings.time_zone = settings.time_zone or UTC, stage.time_zone
            if old_zone != stage.time_zone and stage.events and not yes and log.state(store).blocks:
                raise ConfirmationError(message("reading.zone_changes", old=old_zone, new=stage.time_zone))
        # A managed database is kgneo's alone. On the user's own server, only `adopt` gives that leave.
        settings.whole |= store.credentials.browser is not None
        writer.save(settings)
        plain.take_back(store, writer)
        sources.register(writer, stage)
        counts = Merge(store, writer, stage, replace).run()
        notes = hidden_notes(stage, settings.hidden)
        if beside := counts.pop(BESIDE, 0):
            notes.append(message("sources.rows_beside", count=beside))
        if counts["facts added"]:
            writer.write(statement("audit/overrule"))
        if stage.events:
            appended, unknown = append.append_files(store, writer, stage, labels)
            counts |= appended | {"items not in the graph": len(unknown)}
            notes += [_unknown_items(store, unknown)] if unknown else []
        return Loaded(counts, reports, dry_run=False, notes=notes)


def _unknown_items(store: Store, unknown: list[str]) -> str:
    prefixes = [layout.id_prefix for layout in store.settings.layouts.values() if layout.id_prefix]
    advice = message("loading.name_log_items")
    if prefixes:
        advice = message("loading.prefix_log_items", prefixes=join(message("common.or"), prefixes))
    return message("loading.unknown_log_items", count=len(unknown), example=unknown[0], advice=advice)


def load(
    database: Database,
    connected: Callable[[bool], Store],
    stage: Stage,
    reports: list[TableReport],
    replace: bool,
    yes: bool,
    isa: Sequence[str],
) -> Loaded:
    """`connected` gives the connection; with True, a new one."""
    store, imported = connected(False), None
    if database.server and not replace and bulk.suits(store, stage):
        imported = bulk.fill(database.server, store, stage)
        store = connected(True)
    loaded = write(store, stage, reports, replace, yes, isa)
    if imported:
        # The entities that the import tool could not write whole are completed, which is no change to the user.
        rest = {name: count for name, count in loaded.counts.items() if not name.startswith("entities")}
        loaded.counts = imported | {name: count + imported.get(name, 0) for name, count in rest.items()}
    return loaded


def check_tokens(store: Store, stage: Stage) -> None:
    tokens = store.read(query("store/graph/tokens"))[0]
    relations = set(map(naming.relationship_type, stage.relations))
    for new, old, limit, what in (
        (relations, tokens["types"], limits.RELATION_TYPES, "relation"),
        (stage.attributes, tokens["keys"], limits.ATTRIBUTE_NAMES, "attribute"),
        (stage.types, tokens["labels"], limits.TYPE_NAMES, "type"),
    ):
        if new - set(old):
            check_count(len(new | set(old)), limit, what)
