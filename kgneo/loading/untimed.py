"""Tell repeated events from a second copy of a log, where events have neither time nor id.

Such events are compared only within their source. Where no `--source` is given, an input's path says which that is. If
its rows say otherwise, either guess could lose or double events, so the user is asked.
"""

from contextlib import closing
from itertools import count
from pathlib import Path
from typing import NamedTuple

from kgneo.errors import InputError
from kgneo.events.events import Events
from kgneo.ingest.stage import Stage
from kgneo.language.messages import message
from kgneo.loading.sources import is_namesake
from kgneo.store import log
from kgneo.store.connection import Store

# An input that holds every event of a source under another name is taken for a copy, unless there are fewer than this.
LEAST_COPIED = 10


class Overlap(NamedTuple):
    """How many untimed events a stored source has, how many an input has, and how many they share."""

    source: str
    stored: int
    given: int
    shared: int

    @property
    def is_version(self) -> bool:
        """Whether one looks like the other, grown or edited."""
        return 2 * self.shared > min(self.stored, self.given)

    @property
    def is_copy(self) -> bool:
        return self.shared == self.stored >= LEAST_COPIED


def labels(store: Store, stage: Stage) -> list[str]:
    """The source under which each file's events are to be stored."""
    names = [stage.sources[file.source] for file in stage.events]
    unnamed = [not stage.origins[file.source].named and not file.exported for file in stage.events]
    if not any(unnamed):
        return names
    blocks = [block for block in log.state(store).blocks if block.first is None]
    chosen: list[str] = []
    with closing(Events()) as events:
        events.pull(store, blocks)
        for file, name, is_unnamed in zip(stage.events, names, unnamed, strict=True):
            overlaps = []
            if is_unnamed and blocks:
                events.stage(file.path, name, file.second_way, file.bare_action)
                given, rows = events.untimed_overlap()
                overlaps = [Overlap(source, stored, given, shared) for source, stored, shared in rows]
            if not is_unnamed:
                chosen.append(name)
            elif path := stage.origins[file.source].path:
                # The inputs of one command are different sources: the user listed each.
                _check_file(
                    path, name, [other for other in overlaps if other.source == name or other.source not in names]
                )
                chosen.append(name)
            else:
                chosen.append(_table_label(name, overlaps, chosen))
    return chosen


def _check_file(path: Path, name: str, overlaps: list[Overlap]) -> None:
    for own in (overlap for overlap in overlaps if overlap.source == name and overlap.shared):
        if not own.is_version:
            raise _unclear(str(path), own)
        return
    for other in overlaps:
        if other.is_copy or (other.is_version and is_namesake(other.source, path)):
            raise _unclear(str(path), other)


def _table_label(name: str, overlaps: list[Overlap], chosen: list[str]) -> str:
    """Tables in memory share a label, except where that would make one's event pass for another's."""
    for other in overlaps:
        if other.is_copy or (other.is_version and other.source.partition(" #")[0] == name):
            raise _unclear(message("sources.table_in_memory"), other)
    if name not in chosen and not any(other.shared for other in overlaps if other.source == name):
        return name
    taken = {*chosen, *(other.source for other in overlaps)}
    return next(label for number in count(2) if (label := f"{name} #{number}") not in taken)


def _unclear(given: str, overlap: Overlap) -> InputError:
    return InputError(message("sources.unclear_events", input=given, source=overlap.source, count=overlap.shared))
