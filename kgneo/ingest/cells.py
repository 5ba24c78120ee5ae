"""One cell: its spelling as text, its values if it is a list, and the checks on it."""

import ast
import datetime
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from kgneo import limits
from kgneo.ingest.columns import filled
from kgneo.ingest.options import Row
from kgneo.language.messages import message

# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe stands before it.
FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]+$))")
# A list of texts, as JSON or Python writes it.
WRITTEN_LIST = re.compile(r"""\[(?:["'].*["'])?\]""", re.DOTALL)
_PYTHON_LIST_LENGTH = 100_000
# A spreadsheet shows a number of twelve digits or more like this, and saves what it shows.
_ROUNDED = re.compile(r"[1-9](?:[.,]\d{1,16})?[Ee]\+(?:1[1-9]|[23]\d)")
_SUFFIX = re.compile(r", ?(?:Jr|Sr|Inc|Ltd|LLC|Co|II|III|The)\b\.?", re.IGNORECASE)
# How databases export a missing cell. In other spellings these are names.
NULLS = ("\\N", "NULL")


class BadRowError(ValueError):
    """What is wrong with one row. The table adds the file and the line."""


def parts(cell: str, separator: str) -> list[str]:
    """The values of a list. The comma of `Sammy Davis, Jr.` parts nothing."""
    if separator != ",":
        return [part.strip() for part in cell.split(separator)]
    shielded = _SUFFIX.sub(lambda suffix: suffix[0].replace(",", "\0"), cell)
    return [part.replace("\0", ",").strip() for part in shielded.split(",")]


def plain_key(value: str) -> str:
    """pandas writes the whole numbers of a column that has empty cells as `2.0`."""
    return value[:-2] if value.endswith(".0") and value[:-2].isdecimal() else value


def whole(cell: Any) -> list[str]:
    """The values of a cell in which the list separator is plain text: one, unless the cell is a JSON list."""
    if isinstance(cell, str) and WRITTEN_LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            is_python = cell.startswith("['") and len(cell) <= _PYTHON_LIST_LENGTH
            cell = [text(member) for member in (ast.literal_eval(cell) if is_python else json.loads(cell))]
    return [member for member in (cell if isinstance(cell, list) else [cell]) if member]


def guarded(text: str) -> str:
    """A cell that a spreadsheet shows as text."""
    return "'" + text if FORMULA.match(text) else text


_nfc = partial(unicodedata.normalize, "NFC")


def cleaned(cell: str) -> str:
    return cell.strip() if cell.isascii() else _nfc(cell.strip().replace("\xa0", " "))


def unguarded(cell: str) -> str:
    return cleaned(cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell)


def as_text(rows: Iterator[Row]) -> Iterator[Row]:
    """Typed cells are spelled as text, so that every format goes through one parser of values."""
    for number, cells in rows:
        plain = (cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells)
        yield (number, [list(map(text, cell)) if isinstance(cell, list | tuple) else text(cell) for cell in plain])


def text(value: Any) -> str:
    """The one spelling of a typed value."""
    if isinstance(value, str):
        return cleaned(value.encode("utf-8", "backslashreplace").decode())
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.datetime) and not value.tzinfo and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Mapping | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def fit(cells: list[Any], width: int) -> list[Any]:
    if filled(cells[width:]):
        raise BadRowError(message("reading.too_many_cells", count=len(cells), width=width))
    return cells[:width] + [""] * (width - len(cells))


def checked(value: Any, what: str, limit: int = limits.ID_LENGTH) -> str:
    """A cell that must hold one value of limited length."""
    if isinstance(value, list):
        raise BadRowError(message("reading.cell_is_list", what=what))
    if not value:
        raise BadRowError(message("reading.cell_is_empty", what=what))
    if len(value) > limit:
        raise BadRowError(message("reading.cell_too_long", what=what, count=len(value), limit=limit))
    if "\0" in value:
        raise BadRowError(message("reading.cell_has_nul", what=what))
    return str(value)


def looks_rounded(value: str) -> bool:
    """Whether a value is written as a spreadsheet writes a long number whose last digits it has dropped."""
    return "+" in value and _ROUNDED.fullmatch(value) is not None


def checked_id(value: Any, what: str) -> str:
    """A cell that must hold one id, with all of its digits."""
    entity_id = checked(value, what)
    if looks_rounded(entity_id):
        raise BadRowError(message("reading.rounded_id", what=what, value=entity_id))
    return entity_id
