"""Which source an input belongs to.

A source is what the user names with `--source`. Without that, a file is a source of its own, known by its path and
named by as much of the path as sets it apart: `facts.csv`, then `b/facts.csv`. A table in memory has no path.
Where a wrong guess would delete or double something, the user is asked for `--source`.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Container, Iterable
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from kgneo.errors import InputError
from kgneo.ingest.stage import Origin, Stage
from kgneo.ingest.tables import is_path
from kgneo.language.messages import message
from kgneo.loading.merge import Merge, number_sources
from kgneo.queries import query
from kgneo.results import TableReport
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement


class Known(NamedTuple):
    """A stored source. One with no `path` was named by the user, or stored before sources had paths."""

    name: str
    path: str | None
    digest: str | None

    def is_at(self, path: Path) -> bool:
        return self.path == _spelled(path) or (not self.is_gone() and path.samefile(str(self.path)))

    def is_gone(self) -> bool:
        return self.path is None or not os.path.isfile(self.path)  # noqa: PTH113 (Path's raises where it may not look)


def add(stage: Stage, given: Any, kind: str, name: str | None) -> int:
    """The number of an input's source, named as in an empty graph. `identify` then places it among the stored ones."""
    # Links are not followed: `current/facts.csv` stays one source when `current` is pointed at a new folder.
    path = Path(os.path.abspath(Path(given).expanduser())) if is_path(given) else None  # noqa: PTH100
    if name:
        number = stage.source(name)
        # Giving a file's own name says that this file is that source, from now on.
        if path and is_namesake(name, path):
            stage.origins[number] = Origin(named=True, path=path)
        return number
    origin = Origin(named=False, path=path)
    if path and origin in stage.origins:
        return stage.origins.index(origin)
    number = stage.source(_free_name(path, stage.sources) if path else kind)
    stage.origins[number] = origin
    return number


def is_namesake(source_name: str, path: Path) -> bool:
    return source_name.rpartition("/")[2] == _spelled(path.name)


def identify(store: Store, stage: Stage, reports: list[TableReport], replace: bool) -> None:
    """Give the stage's sources the names that they have in the graph, or new ones."""
    known = [Known(*row) for row in store.read(query("loading/load/source_files"))]
    files = {number: origin.path for number, origin in enumerate(stage.origins) if origin.path and not origin.named}
    names = {number: name for number, name in enumerate(stage.sources) if number not in files}
    if replace:
        _refuse_unnamed_tables(stage, {source.name for source in known})

    def namesakes(path: Path) -> list[Known]:
        return [source for source in known if is_namesake(source.name, path) and source.name not in names.values()]

    # Files that are where they were go first, so that no other takes their source.
    for is_same in (Known.is_at, _has_moved_to):
        for number, path in files.items():
            if number not in names and (same := [source for source in namesakes(path) if is_same(source, path)]):
                names[number] = same[0].name
    presumed: dict[int, Known] = {}
    for number, path in files.items():
        if number in names:
            continue
        others = namesakes(path)
        if len(others) == 1 and (others[0].path is None or (replace and others[0].is_gone())):
            presumed[number] = others[0]
            names[number] = others[0].name
        elif others and replace:
            raise _unclear_replacement(path, others[0])
        else:
            names[number] = _free_name(path, {*names.values(), *(source.name for source in known)})
    renamed = {old: names[number] for number, old in enumerate(stage.sources)}
    for report in reports:
        report.source = renamed[report.source]
    stage.rename_sources(list(renamed.values()))
    if not replace:
        # Adding to a source does not show that this is its file.
        for number in presumed:
            stage.origins[number] = Origin(named=False, path=files[number], is_presumed=True)
    elif presumed and not _keeps_most(store, stage):
        number = next(iter(presumed))
        raise _unclear_replacement(files[number], presumed[number])


def register(writer: Writer, stage: Stage) -> None:
    """Store the new sources, and where each file is."""
    places = [
        [name, _spelled(origin.path), _digest(origin.path)]
        for name, origin in zip(stage.sources, stage.origins, strict=True)
        if origin.path and not origin.is_presumed
    ]
    _, creating = number_sources(writer.store, stage.sources)
    writer.write(*creating, statement("loading/load/locate_sources", rows=places))


def _has_moved_to(source: Known, path: Path) -> bool:
    return source.digest is not None and source.is_gone() and source.digest == _digest(path)


def _keeps_most(store: Store, stage: Stage) -> bool:
    """Whether a replacement looks like a newer version: of each kind of thing, it leaves more than it takes away."""
    with closing(Stage()) as nothing:
        for name in stage.sources:
            nothing.source(name)
        at_stake = Counter(Merge(store, None, nothing, replace=True).run())
    lost = Counter(Merge(store, None, stage, replace=True).run())
    lost["facts removed"] += lost["facts changed"]
    return all(2 * lost[what] < total for what, total in at_stake.items() if what.endswith(" removed"))


def _refuse_unnamed_tables(stage: Stage, stored_names: Container[str]) -> None:
    for name, origin in zip(stage.sources, stage.origins, strict=True):
        if not origin.named and not origin.path and name in stored_names:
            raise InputError(message("sources.replace_unnamed_table", source=name))


def _unclear_replacement(path: Path, other: Known) -> InputError:
    return InputError(message("sources.unclear_replacement", path=_spelled(path), source=other.name))


def _free_name(path: Path, taken: Container[str]) -> str:
    return next(name for name in _names(path) if name not in taken)


def _names(path: Path) -> Iterable[str]:
    """Longer and longer ends of a path; and then, as a source may have moved from there, numbered ones."""
    parts = [_spelled(part) for part in path.parts[1:]]
    for length in range(1, len(parts) + 1):
        yield "/".join(parts[-length:])
    for number in count(2):
        yield "/".join([str(number), *parts])


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def _spelled(path: Path | str) -> str:
    """A path as text that Neo4j can hold, whatever bytes its names have."""
    return str(path).encode("utf-8", "backslashreplace").decode()
