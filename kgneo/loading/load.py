"""`load`: check every input, then write what the graph lacks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kgneo import limits
from kgneo.errors import ConfirmationError, InputError
from kgneo.ingest import readers
from kgneo.ingest.columns import ENTITIES, EVENTS
from kgneo.ingest.events import read_events
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.stage import Stage, check_count
from kgneo.ingest.tables import Table, existing, extension, is_path, open_table
from kgneo.language.messages import message
from kgneo.loading import bulk
from kgneo.loading.facts import BESIDE
from kgneo.loading.merge import Merge
from kgneo.queries import query
from kgneo.results import Loaded, TableReport
from kgneo.server.database import Database
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.writer import statement, writing

Inputs = Mapping[str, Sequence[Any]]
READERS = [*readers.READERS, (EVENTS, read_events)]
KINDS = [kind.name for kind, _ in READERS]


def gather(folder: str | Path | None, given: Mapping[str, Any]) -> Inputs:
    """Each kind's tables as a list, with those files of a folder that are named after a kind."""
    inputs = {kind: _tables(one) for kind, one in given.items()}
    if folder is not None:
        path = Path(folder).expanduser()
        files = sorted(one for one in path.iterdir() if one.is_file()) if path.is_dir() else []
        found = {kind: [one for one in files if one.name.lower().split(".")[0] == kind] for kind in KINDS}
        if not any(found.values()):
            raise InputError(
                f"{folder} is not a folder with files named {', '.join(KINDS)}. To load one file, say what it "
                f"holds, as in --triples {folder}."
            )
        inputs |= {kind: found[kind] + inputs[kind] for kind in KINDS}
    return inputs


def _tables(given: Any) -> list[Any]:
    """A list of dicts is one table; any other list holds several."""
    if isinstance(given, list | tuple) and not (given and isinstance(given[0], Mapping)):
        return list(given)
    return [] if given is None else [given]


def check(
    stage: Stage, inputs: Inputs, options: ReadOptions, source: str | None = None, base: str | None = None
) -> list[TableReport]:
    """Read and check all inputs onto the stage."""
    if not any(inputs.values()):
        raise InputError(f"Nothing to read. Give at least one of --{', --'.join(inputs)}.")
    kinds = [kind for kind, _ in READERS if inputs.get(kind.name)]
    for ours in options.column:
        if not any(ours.partition("@")[0] in kind.columns for kind in kinds):
            known = ", ".join(dict.fromkeys(name for kind in kinds for name in kind.columns))
            raise InputError(f"--column {ours}=…: the name before = must be one of {known}.")
    reports = []
    entity_tables: list[Table] = []
    for kind, read in READERS:
        for given in inputs.get(kind.name, ()):
            table = open_table(given, kind, options)
            name = source or (Path(given).name if is_path(given) else kind.name)
            read(stage, table, stage.source(name))
            reports.append(_report(table, kind.name, name))
            entity_tables += [table] if kind is ENTITIES else []
    for given in inputs.get("rdf", ()):
        from kgneo.ingest.rdf import read_rdf

        path = existing(given)
        count, notes = read_rdf(stage, path, stage.source(source or path.name), base)
        form = f"RDF ({extension(path)})"
        reports.append(TableReport(str(path), "rdf", source or path.name, form, count, notes=notes))
    readers.check_relation_columns(entity_tables, list(options.relation_column))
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
    return Loaded({"entities read": len(stage.entities), "facts read": stage.fact_count}, reports, dry_run=True)


def write(
    store: Store,
    stage: Stage,
    reports: list[TableReport],
    replace: bool,
    yes: bool,
    isa: Sequence[str],
) -> Loaded:
    if replace and (empty := [report.input for report in reports if not report.rows]):
        raise InputError(f"{empty[0]} has no rows, so --replace would remove all that it gave. Check the export.")
    if replace and all(report.kind == EVENTS.name for report in reports):
        raise InputError(
            "Events are only ever appended, so --replace has nothing to do. `kgneo forget` removes events."
        )
    _check_tokens(store, stage)
    with writing(store) as writer:
        if replace and not yes:
            losses = +Counter(Merge(store, None, stage, replace).run())
            gone = [f"{count:,} {what.split()[0]}" for what, count in losses.items() if "removed" in what]
            if gone:
                raise ConfirmationError(f"Replacing {', '.join(stage.sources)} removes {', '.join(gone)}.")
        settings = store.settings.with_isa(isa)
        # A managed database is kgneo's alone. On the user's own server, only `adopt` gives that leave.
        settings.whole |= store.credentials.browser is not None
        writer.save(settings)
        counts = Merge(store, writer, stage, replace).run()
        notes: list[str] = []
        if beside := counts.pop(BESIDE, 0):
            notes.append(message("sources.rows_beside", count=beside))
        if counts["facts added"]:
            writer.write(statement("audit/overrule"))
        if stage.events:
            from kgneo.loading.append import append_files

            appended, unknown = append_files(store, writer, stage)
            counts |= appended | {"items not in the graph": len(unknown)}
            notes += [_unknown_items(store, unknown)] if unknown else []
        return Loaded(counts, reports, dry_run=False, notes=notes)


def _unknown_items(store: Store, unknown: list[str]) -> str:
    prefixes = [one.id_prefix for one in store.settings.layouts.values() if one.id_prefix]
    advice = "`load --entities` can name them."
    if prefixes:
        advice = f"the adopted nodes' ids start with {' or '.join(prefixes)}, and so must the log's to meet them."
    return (
        f"{len(unknown):,} items of the log, such as {unknown[0]!r}, were not in the graph. Each is now an entity "
        f"named by its id; {advice}"
    )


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


def _check_tokens(store: Store, stage: Stage) -> None:
    tokens = store.read(query("store/graph/tokens"))[0]
    relations = set(map(naming.relationship_type, stage.relations))
    for new, old, limit, what in (
        (relations, tokens["types"], limits.RELATION_TYPES, "relation"),
        (stage.attributes, tokens["keys"], limits.ATTRIBUTE_NAMES, "attribute"),
        (stage.types, tokens["labels"], limits.TYPE_NAMES, "type"),
    ):
        if new - set(old):
            check_count(len(new | set(old)), limit, what)
