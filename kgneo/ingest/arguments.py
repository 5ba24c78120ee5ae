"""The rows of `--input`: a command's arguments, one call to a row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.cells import BadRowError, fit
from kgneo.ingest.columns import Kind
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import Table, open_table
from kgneo.language.messages import message

_NAMES = {
    "text": "text query question 问题 查询 文本",
    "entity": "entity id name item 实体",
    "query": "query text 查询",
    "at": "at time 时间",
    "user": "user userid 用户",
}


def argument_rows(
    source: Any, required: Sequence[str], optional: Sequence[str], lists: Sequence[str]
) -> Iterator[dict[str, Any] | InputError]:
    """Each row's arguments, or what is wrong with the row, so that the output keeps step with the input.

    The cells of the columns in `lists` hold several values.
    """
    kind = Kind(
        "input", {name: _NAMES.get(name, name) for name in (*required, *optional)}, tuple(required), tuple(required)
    )
    table = open_table(source, kind, ReadOptions()) if required else _with_any(source, kind)
    for line, cells in table.rows:
        table.line = line
        try:
            cells = fit(cells, len(table.header.names))
        except BadRowError as fault:
            yield InputError(message("common.at", place=table.place(), text=fault))
            continue
        row = {name: cells[at] for name, at in table.header.roles.items() if cells[at] or name in required}
        yield {name: table.split(cell) if name in lists else cell for name, cell in row.items()}


def _with_any(source: Any, kind: Kind) -> Table:
    """Where every argument is optional, the table must still have one of them."""
    errors = []
    for options in (ReadOptions(header=True), ReadOptions()):
        for name in kind.columns:
            try:
                return open_table(source, replace(kind, required=(name,), positions=(name,)), options)
            except InputError as error:
                errors.append(error)
    raise errors[0]
