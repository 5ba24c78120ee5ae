"""Read JSON as a stream of records: one a line, one after another, or in a list. MongoDB's wrappers are taken off."""

import datetime
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.delimited import open_text
from kgneo.language.messages import message

CHUNK = 2**16
# A nested object with more keys than this is a mapping of data, not a group of fields.
NESTED_FIELDS = 20
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_WRAPPERS = ("$oid", "$uuid", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal")
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def _unwrapped(value: dict[str, Any]) -> Any:
    """The plain value of an object in MongoDB's Extended JSON."""
    if "$ref" in value and "$id" in value:
        return value["$id"]
    if len(value) != 1:
        return value
    ((name, inner),) = value.items()
    if name == "$date":
        with suppress(ValueError, TypeError, OverflowError):
            return _EPOCH + datetime.timedelta(milliseconds=int(inner))
        return inner
    return inner if name in _WRAPPERS else value


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """`{"address": {"city": …}}` gives the column `address.city`."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict) and len(value) <= NESTED_FIELDS:
            flat |= {f"{name}.{inner}": cell for inner, cell in _flattened(value).items()}
        else:
            flat[name] = value
    return flat


class _Scanner:
    """A window on a text, from which one JSON value is taken at a time."""

    def __init__(self, stream: IO[str], path: Path) -> None:
        self._stream, self._path = stream, path
        self._text, self._at = "", 0
        # Decimals stay as written, so the id 1.10 is not 1.1.
        self._decoder = json.JSONDecoder(parse_float=str, object_hook=_unwrapped)
        self.line = 1

    def peek(self) -> str:
        """The next character that is no space or comma; or nothing, at the end."""
        while True:
            between = _BETWEEN.match(self._text, self._at)
            self.skip(len(between[0]) if between else 0)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, count: int) -> None:
        self.line += self._text.count("\n", self._at, self._at + count)
        self._at += count

    def record(self) -> dict[str, Any]:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
                flat = _flattened(value) if isinstance(value, dict) else None
            except (ValueError, RecursionError) as error:
                self._read_more_or_refuse(error)
                continue
            if flat is None:
                raise InputError(message("reading.json_row", path=self._path, line=self.line))
            self.skip(end - self._at)
            return flat

    def _read_more_or_refuse(self, error: Exception) -> None:
        too_long = len(self._text) - self._at > limits.ROW_LENGTH
        if not too_long and self._read_more():
            return
        cause, place = getattr(error, "msg", str(error)), getattr(error, "pos", 0)
        if too_long and (cause.startswith("Unterminated") or len(self._text) - place < CHUNK):
            raise InputError(message("reading.long_row", path=self._path, line=self.line, limit=limits.ROW_LENGTH))
        raise InputError(message("reading.bad_json", path=self._path, line=self.line, cause=cause)) from error

    def _read_more(self) -> bool:
        """The window doubles, so that a long record is parsed only a few times."""
        rest = self._text[self._at :]
        more = self._stream.read(max(len(rest), CHUNK))
        if more:
            self._text, self._at = rest + more, 0
        return bool(more)


def json_records(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record, with the line on which it starts; in a list, with its place from 1."""
    with open_text(path, encoding) as stream:
        scanner = _Scanner(stream, path)
        in_list, count = False, 0
        while mark := scanner.peek():
            if mark == ("]" if in_list else "["):
                in_list = not in_list
                scanner.skip(1)
            else:
                count += 1
                yield count if in_list else scanner.line, scanner.record()
        if in_list:
            raise InputError(message("reading.open_list", path=path))
