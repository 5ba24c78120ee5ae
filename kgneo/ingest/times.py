"""The times of a log, as milliseconds since 1970."""

import datetime
import re
import time as clock
from dataclasses import replace
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.cells import BadRowError
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import Table
from kgneo.ingest.values import SHORT_DATE, Place, Spelling
from kgneo.ingest.zones import time_zone
from kgneo.language.messages import message

_UNIX = re.compile(r"\d+(?:[.,]\d*)?", re.ASCII)
_ROUNDED = re.compile(r"\d[.,]\d*e\+?\d+", re.IGNORECASE)
_COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d(?:[0-5]\d){0,2})?", re.ASCII)
_EPOCH = datetime.datetime(1970, 1, 1)
YEAR_2200 = 7_258_118_400_000
# A spreadsheet numbers days: these are the starts of 1970, 2000 and 2050.
_DAY_1970, _DAY_2000, _DAY_2050 = 25_569, 36_526, 54_789
_SMALL = 1e8
_YEAR_1995, _A_YEAR = 788_918_400_000, 365 * 86_400_000


class Times:
    """Reads one column of times. A date such as 03/04/2024 is read both ways until the column settles it."""

    def __init__(self, options: ReadOptions) -> None:
        self._zone = time_zone(options.time_zone)
        self.zoneless = False
        self._seen = Spelling(options)
        self._ways = [Spelling(replace(options, date_order=order)) for order in ("dmy", "mdy")]
        # The first place that can only be read in each way.
        self._only: set[int] = set()
        self._two_ways = False
        # For the column's small numbers, whether they could be a spreadsheet's days.
        self._small: set[bool] = set()

    @property
    def unit(self) -> str:
        """What the column's small numbers count, if it has any."""
        if not self._small:
            return ""
        return message("reading.spreadsheet_days" if all(self._small) else "reading.unix_seconds")

    def read(self, text: str, table: Table | None = None) -> tuple[int, int]:
        """Milliseconds since 1970; and the same with the month first, or as a spreadsheet's day."""
        # Ten digits are also Unix seconds, unless those lie in the future.
        compact = _COMPACT.fullmatch(text) and (len(text) != 10 or int(text) > clock.time())
        if _UNIX.fullmatch(text) and not compact:
            number = float(text.replace(",", "."))
            instant = round(number * next((scale for top, scale in _SCALES if number < top), 1))
            if 0 < number < _SMALL:
                self._small.add(is_day := _DAY_2000 <= number < _DAY_2050)
                if not is_day:
                    return instant, instant
                local = _EPOCH + datetime.timedelta(seconds=round((number - _DAY_1970) * 86_400))
                return instant, self._instant(local)
        else:
            try:
                iso = f"{text[:8]}T{text[8:]:0<6}" if compact else text
                instant = self._instant(datetime.datetime.fromisoformat(iso))
            except ValueError:
                return self._spelled(text, table.place if table else message("reading.the_time"))
        if instant > YEAR_2200:
            raise BadRowError(message("reading.late_time", text=text[:40]))
        return instant, instant

    def _spelled(self, text: str, place: Place) -> tuple[int, int]:
        self._seen.see(text, place)
        days = {at: day for at, way in enumerate(self._ways) if isinstance(day := way.parse(text), datetime.date)}
        # With a year of two digits, the column cannot show the order.
        if not days or (not self._seen.options.date_order and SHORT_DATE.fullmatch(text)):
            cause = message("reading.time_rounded") if _ROUNDED.fullmatch(text) else message("reading.time_unreadable")
            raise BadRowError(message("reading.bad_time", text=text[:40], cause=cause))
        self._two_ways |= len(set(days.values())) > 1
        if len(days) == 1:
            self._only.add(min(days))
        return self._instant(days[min(days)]), self._instant(days[max(days)])

    def _instant(self, moment: datetime.date) -> int:
        self.zoneless |= getattr(moment, "tzinfo", None) is None
        return _instant(moment, self._zone)

    def second_way(self) -> bool:
        """Settle the column, or refuse it."""
        self._seen.settle()
        order = self._seen.options.date_order
        month_first, days = order == "mdy" if order else 1 in self._only, self._small == {True}
        if self._two_ways and True in self._small and month_first != days:
            raise InputError(message("reading.mixed_times"))
        return month_first if self._two_ways else days


# Unix times in seconds, milliseconds, microseconds and nanoseconds, told apart by their size.
_SCALES = ((1e11, 1e3), (1e14, 1), (1e17, 1e-3), (1e20, 1e-6))


def _instant(moment: datetime.date, zone: datetime.tzinfo) -> int:
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    return round((moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp() * 1000)


def instant(given: Any, option: str, zone: str | None = None) -> int:
    """The time in an option: text as in a log, a year, a number, a date or a date-time. `zone` is the site's."""
    if isinstance(given, datetime.date):
        return _instant(given, time_zone(zone))
    times, text = Times(ReadOptions(time_zone=zone)), str(given).strip()
    if re.fullmatch(r"(?:19|20)\d\d", text):
        text += "-01-01"
    try:
        return times.read(text)[times.second_way()]
    except BadRowError as fault:
        raise InputError(message("common.at", place=option, text=fault)) from None
    except InputError:
        raise InputError(message("reading.unclear_date_option", option=option, given=given)) from None


def spelled_time(milliseconds: float, precision: str = "seconds") -> str:
    return datetime.datetime.fromtimestamp(milliseconds / 1000, datetime.UTC).isoformat(timespec=precision)


def is_time(text: str) -> bool:
    """Whether a value is a time between 1995 and next year, in any spelling but that of a small number."""
    times = Times(ReadOptions())
    try:
        return _YEAR_1995 <= times.read(text)[0] <= 1000 * clock.time() + _A_YEAR and not times.unit
    except BadRowError:
        return False
