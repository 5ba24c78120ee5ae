"""Tell what each file of a folder holds: by its name, or else by its columns."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kgneo.errors import InputError
from kgneo.ingest.actions import WEIGHTS, action_of
from kgneo.ingest.columns import EDGES, EVENTS, KINDS, Kind
from kgneo.ingest.delimited import header_file
from kgneo.ingest.event_columns import value_means
from kgneo.ingest.headings import heading_key, id_stem
from kgneo.ingest.keys import file_type
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import JSON_SUFFIXES, PARQUET_SUFFIXES, WORKBOOK_SUFFIXES, Table, extension, open_table

TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES, *PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)
_OTHER_NAMES = {"nodes": "entities", "relationships": "triples", "edges": "triples"}
# With one of these, the folder is laid out for kgneo, and its other files are not for loading.
_GRAPH_KINDS = ("entities", "triples", "attributes")


@dataclass(frozen=True)
class Unchosen:
    """The path of a table that the user neither named nor laid out for kgneo."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)


def sort_folder(folder: Path, options: ReadOptions) -> dict[str, list[Path | Unchosen]]:
    """The folder's tables, by their kind."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~$")))
    headers = {header_file(path) for path in files}
    files = [path for path in files if path not in headers]
    first_words = {path: path.name.lower().split(".")[0] for path in files}
    is_ours = any(word in _GRAPH_KINDS for word in first_words.values())
    by_kind: dict[str, list[Path | Unchosen]] = defaultdict(list)
    for path, word in first_words.items():
        if word in [kind.name for kind in KINDS]:
            by_kind[word].append(path)
        elif extension(path) not in TABLE_SUFFIXES:
            continue
        elif word in _OTHER_NAMES and _OTHER_NAMES[word] not in first_words.values():
            by_kind[_OTHER_NAMES[word]].append(path)
        elif not is_ours:
            by_kind[_kind_by_columns(path, options)].append(Unchosen(path))
    return by_kind


def _headed(path: Path, kind: Kind, options: ReadOptions) -> Table | None:
    with suppress(InputError):
        table = open_table(path, kind, options)
        return table if table.written_header else None
    return None


def _kind_by_columns(path: Path, options: ReadOptions) -> str:
    """Facts have two ends; a log has a user and an item, and no name; any other table holds entities."""
    if edges := _headed(path, EDGES, options):
        ends = {heading_key(edges.header.names[at]) for at in edges.header.roles.values()}
        if ends.isdisjoint(("id", "value", "entity")) and not _has_name(edges):
            return "triples"
    if (log := _headed(path, EVENTS, options)) and not _has_name(log) and _is_log(log):
        return "events"
    return "entities"


def _is_log(table: Table) -> bool:
    """Orders have a customer and an employee, and users have a `url`: neither is a log."""
    roles, names = table.header.roles, table.header.names
    item = names[roles["item"]]
    has_ratings = any(value_means(heading_key(name)) == "rate" for name in names)
    actions = table.first_values(roles["action"]) if "action" in roles else []
    if has_ratings or any(action_of(word) in WEIGHTS for word in actions):
        return True
    if heading_key(item) not in EVENTS.columns["item"].split():
        return action_of(file_type(table) or table.stem) in ("view", "click", "like", "dislike")
    users = table.first_values(roles["user"])
    return bool(id_stem(item)) or (len(set(users)) < len(users) and "title" not in map(heading_key, names))


def _has_name(table: Table) -> bool:
    return any(heading_key(name) in ("name", "名称") for name in table.header.names)
