"""Open any source as a table: a header, and rows of text cells."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest import structured
from kgneo.ingest.cells import (
    NULLS,
    WRITTEN_LIST,
    BadRowError,
    as_text,
    checked,
    checked_id,
    cleaned,
    fit,
    looks_rounded,
    parts,
    plain_key,
    unguarded,
    whole,
)
from kgneo.ingest.columns import Header, Kind, find_header
from kgneo.ingest.delimited import ALL_QUOTED, Delimited, find_encoding, first_rows, header_file, row_size
from kgneo.ingest.headings import heading
from kgneo.ingest.options import ReadOptions, Row
from kgneo.ingest.values import Spelling
from kgneo.language.messages import join, message

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
ERRORS_SHOWN = 10
ROWS_SHOWN = 5
LIST_SEPARATOR = "|"
_WEB_PAGE = re.compile(r"<!doctype html|<html[\s>]", re.IGNORECASE)
_NOT_DATA = re.compile(r"```\w*|sep=.?")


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
    _has_rounded_value: bool = False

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
                    faults.append(message("common.at", place=self.place(), text=fault))
                elif not self.options.skip_bad_rows:
                    faults.append(message("reading.more_faults"))
                    break
        if repeats:
            self.notes.append(message("reading.repeated_header", count=repeats))
        if faults and not self.options.skip_bad_rows:
            advice = message("reading.mend_rows")
            raise InputError(join("\n", [*faults, advice]))
        if faults:
            self.notes += [message("reading.bad_rows_left_out", count=bad), *faults]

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
                values = [spelling.parse(part) for part in self.split(cells[at], at)]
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

    def id_in(self, at: int, value: Any, what: str, is_key: bool = True) -> str:
        """The id of the entity that a value of this column means.

        A key that a spreadsheet rounded would merge different things, and is refused. A tail that is no key is
        often a plain value, such as an ISBN, and only gets a note.
        """
        entity_id = checked_id(value, what) if is_key and self.may_be_rounded else checked(value, what)
        if not is_key:
            self.note_if_rounded(entity_id)
        entity_id, prefix = plain_key(entity_id) if at in self.float_keys else entity_id, self.prefixes.get(at)
        return prefix + entity_id if prefix and not entity_id.startswith(prefix) else entity_id

    def note_if_rounded(self, value: str) -> None:
        """Report the table's first value that a spreadsheet seems to have rounded."""
        if looks_rounded(value) and self.may_be_rounded and not self._has_rounded_value:
            self._has_rounded_value = True
            self.notes.append(message("reading.rounded_value", value=value, line=self.line))

    def spelling(self, name: str, declared_number: bool = False) -> Spelling:
        """For the values of one column or attribute."""
        options = replace(self.options, decimal="point") if declared_number else self.options
        return Spelling(options, "';'" in self.form, name, self._decimal_marks)

    def place(self) -> str:
        return message("common.line", origin=self.origin, line=self.line)

    def split(self, cell: Any, at: int | None = None) -> list[str]:
        """The values of a cell that may hold several, in the column `at`."""
        if not isinstance(cell, str) or WRITTEN_LIST.fullmatch(cell):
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


def open_table(source: Any, kind: Kind, options: ReadOptions | None = None) -> Table:
    """Open a path, a pandas or Arrow table, or a list of dicts."""
    options = options or ReadOptions()
    origin = str(source) if is_path(source) else message("reading.table_of_kind", kind=kind.name)
    form, raw = _open(source, kind, options)
    rows = _data_rows(raw())
    top = first_rows(rows, row_size)
    if not top:
        raise InputError(message("reading.empty_table", origin=origin))
    if _WEB_PAGE.match(str(top[0][1][0])):
        raise InputError(message("reading.web_page", origin=origin))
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
        table.notes.append(message("reading.no_header"))
    if above := top[: header.rows - named]:
        table.notes.append(message("reading.above_table", first=above[0][0], last=above[-1][0]))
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
        raise InputError(message("reading.irregular_file" if path.exists() else "reading.no_file", path=path))
    return path


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _open(source: Any, kind: Kind, options: ReadOptions) -> tuple[str, Callable[[], Iterator[Row]]]:
    """The source's form in words, and a function that reads it from the start."""
    if not is_path(source):
        return type(source).__name__, lambda: as_text(structured.frame_rows(source))
    path = existing(source)
    suffix = extension(path)
    if suffix in JSON_SUFFIXES:
        encoding = options.encoding or find_encoding(path)
        return "JSON", lambda: as_text(structured.json_rows(path, encoding))
    if suffix in PARQUET_SUFFIXES:
        return "Parquet", lambda: as_text(structured.parquet_rows(path))
    if suffix in WORKBOOK_SUFFIXES:
        return "workbook", partial(iter, list(as_text(structured.workbook_rows(path, options.sheet, kind.name))))
    headings: list[Row] = []
    if beside := header_file(path):
        header = Delimited(beside, kind, options)
        headings, options = [(0, cells) for _, cells in header.rows()], replace(options, separator=header.separator)
    table = Delimited(path, kind, options)
    clean = unguarded if table.quoted else cleaned
    return table.describe(), lambda: ((line, list(map(clean, cells))) for line, cells in chain(headings, table.rows()))
