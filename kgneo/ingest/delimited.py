"""Read CSV and TSV: find the separator, and whether quotes are syntax or text."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.columns import Kind, recognise, usual_width
from kgneo.ingest.options import ReadOptions, Row
from kgneo.language.messages import message, term

SEPARATORS = ("\t", ",", ";", "|", "::", "，")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
SAMPLE_BYTES = 2**21
SAMPLE_ROWS = 200
ALL_QUOTED = "all quoted"
_PART = re.compile(r"[_.-]?(?:part)?[_.-]?\d{0,6}$")
T = TypeVar("T")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, through gzip if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream  # type: ignore[misc]
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(message("reading.unreadable", path=path, cause=cause)) from error


def find_encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    with open_bytes(path) as stream:
        sample = stream.read(SAMPLE_BYTES)
        if b"\0" not in sample:
            sample += stream.readline(SAMPLE_BYTES)
    # Text that decodes as UTF-8 is UTF-8, however odd it looks; so no match is dropped for its oddness.
    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=1e9)
    guesses = [name for match in matches for name in match.could_be_from_charset]
    return "utf_8" if "utf_8" in guesses or not guesses else guesses[0]


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    try:
        with open_bytes(path) as stream:
            yield io.TextIOWrapper(stream, encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(message("reading.wrong_encoding", path=path, encoding=encoding, cause=error)) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """A file's lines, each ending in a plain newline, without a byte-order mark."""
    with open_text(path, encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, limits.ROW_LENGTH + 1), ""), 1):
            if len(line) > limits.ROW_LENGTH:
                raise InputError(message("reading.long_row", path=path, line=number, limit=limits.ROW_LENGTH))
            yield line.removeprefix("\ufeff") if number == 1 else line


def header_file(path: Path) -> Path | None:
    """The file that holds only the headings of this one: neo4j-admin's `films_header.csv` for `films-part1.csv`."""
    plain = Path(path.name.removesuffix(".gz"))
    for name in (f"{_PART.sub('', plain.stem)}{mark}header{plain.suffix}" for mark in "_-."):
        beside = path.with_name(name)
        if beside.is_file() and len(list(islice(read_lines(beside, find_encoding(beside)), 2))) == 1:
            return beside
    return None


def first_rows(rows: Iterator[T], size: Callable[[T], int]) -> list[T]:
    """The sample from which a table's form is found: fewer rows where they are very long."""
    sample, total = [], 0
    for row in islice(rows, SAMPLE_ROWS):
        sample.append(row)
        total += size(row)
        if total > SAMPLE_BYTES:
            break
    return sample


def row_size(row: Row) -> int:
    return sum(len(cell) + 1 for cell in row[1])


class Delimited:
    """A text table whose form has been found."""

    def __init__(self, path: Path, kind: Kind, options: ReadOptions) -> None:
        self.path = path
        self.encoding = options.encoding or find_encoding(path)
        top = [line[:SAMPLE_BYTES] for line in first_rows(read_lines(path, self.encoding), len)] or [""]
        given = options.separator and SEPARATOR_NAMES.get(options.separator, options.separator)
        self.separator = given or _find_separator(top, kind, options)
        self.quoted = self._uses_quotes() if options.quoting is None else options.quoting
        self._is_all_quoted = self.quoted and all(line[:1] == line.rstrip()[-1:] == '"' for line in top[:2])

    def describe(self) -> str:
        quoting = ALL_QUOTED if self._is_all_quoted else "quoted" if self.quoted else "unquoted"
        return message("reading.text_format", encoding=self.encoding, separator=self.separator, quoting=term(quoting))

    def rows(self) -> Iterator[Row]:
        return self._rows(self.quoted)

    def _rows(self, quoted: bool) -> Iterator[Row]:
        return _split(read_lines(self.path, self.encoding), self.separator, quoted, str(self.path))

    def _uses_quotes(self) -> bool:
        """Quotes are syntax if the file parses that way; `"星光"大赛` shows that they are text.

        With tabs or pipes, a cell such as `"Heroes"` is not enough: a writer had no reason to quote it.
        """
        separator = re.escape(self.separator)
        opening = re.compile(f'(?:^|{separator}) *"')
        needless = re.compile(f'(?:^|(?<={separator}))"[^",{separator}]+"(?={separator}|$)')
        lines = enumerate(read_lines(self.path, self.encoding))
        with_quotes = (
            line if at == 0 or self.separator in ",;" else needless.sub("", line) for at, line in lines if '"' in line
        )
        if len(self.separator) > 1 or not any(map(opening.search, with_quotes)):
            return False
        with suppress(InputError):
            if self._ragged(True) <= self._ragged(False):
                return True
        # Where neither way gives even rows, the strict reading names the line at fault.
        return self.separator in ",;" and self._ragged(False) > 0

    def _ragged(self, quoted: bool) -> int:
        width = usual_width(first_rows(self._rows(quoted), row_size))
        return sum(len(cells) != width for _, cells in self._rows(quoted) if len(cells) > 1)


def _split(lines: Iterable[str], separator: str, quoted: bool, origin: str) -> Iterator[Row]:
    if not quoted or len(separator) > 1:
        for number, line in enumerate(lines, 1):
            if line and not line.isspace():
                yield number, line.removesuffix("\n").split(separator)
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_LENGTH))
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if cells:
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(message("reading.open_quote", origin=origin, line=number, cause=error)) from error


def _find_separator(top: list[str], kind: Kind, options: ReadOptions) -> str:
    """The separator that reveals a header; failing that, the one that gives the most even rows."""

    def merit(separator: str, quoted: bool) -> tuple[int, float]:
        rows: list[Row] = []
        with suppress(InputError):
            rows.extend(_split(top, separator, quoted, ""))
        header, width = recognise(rows, kind, options), usual_width(rows)
        if header and len(header.names) > 1:
            return len(header.roles), 1
        return 0, sum(len(cells) == width for _, cells in rows) / len(top) if width > 1 else 0

    if _is_lone_heading(top[0], kind):
        return "\t"
    return max(SEPARATORS, key=lambda separator: max(merit(separator, True), merit(separator, False)))


def _is_lone_heading(line: str, kind: Kind) -> bool:
    """Whether a line is the header of a table with one column, whose commas are then text."""
    return len(kind.required) == 1 and any(line.strip().lower() in usual.split() for usual in kind.columns.values())
