"""Check a table of events, and keep its rows in a temporary file."""

import csv
import datetime
import math
import re
import time as clock
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.actions import NO_ITEM, WEIGHTS, action_of
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.readers import note_unused
from kgneo.ingest.stage import Stage
from kgneo.ingest.tables import BadRowError, Table, checked
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key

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
_RATINGS, _QUANTITIES = ("rating", "stars", "score", "评分"), ("quantity", "数量")
# How databases export a missing cell. In other spellings these are names.
_NULLS = ("\\N", "NULL")
_EMPTY = frozenset(["", "null", "none", "nan", "na", "n/a", "nat", "-", "\\n"])
_UNIX = re.compile(r"\d+(?:[.,]\d*)?", re.ASCII)
_ROUNDED = re.compile(r"\d[.,]\d*e\+?\d+", re.IGNORECASE)
_COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d(?:[0-5]\d){0,2})?", re.ASCII)
YEAR_2200 = 7_258_118_400_000
# A spreadsheet numbers days: these are the starts of 1970, 2000 and 2050.
_DAY_1970, _DAY_2000, _DAY_2050 = 25_569, 36_526, 54_789
_SMALL = 1e8


class Times:
    """Reads one column of times. A date such as 03/04/2024 is read both ways until the column settles it."""

    def __init__(self, options: ReadOptions) -> None:
        self._seen = Spelling(options)
        self._ways = [Spelling(replace(options, date_order=order)) for order in ("dmy", "mdy")]
        # The first place that can only be read in each way.
        self._only: dict[int, str] = {}
        self._two_ways = False
        # For the column's small numbers, whether they could be a spreadsheet's days.
        self._small: set[bool] = set()

    @property
    def unit(self) -> str:
        """What the column's small numbers count, if it has any."""
        return "" if not self._small else "spreadsheet days" if all(self._small) else "seconds since 1970"

    def read(self, text: str, table: Table | None = None) -> tuple[int, int]:
        """Milliseconds since 1970; and the same with the month first, or as a spreadsheet's day. No zone means UTC."""
        # Ten digits are also Unix seconds, unless those lie in the future.
        compact = _COMPACT.fullmatch(text) and (len(text) != 10 or int(text) > clock.time())
        if _UNIX.fullmatch(text) and not compact:
            number = float(text.replace(",", "."))
            instant = round(number * next((scale for top, scale in _SCALES if number < top), 1))
            if 0 < number < _SMALL:
                self._small.add(is_day := _DAY_2000 <= number < _DAY_2050)
                return instant, round((number - _DAY_1970) * 86_400) * 1000 if is_day else instant
        else:
            try:
                iso = f"{text[:8]}T{text[8:]:0<6}" if compact else text
                instant = _instant(datetime.datetime.fromisoformat(iso))
            except ValueError:
                return self._spelled(text, table.place() if table else "the time")
        if instant > YEAR_2200:
            raise BadRowError(f"the time {text[:40]!r} is after the year 2200.")
        return instant, instant

    def _spelled(self, text: str, place: str) -> tuple[int, int]:
        self._seen.see(text, place)
        found = {at: day for at, way in enumerate(self._ways) if isinstance(day := way.parse(text), datetime.date)}
        if not found:
            cause = "was rounded by a spreadsheet" if _ROUNDED.fullmatch(text) else "cannot be read"
            raise BadRowError(
                f"the time {text[:40]!r} {cause}. Write Unix seconds or milliseconds, or a date with a four-digit "
                "year, such as 2024-04-03 09:30."
            )
        self._two_ways |= len(set(found.values())) > 1
        if len(found) == 1:
            self._only.setdefault(min(found), f"{place}: {text!r}")
        return _instant(found[min(found)]), _instant(found[max(found)])

    def second_way(self) -> bool:
        """Settle the column, or refuse it."""
        self._seen.settle()
        order = self._seen.options.date_order
        month_first, days = order == "mdy" if order else 1 in self._only, self._small == {True}
        if self._two_ways and True in self._small and month_first != days:
            raise InputError("The times mix dates with a spreadsheet's day numbers. Give the column one date format.")
        return month_first if self._two_ways else days


# Unix times in seconds, milliseconds, microseconds and nanoseconds, told apart by their size.
_SCALES = ((1e11, 1e3), (1e14, 1), (1e17, 1e-3), (1e20, 1e-6))


def _instant(moment: datetime.date) -> int:
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    return round((moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)).timestamp() * 1000)


def instant(given: Any, option: str) -> int:
    """The time in an option: text as in a log, a year, a number, a date or a date-time."""
    if isinstance(given, datetime.date):
        return _instant(given)
    times, text = Times(ReadOptions()), str(given).strip()
    try:
        return times.read(text + "-01-01" * bool(re.fullmatch(r"(?:19|20)\d\d", text)))[times.second_way()]
    except BadRowError as fault:
        raise InputError(f"{option}: {fault}") from None
    except InputError:
        raise InputError(f"{option} {given!r} may have the day or the month first. Write it as YYYY-MM-DD.") from None


def spelled_time(milliseconds: float, precision: str = "seconds") -> str:
    return datetime.datetime.fromtimestamp(milliseconds / 1000, datetime.UTC).isoformat(timespec=precision)


def number_of(cell: Any, what: str, spelling: Spelling) -> float | None:
    try:
        value = float(cell)
    except (TypeError, ValueError):
        if str(cell).lower() in _EMPTY:
            return None
        spelling.see(str(cell), what)
        value = spelling.parse(str(cell))
    if not isinstance(value, int | float) or math.isinf(value):
        raise BadRowError(f"the {what} {str(cell)[:40]!r} is not a number.")
    return None if math.isnan(value) else float(value)


def _bare_action(table: Table, values: Counter[int]) -> str:
    """What a value with no action is. Under a heading that does not say, ratings stay within 10 and lean high."""
    if not values:
        return ""
    heading = key(table.header.names[table.header.roles["value"]])
    if heading in _RATINGS + _QUANTITIES:
        return "rate" if heading in _RATINGS else "purchase"
    rated = values[11] < 0.1 * values.total() and sum(values[one] for one in range(3, 11)) >= 0.3 * values.total()
    table.notes.append(
        f"with no action, the values are read as {'ratings' if rated else 'quantities of clicks'}; to choose, name "
        "the column rating or quantity, or add a column action"
    )
    return "rate" if rated else "click"


def read_events(stage: Stage, table: Table, source: int) -> None:
    """Each row of the file has `COLUMNS` up to the source, and then its time read the second way.

    A row with a value and no action is given none until the whole column is known.
    """
    roles, times = table.header.roles, Times(table.options)
    places = [roles.get(name, -1) for name in list(COLUMNS)[:-2]]
    values, dwells, name = Spelling(table.options), Spelling(table.options), stage.sources[source]
    actions: set[str] = set()
    bare: Counter[int] = Counter()
    last: list[Any] = ["", (None, None)]

    def take(cells: list[Any]) -> None:
        own = ("" if at < 0 or cells[at] in _NULLS else cells[at] for at in places)
        user, item, action, time, value, query, dwell, session, event_id, target = own
        session, event_id = ("" if one and str(one).lower() in _EMPTY else one for one in (session, event_id))
        for what, one in (("action", action), ("time", time), ("query", query), ("session", session)):
            if one:
                checked(one, what)
        value = number_of(value, "value", values) if value else None
        dwell = number_of(dwell, "dwell", dwells) if dwell else None
        unsaid = bool(item and not action)
        action = action_of(action, bool(item or not (action or query or target)))
        if action == "rate" and value is None:
            raise BadRowError("the action is a rating, and it has no value.")
        if time != last[0]:
            last[:] = time, (None, None) if time.lower() in _EMPTY else times.read(time, table)
        user = checked(user, "user") if user or action != "edit" else ""
        event_id, target = event_id and checked(event_id, "event_id"), target and checked(target, "target_user")
        if item or not (query or target or action in NO_ITEM or action not in WEIGHTS):
            checked(item, "item")
        if unsaid and value is not None:
            bare[min(max(round(value), 0), 11)] += 1
            action = ""
        actions.add(action)
        rows.writerow(
            (user, item, action, last[1][0], value, query, dwell, session, event_id, target, name, last[1][1])
        )

    path = Path(stage.folder, f"events-{len(stage.events)}.csv")
    try:
        with path.open("w", encoding="utf-8", newline="") as stream:
            rows = csv.writer(stream)
            table.each(take)
    except OSError as error:
        raise InputError(f"Cannot hold the checked rows: {error}. Set TMPDIR to a disk with room.") from error
    if table.count:
        stage.events.append((path, times.second_way(), _bare_action(table, bare)))
    if times.unit:
        table.notes.append(f"the times are small numbers, and are read as {times.unit}")
    if unknown := sorted(actions - WEIGHTS.keys() - {""}):
        table.notes.append(
            f"the actions {', '.join(unknown[:8])} are kept, but show no interest until they have a weight, as in "
            f"`kgneo build --weight {unknown[0]}=1`"
        )
    note_unused(table)
