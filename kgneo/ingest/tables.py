"""Open any source as a table: a header, and rows of text cells."""

import ast
import datetime
import json
import math
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest import structured
from kgneo.ingest.columns import Header, Kind, filled, find_header
from kgneo.ingest.delimited import ALL_QUOTED, Delimited, find_encoding, first_rows, header_file, row_size
from kgneo.ingest.headings import heading
from kgneo.ingest.options import ReadOptions, Row
from kgneo.ingest.values import Spelling
from kgneo.language.messages import message

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
ERRORS_SHOWN = 10
ROWS_SHOWN = 5
LIST_SEPARATOR = "|"
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe stands before it.
FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]+$))")
# A list of texts, as JSON or Python writes it.
_WRITTEN_LIST = re.compile(r"""\[(?:["'].*["'])?\]""", re.DOTALL)
_PYTHON_LIST_LENGTH = 100_000
# A spreadsheet shows a number of twelve digits or more like this, and saves what it shows.
_ROUNDED = re.compile(r"[1-9](?:[.,]\d{1,16})?[Ee]\+(?:1[1-9]|[23]\d)")
_SUFFIX = re.compile(r", ?(?:Jr|Sr|Inc|Ltd|LLC|Co|II|III|The)\b\.?", re.IGNORECASE)
# How databases export a missing cell. In other spellings these are names.
NULLS = ("\\N", "NULL")
_NOT_DATA = re.compile(r"```\w*|sep=.?")


class BadRowError(ValueError):
    """What is wrong with one row. The table adds the file and the line."""


@dataclass(eq=False)
class Table:
    """A table being read. `notes` say what was passed over, so that nothing is dropped silently."""

    origin: str
    form: str
    header: Header
    options: ReadOptions
    rows: Iterator[Row]
    # The cells of the first rows, and a way to read all rows once more.
    top: list[list[Any]]
    again: Callable[[], Iterator[Row]]
    # The file's name without its extensions.
    stem: str
    notes: list[str] = field(default_factory=list)
    # The header's cells as they stand in the file.
    written_header: list[Any] = field(default_factory=list)
    count: int = 0
    line: int = 0
    sample: list[list[Any]] = field(default_factory=list)
    relation_columns: dict[int, str] = field(default_factory=dict)
    # What stands before each id of a column, and what parts the values of a column of lists.
    prefixes: dict[int, str] = field(default_factory=dict)
    separators: dict[int, str] = field(default_factory=dict)
    # The columns whose ids are written `2.0` for `2`.
    float_keys: set[int] = field(default_factory=set)
    # For a column of typed values: its spelling, given the row.
    spellings: dict[int, Callable[[list[Any]], Spelling | None]] = field(default_factory=dict)
    _decimal_marks: set[str] = field(default_factory=set)

    def each(self, take: Callable[[list[Any]], None]) -> None:
        """Pass every row's cells to `take`, then report the rows for which it raised `BadRowError`."""
        names, width = self.written_header or self.header.names, len(self.header.names)
        faults: list[str] = []
        bad = repeats = 0
        for line, cells in self.rows:
            self.line = line
            try:
                if len(cells) != width:
                    cells = fit(cells, width)
                if cells[0] == names[0] and cells == names and width > 1:
                    repeats += 1
                else:
                    take(cells)
                    self.count += 1
                    if self.count <= ROWS_SHOWN:
                        self.sample.append(cells)
            except BadRowError as fault:
                bad += 1
                if bad <= ERRORS_SHOWN:
                    faults.append(f"{self.place()}: {fault}")
                elif not self.options.skip_bad_rows:
                    faults.append("… and more.")
                    break
        if repeats:
            self.notes.append(f"passed over {repeats} repeats of the header")
        if faults and not self.options.skip_bad_rows:
            advice = "Nothing was written. Mend the file, or pass --skip-bad-rows to leave such rows out."
            raise InputError("\n".join([*faults, advice]))
        if faults:
            self.notes += [f"left out {bad} bad rows", *faults]

    def uses(self) -> dict[str, str]:
        """What each column is read as."""
        uses = dict.fromkeys(self.spellings, "property") | dict.fromkeys(self.relation_columns, "relation")
        for role, at in self.header.roles.items():
            is_both = at == self.header.roles.get("id") == self.header.roles.get("name")
            uses[at] = "id and name" if is_both else role.partition("#")[0]
        return {name: uses.get(at, "not loaded") for at, name in enumerate(self.header.names)}

    def typed(self, cells: list[Any]) -> dict[str, Any]:
        """A row as it will be stored, for showing."""
        row = dict(zip(self.header.names, cells, strict=True))
        for at, find in self.spellings.items():
            if spelling := find(cells):
                values = [spelling.parse(one) for one in self.split(cells[at], at)]
                row[self.header.names[at]] = values[0] if len(values) == 1 else values or None
        return row

    @cached_property
    def may_be_rounded(self) -> bool:
        """Whether a spreadsheet may have saved the table. None writes JSON, or quotes every cell as `export` does."""
        return self.form != "JSON" and not self.form.endswith(ALL_QUOTED)

    def first_values(self, at: int) -> list[str]:
        """A column's values in the first rows, without the empty ones."""
        return [value for cells in self.top for value in _filled(cells[at])]

    def values(self, at: int, rows: int | None = None) -> Iterator[str]:
        """A column's values in all rows, or in so many, without the empty ones. The source is read again."""
        for _, cells in islice(self.again(), rows):
            if at < len(cells) and cells != self.written_header:
                yield from _filled(cells[at])

    def id_in(self, at: int, value: Any, what: str) -> str:
        """The id of the entity that a value of this column means."""
        entity_id = checked_id(value, what) if self.may_be_rounded else checked(value, what)
        entity_id, prefix = plain_key(entity_id) if at in self.float_keys else entity_id, self.prefixes.get(at)
        return prefix + entity_id if prefix and not entity_id.startswith(prefix) else entity_id

    def spelling(self, name: str, declared_number: bool = False) -> Spelling:
        """For the values of one column or attribute."""
        options = replace(self.options, decimal="point") if declared_number else self.options
        return Spelling(options, "';'" in self.form, name, self._decimal_marks)

    def place(self) -> str:
        return f"{self.origin}, line {self.line}"

    def split(self, cell: Any, at: int | None = None) -> list[str]:
        """The values of a cell that may hold several, in the column `at`."""
        if not isinstance(cell, str) or _WRITTEN_LIST.fullmatch(cell):
            return whole(cell)
        separator = self.options.list_separator
        if at is not None:
            declared = self.header.headings[at]
            if declared.datatype and not declared.separator:
                return whole([cell])
            separator = separator or self.separators.get(at) or (declared.separator if "|" not in cell else None)
        # The comma of `1,234` or of `April 3, 2024` parts nothing.
        if separator == "," and at not in self.relation_columns and Spelling().parse(cell) != cell:
            return [cell]
        return whole(parts(cell, separator or LIST_SEPARATOR))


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
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            is_python = cell.startswith("['") and len(cell) <= _PYTHON_LIST_LENGTH
            cell = [text(one) for one in (ast.literal_eval(cell) if is_python else json.loads(cell))]
    return [one for one in (cell if isinstance(cell, list) else [cell]) if one]


def guarded(text: str) -> str:
    """A cell that a spreadsheet shows as text."""
    return "'" + text if FORMULA.match(text) else text


def open_table(source: Any, kind: Kind, options: ReadOptions | None = None) -> Table:
    """Open a path, a pandas or Arrow table, or a list of dicts."""
    options = options or ReadOptions()
    origin = str(source) if is_path(source) else f"the {kind.name} table"
    form, raw = _open(source, kind, options)
    rows = _data_rows(raw())
    top = first_rows(rows, row_size)
    if not top:
        raise InputError(f"{origin} is empty. If it is an export, check that the export finished.")
    if max(len(cells) for _, cells in top) > limits.COLUMNS:
        raise InputError(message("reading.many_columns", origin=origin, limit=limits.COLUMNS))
    if top[0][0] == 0 and options.header is None:  # The source names its columns itself.
        header = find_header(top[:1], kind, replace(options, header=True), origin)
    else:
        header = find_header(top, kind, options, origin)
    width = len(header.names)
    table = Table(
        origin,
        form,
        header,
        options,
        rows=chain(top[header.rows :], rows),
        top=[(cells + [""] * width)[:width] for _, cells in top[header.rows :]],
        again=lambda: islice(_data_rows(raw()), header.rows, None),
        stem=Path(Path(source).name.removesuffix(".gz")).stem if is_path(source) else "",
    )
    named = header.rows > 0 and header.names[0] in (heading(top[header.rows - 1][1][0]).name, "column 1")
    named = named and any(not name.startswith("column ") for name in header.names)
    if named:
        table.written_header = top[header.rows - 1][1]
    else:
        table.notes.append("found no header, so read the columns by position")
    if above := top[: header.rows - named]:
        table.notes.append(f"passed over what stands above the table, lines {above[0][0]} to {above[-1][0]}")
    return table


def _data_rows(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if any(row[1]) and not (len(row[1]) == 1 and _NOT_DATA.fullmatch(str(row[1][0]))))


def _filled(cell: Any) -> list[str]:
    return [value for value in (cell if isinstance(cell, list) else [cell]) if value and value not in NULLS]


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def existing(source: Any) -> Path:
    path = Path(source).expanduser()
    if not path.is_file():
        cause = "is not a regular file. Save it as one first" if path.exists() else "no such file"
        raise InputError(f"{path}: {cause}.")
    return path


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _open(source: Any, kind: Kind, options: ReadOptions) -> tuple[str, Callable[[], Iterator[Row]]]:
    """The source's form in words, and a function that reads it from the start."""
    if not is_path(source):
        return type(source).__name__, lambda: _as_text(structured.frame_rows(source))
    path = existing(source)
    suffix = extension(path)
    if suffix in JSON_SUFFIXES:
        encoding = options.encoding or find_encoding(path)
        return "JSON", lambda: _as_text(structured.json_rows(path, encoding))
    if suffix in PARQUET_SUFFIXES:
        return "Parquet", lambda: _as_text(structured.parquet_rows(path))
    if suffix in WORKBOOK_SUFFIXES:
        return "workbook", partial(iter, list(_as_text(structured.workbook_rows(path, options.sheet, kind.name))))
    headings: list[Row] = []
    if beside := header_file(path):
        header = Delimited(beside, kind, options)
        headings, options = [(0, cells) for _, cells in header.rows()], replace(options, separator=header.separator)
    table = Delimited(path, kind, options)
    clean = _unguard if table.quoted else _clean
    return table.describe(), lambda: ((line, list(map(clean, cells))) for line, cells in chain(headings, table.rows()))


_nfc = partial(unicodedata.normalize, "NFC")


def _clean(cell: str) -> str:
    return cell.strip() if cell.isascii() else _nfc(cell.strip().replace("\xa0", " "))


def _unguard(cell: str) -> str:
    return _clean(cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell)


def _as_text(rows: Iterator[Row]) -> Iterator[Row]:
    """Typed cells are spelled as text, so that every format goes through one parser of values."""
    for number, cells in rows:
        plain = (cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells)
        yield number, [list(map(text, one)) if isinstance(one, list | tuple) else text(one) for one in plain]


def text(value: Any) -> str:
    """The one spelling of a typed value."""
    if isinstance(value, str):
        return _clean(value.encode("utf-8", "backslashreplace").decode())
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
        raise BadRowError(
            f"has {len(cells)} cells, and the table has {width} columns. Quote a cell that holds the separator."
        )
    return cells[:width] + [""] * (width - len(cells))


def checked(value: Any, what: str, limit: int = limits.ID_LENGTH) -> str:
    """A cell that must hold one value of limited length."""
    if isinstance(value, list):
        raise BadRowError(f"the {what} is a list, and must be one value.")
    if not value:
        raise BadRowError(f"the {what} is empty.")
    if len(value) > limit:
        raise BadRowError(f"the {what} has {len(value):,} characters, and the limit is {limit:,}.")
    if "\0" in value:
        raise BadRowError(f"the {what} holds a NUL character.")
    return str(value)


def checked_id(value: Any, what: str) -> str:
    """A cell that must hold one id, with all of its digits."""
    entity_id = checked(value, what)
    if "+" in entity_id and _ROUNDED.fullmatch(entity_id):
        raise BadRowError(message("reading.rounded_id", what=what, value=entity_id))
    return entity_id
