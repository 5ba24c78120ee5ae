"""Numbers, dates and truth values from text. What one value leaves open, the rest of its column settles."""

import datetime
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.options import ReadOptions
from kgneo.language.messages import message

_POINT = re.compile(r"-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?: \d{3})+)(?:\.\d+)?", re.ASCII)
_EXPONENT = re.compile(r"-?\d(?:\.\d+[eE][+-]?|[eE][+-])\d{1,3}", re.ASCII)
_SWAP = str.maketrans(",.", ".,")
_CLOCK = r"(?:[T :] ?(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})日?" + _CLOCK, re.ASCII)
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})" + _CLOCK, re.ASCII)
# Where the year has two digits too, only the user can say which part is which.
SHORT_DATE = re.compile(r"(\d{1,2})[-/](\d{1,2})[-/](\d\d)" + _CLOCK, re.ASCII)
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_DAY_MONTH = re.compile(
    _WEEKDAY + r"(\d{1,2})(?:st|nd|rd|th)?[ /-]([A-Za-z]{3,9})\.?,?[ /-](\d{4}|\d\d)" + _CLOCK, re.ASCII
)
_MONTH_DAY = re.compile(_WEEKDAY + r"([A-Za-z]{3,9})\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})" + _CLOCK, re.ASCII)
_MONTHS = "january february march april may june july august september october november december".split()
# A double holds this many decimal digits; a longer number stays text, so that none is lost.
_DIGITS = 17
_LONGEST = 40
# A year of two digits below this is in the 2000s, and any other in the 1900s.
_CENTURY_PIVOT = 40
# A column with more distinct decimals than this holds amounts, not versions.
_MOST_VERSIONS = 1_000
_VERSION_HEADING = re.compile(r"version|release|section|chapter|版本|章节", re.IGNORECASE)
_AMOUNT_HEADING = re.compile(r"price|cost|amount|total|fee|weight|rating|score|价|金额|费", re.IGNORECASE)
# Where a value stands. A function saves wording the place of every cell of a table.
Place = str | Callable[[], str]


def _example(value: str, place: Place) -> str:
    return message("common.at", place=place() if callable(place) else place, text=repr(value))


@dataclass
class Spelling:
    """How one column spells its values. `see` each of them, `settle`, then `parse` each."""

    options: ReadOptions = field(default_factory=ReadOptions)
    semicolons: bool = False
    heading: str = ""
    # The decimal marks that the table's other columns show.
    table_marks: set[str] = field(default_factory=set)
    _orders: set[str] = field(default_factory=set)
    _marks: set[str] = field(default_factory=set)
    _decimals: set[tuple[str, str]] = field(default_factory=set)
    _versions: bool | None = None
    _open_date: str = ""
    _open_number: str = ""
    _codes: bool = False

    def see(self, value: str, place: Place) -> None:
        if len(value) > _LONGEST or (not value[:1].lstrip("-").isdigit() and value[:1] != "-"):
            return
        value = unicodedata.normalize("NFKC", value)
        if value.isdigit():
            self._codes |= len(value) > 1 and value[0] == "0"
        elif date := _YEAR_LAST.fullmatch(value):
            first, second = int(date[1]), int(date[2])
            if max(first, second) > 12:
                self._orders.add("dmy" if first > 12 else "mdy")
            elif first != second:
                self._open_date = self._open_date or _example(value, place)
        elif re.fullmatch(r"-?[\d., ]+", value):
            point, comma = _POINT.fullmatch(value), _POINT.fullmatch(value.translate(_SWAP))
            if not (point and comma):
                self._marks.add("point" if point else "comma" if comma else "neither")
                self.table_marks |= self._marks - {"neither"} if self.semicolons else set()
            elif "," in value:
                self._open_number = self._open_number or _example(value, place)
            whole, mark, fraction = value.rpartition(".")
            if mark and len(self._decimals) <= _MOST_VERSIONS:
                self._decimals.add((whole, fraction))
                self._versions = None

    def settle(self) -> None:
        """Refuse a column whose dates or numbers can be read in two ways."""
        if self._open_date and not self.options.date_order and len(self._orders) != 1:
            raise InputError(message("reading.unclear_date", example=self._open_date))
        if self._open_number and self.semicolons and not self.options.decimal and not self._mark():
            raise InputError(message("reading.unclear_number", example=self._open_number))

    def parse(self, value: str) -> Any:
        """The typed value; or the text itself, where it is not a number, a date or true or false."""
        if len(value) > _LONGEST:
            return value
        plain = unicodedata.normalize("NFKC", value) if value[:1].isdecimal() or value[:1] == "-" else value
        if plain.lower() in ("true", "false"):
            return plain.lower() == "true"
        if not any(map(str.isdigit, plain[:1] + plain[-5:])) and plain[:1] != "-":
            return value
        # Raised powers and fractions fold to plain digits too, but `10²` is not 102.
        if any(not c.isdecimal() and c.isnumeric() for c in value):
            return value
        typed: Any = self._number(plain)
        if typed is None:
            typed = self._date(plain)
        return value if typed is None else typed

    def _mark(self) -> str:
        """The decimal mark that the column shows, or else the table; nothing where neither shows one."""
        if self._marks:
            return "comma" if self._marks == {"comma"} else "point"
        return next(iter(self.table_marks)) if len(self.table_marks) == 1 else ""

    def _holds_versions(self) -> bool:
        """Whether 1.10 follows 1.9 here: by the heading, since each such value has the one before it, or beside 1.1."""
        if self._versions is None:
            late = [(whole, part) for whole, part in self._decimals if len(part) > 1 and part.isdecimal()]
            counted = all(part[0] != "0" and (whole, str(int(part) - 1)) in self._decimals for whole, part in late)
            counted = counted and 0 < len(late) <= len(self._decimals) <= _MOST_VERSIONS
            counted = counted or any(part == "10" and (whole, "1") in self._decimals for whole, part in late)
            by_heading = bool(_VERSION_HEADING.search(self.heading))
            self._versions = by_heading or (counted and not _AMOUNT_HEADING.search(self.heading))
        return self._versions

    def _number(self, value: str) -> int | float | None:
        if (self.options.decimal or self._mark()) == "comma":
            value = value.translate(_SWAP)
        if not _EXPONENT.fullmatch(value):
            # Beside 007, 7 is a code too.
            if not _POINT.fullmatch(value) or (self._codes and value.isdigit()):
                return None
            value = value.replace(",", "").replace(" ", "")
            whole, _, fraction = value.partition(".")
            if not fraction.strip("0"):
                return int(whole) if abs(int(whole)) < 2**63 else None
            if len(value.lstrip("-0.")) > _DIGITS + 1 or (fraction[-1] == "0" and self._holds_versions()):
                return None
        number = float(value)
        return None if abs(number) > 1e308 else int(number) if number.is_integer() and abs(number) < 1e16 else number

    def _date(self, value: str) -> datetime.date | None:
        if match := _YEAR_FIRST.fullmatch(value):
            year, month, day = match[1], match[2], match[3]
        elif match := _YEAR_LAST.fullmatch(value) or (SHORT_DATE.fullmatch(value) if self.options.date_order else None):
            order = self.options.date_order or ("dmy" if int(match[1]) > 12 else min(self._orders or {"dmy"}))
            day, month = (match[1], match[2]) if order == "dmy" else (match[2], match[1])
            year = match[3]
        elif match := _DAY_MONTH.fullmatch(value):
            day, month, year = match[1], _month(match[2]), match[3]
        elif match := _MONTH_DAY.fullmatch(value):
            day, month, year = match[2], _month(match[1]), match[3]
        else:
            return None
        if len(year) == 2:
            year = ("20" if int(year) < _CENTURY_PIVOT else "19") + year
        try:
            date = datetime.date(int(year), int(month), int(day))
            if not match[4]:
                return date
            hour, _, rest = match[4].lower().partition(":")
            hours = int(hour) % 12 + 12 * rest.endswith("pm") if rest.endswith("m") else int(hour)
            clock = f"{hours:02}:{rest.rstrip('apm ')}"
            moment = datetime.datetime.fromisoformat(f"{date}T{clock}{re.sub('UTC|GMT', 'Z', match[5] or '')}")
        except ValueError:
            return None
        return date if not moment.tzinfo and moment.time() == datetime.time() else moment


def _month(name: str) -> str:
    return next((str(at) for at, month in enumerate(_MONTHS, 1) if month.startswith(name.lower())), "0")
