"""Check a table of events, and keep its rows in a temporary file."""

import csv
import math
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.actions import NEUTRAL, NO_ITEM, WEIGHTS, action_of
from kgneo.ingest.cells import NULLS, BadRowError, checked, checked_id
from kgneo.ingest.columns import EXPORTED_REMOVED, EXPORTED_SOURCE
from kgneo.ingest.ends import bearers
from kgneo.ingest.event_columns import find_layout, look_like_ratings, rating_bin
from kgneo.ingest.readers import note_unused
from kgneo.ingest.stage import EventFile, Stage
from kgneo.ingest.tables import Table
from kgneo.ingest.times import Times
from kgneo.ingest.values import Spelling
from kgneo.ingest.zones import UTC
from kgneo.language.messages import message

# The columns of a stored event, with their types in DuckDB and Parquet. A time is in milliseconds since 1970.
COLUMNS = {
    "user": "VARCHAR",
    "item": "VARCHAR",
    "action": "VARCHAR",
    "time": "BIGINT",
    "value": "DOUBLE",
    "query": "VARCHAR",
    "dwell": "DOUBLE",
    "session": "VARCHAR",
    "event_id": "VARCHAR",
    "target_user": "VARCHAR",
    "source": "VARCHAR",
    "step": "BIGINT",
}
_TWO_WAYS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_EMPTY = frozenset(["", "null", "none", "nan", "na", "n/a", "nat", "-", "\\n"])


def number_of(cell: Any, what: str, spelling: Spelling) -> float | None:
    try:
        value = float(cell)
    except OverflowError:
        value = math.inf
    except (TypeError, ValueError):
        if str(cell).lower() in _EMPTY:
            return None
        spelling.see(str(cell), what)
        value = spelling.parse(str(cell))
    if not isinstance(value, int | float) or math.isinf(value):
        raise BadRowError(message("reading.not_a_number", what=what, cell=str(cell)[:40]))
    return None if math.isnan(value) else float(value)


class Numbers:
    """Reads one column of numbers. At the first that may be read two ways, as `1,500`, the whole column settles it."""

    def __init__(self, table: Table, role: str) -> None:
        self._table, self._role = table, role
        self._settled: Spelling | None = None

    def read(self, cell: Any) -> float | None:
        if not cell:
            return None
        if isinstance(cell, str) and _TWO_WAYS.fullmatch(cell):
            self._settled = self._settled or self._settle()
            return float(self._settled.parse(cell))
        return number_of(cell, self._role, Spelling(self._table.options))

    def _settle(self) -> Spelling:
        table = self._table
        for at in range(len(table.header.names)):
            other = table.spelling("")
            for value in table.first_values(at):
                other.see(value, table.origin)
        spelling = table.spelling("amount")
        for value in table.values(table.header.roles[self._role]):
            spelling.see(value, table.place)
        spelling.settle()
        return spelling


def _bare_action(table: Table, meaning: str, values: Counter[int]) -> str:
    """What a value with no action is, where the heading does not say."""
    if not values or meaning:
        return meaning
    rated = look_like_ratings(values)
    table.notes.append(message("reading.values_are_ratings" if rated else "reading.values_are_quantities"))
    return "rate" if rated else "click"


def read_events(stage: Stage, table: Table, source: int) -> None:
    """Each row of the file has `COLUMNS` up to the source, and then its time read the second way.

    A row with a value and no action is given none until the whole column is known. Only an export's rows have a source.
    """
    roles, times = table.header.roles, Times(table.options)
    layout = find_layout(table)
    places = [roles.get(name, -1) for name in list(COLUMNS)[:-2]]
    values, dwells = Numbers(table, "value"), Numbers(table, "dwell")
    source_at, removed_at = roles.get(EXPORTED_SOURCE), roles.get(EXPORTED_REMOVED)
    by_name = _items_by_name(stage, table)
    check = checked_id if table.may_be_rounded else checked
    actions: set[str] = set()
    bare: Counter[int] = Counter()
    last: list[Any] = ["", (None, None)]

    def take(cells: list[Any]) -> None:
        own = ("" if at < 0 or cells[at] in NULLS else cells[at] for at in places)
        user, item, action, time, value, query, dwell, session, event_id, target = own
        session, event_id = (
            "" if identifier and str(identifier).lower() in _EMPTY else identifier for identifier in (session, event_id)
        )
        for what, cell in (("action", action), ("time", time), ("query", query), ("session", session)):
            if cell:
                checked(cell, what)
        value, dwell = values.read(value), dwells.read(dwell)
        if item:
            action = layout.action(cells, action, value)
        unsaid = bool(item and not action)
        action = action_of(action, bool(item or not (action or query or target)))
        if action == "rate" and value is None:
            raise BadRowError(message("reading.rating_without_value"))
        if layout.clock is not None and time:
            time = f"{time} {cells[layout.clock]}".strip()
        if time != last[0]:
            last[:] = time, (None, None) if time.lower() in _EMPTY else times.read(time, table)
        user = check(user, "user") if user or action != "edit" else ""
        event_id, target = event_id and check(event_id, "event_id"), target and check(target, "target_user")
        if item or not (query or target or action in NO_ITEM or action not in WEIGHTS):
            item = table.id_in(roles["item"], item, "item")
            item = by_name.get(item, item)
        if unsaid and value is not None:
            bare[rating_bin(value)] += 1
            action = ""
        actions.add(action)
        name = "" if source_at is None else cells[source_at] and checked(cells[source_at], EXPORTED_SOURCE)
        if removed_at is not None and str(cells[removed_at]).lower() == "true":
            stage.removed_items.add(item)
        rows.writerow(
            (user, item, action, last[1][0], value, query, dwell, session, event_id, target, name, last[1][1])
        )

    path = Path(stage.folder, f"events-{len(stage.events)}.csv")
    try:
        with path.open("w", encoding="utf-8", newline="") as stream:
            rows = csv.writer(stream)
            table.each(take)
    except OSError as error:
        raise InputError(message("reading.no_room", cause=error)) from error
    if table.count:
        bare_action = _bare_action(table, layout.value_means, bare)
        stage.events.append(EventFile(path, times.second_way(), bare_action, source, source_at is not None))
    if times.unit:
        table.notes.append(message("reading.small_times", unit=times.unit))
    if times.zoneless and not table.options.time_zone:
        table.notes.append(message("reading.zone_assumed", zone=UTC))
    if unknown := sorted(actions - WEIGHTS.keys() - {"", *NEUTRAL}):
        table.notes.append(message("reading.unweighted_actions", actions=", ".join(unknown[:8]), example=unknown[0]))
    note_unused(table)


def _items_by_name(stage: Stage, table: Table) -> Mapping[str, str]:
    """Ids by name, if most of the log's first items are the names of this load's entities and not their ids."""
    at = table.header.roles["item"]
    items = set(table.first_values(at))
    strangers = [item for item in items if item not in stage.entities and not item.isdecimal()]
    if table.prefixes.get(at) or 2 * len(strangers) <= len(items):
        return {}
    ids = {name: named[0] for name, named in bearers(stage).items() if len(named) == 1 and name not in stage.entities}
    if 2 * sum(item in ids for item in strangers) <= len(items):
        return {}
    table.notes.append(message("reading.items_by_name"))
    return ids
