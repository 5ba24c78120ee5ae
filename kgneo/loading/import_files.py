"""A stage as the CSV files of Neo4j's import tool."""

import datetime
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from kgneo.ingest.stage import Stage
from kgneo.language import names
from kgneo.store import naming

SEPARATOR = "\x1f"
OPTIONS = ("--id-type=actual", "--legacy-style-quoting=false", "--array-delimiter=U+001F")
_UNFIT = re.compile("[\n\r\x1f]")
_PLAIN_KEY = re.compile(r"\w[\w@ -]*(?<! )")
_TYPES = {str: "string", int: "long", float: "double", datetime.date: "date"}
LONGEST = 100_000
USUAL_BUFFER = 4 * 2**20
# Rows are written before all properties are known, so each has this many cells for them.
COLUMNS = 40
_OURS = {"kg_id": "string", "kg_names": "string[]", "kg_words": "string", "kg_claims": "byte[]", "kg_sources": "long[]"}


def fits(text: str) -> bool:
    """The tool reads line by line, and splits lists at SEPARATOR."""
    return len(text) < LONGEST and not _UNFIT.search(text)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _cell(value: Any) -> tuple[str, str] | None:
    """A value's type and spelling; or None if the tool may not read it back the same."""
    if type(value) is bytes:
        return "byte[]", SEPARATOR.join(map(str, array("b", value)))
    listed = type(value) is list
    kinds, texts = set(map(type, value if listed else [value])), list(map(str, value if listed else [value]))
    if len(kinds) != 1 or (kind := _TYPES.get(kinds.pop())) is None or not fits("".join(texts)):
        return None
    return (f"{kind}[]" if listed else kind, _quoted(SEPARATOR.join(texts))) if not listed or all(texts) else None


def write_nodes(folder: Path, stage: Stage, created: Iterable[list[Any]]) -> list[str]:
    """Entities, from their labels and properties in the stage's order, and the name index.

    A column has one type, so a value of another is left out. An entity that lost nothing is marked as written.
    """
    columns = {key: (at, kind) for at, (key, kind) in enumerate(_OURS.items())}
    bearers: dict[str, list[str]] = defaultdict(list)
    with (folder / "entities.csv").open("w", encoding="utf-8", newline="") as stream:
        for number, (labels, properties) in enumerate(created):
            kept, cells = list(filter(fits, labels)), {}
            for key, value in properties.items():
                if cell := _cell(value):
                    if key not in columns and len(columns) < COLUMNS and _PLAIN_KEY.fullmatch(key):
                        columns[key] = len(columns), cell[0]
                    if key in columns and columns[key][1] == cell[0]:
                        cells[columns[key][0]] = cell[1]
            row = ",".join([cells.get(at, "") for at in range(COLUMNS)])
            stream.write(f"{number},{_quoted(SEPARATOR.join(['KgEntity', *kept]))},{row}\n")
            stage.written.append(len(kept) == len(labels) and len(cells) == len(properties))
            for key in names.index_keys(properties["kg_names"]):
                bearers[key].append(properties["kg_id"])
    named = [f"{key}:{kind}" for key, (_, kind) in columns.items()]
    header = ",".join([":ID", ":LABEL", *named, *[":IGNORE"] * (COLUMNS - len(named))])
    (folder / "header.csv").write_text(header + "\n", "utf-8")
    with (folder / "names.csv").open("w", encoding="utf-8", newline="") as stream:
        stream.write(":ID,kg_key,kg_ids:string[]\n")
        for number, (key, ids) in enumerate(bearers.items(), len(stage.entities)):
            stream.write(f"{number},{_quoted(key)},{_quoted(SEPARATOR.join(ids))}\n")
    return [f"--nodes={folder.name}/header.csv,{folder.name}/entities.csv", f"--nodes=KgName={folder.name}/names.csv"]


def buffer_option(folder: Path) -> str:
    """The tool's buffer must hold the longest line, such as that of a name which very many entities share."""
    longest = 0
    for name in ("entities.csv", "names.csv"):
        with (folder / name).open("rb") as lines:
            longest = max(longest, max(map(len, lines), default=0))
    return f"--read-buffer-size={max(USUAL_BUFFER, 2 * longest)}"


def write_facts(folder: Path, stage: Stage) -> tuple[str, int]:
    """The facts that have no properties. The sources of an empty graph are numbered from 1, in their order."""
    count, types = 0, [_quoted(naming.relationship_type(relation)) for relation in stage.relations]
    with (folder / "facts.csv").open("w", encoding="utf-8", newline="") as stream:
        stream.write(":START_ID,:TYPE,:END_ID,kg_sources:long[]\n")
        for (head, relation, tail), repeats in groupby(stage.facts(), itemgetter(0, 1, 2)):
            rows = list(repeats)
            sources = {row[3] + 1 for row in rows} - {row[3] + 1 for row in rows if row[4]}
            if sources:
                stream.write(f"{head},{types[relation]},{tail},{SEPARATOR.join(map(str, sorted(sources)))}\n")
                count += 1
    return f"--relationships={folder.name}/facts.csv", count
