"""Read a table of labelled rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kgneo.errors import InputError
from kgneo.ingest.cells import BadRowError
from kgneo.ingest.columns import Kind
from kgneo.ingest.options import ReadOptions, chosen
from kgneo.ingest.tables import Table, open_table
from kgneo.language.messages import message
from kgneo.progress import log, progress

T = TypeVar("T")
NAMES = {
    "text": "text query question 问题 查询",
    "query": "query text 查询",
    "user": "user userid 用户",
    "item": "item entity itemid 物品",
    "titles": "titles title 标题",
    "answer": "answer answers 答案",
    "entity": "entity 实体",
    "relation": "relation 关系",
    "label": "label grade score relevance 标签 相关度",
}


@dataclass(frozen=True)
class Given:
    """The arguments of `train` and `evaluate`."""

    labels: Any = None
    options: ReadOptions = field(default_factory=ReadOptions)
    method: str = "default"

    def choose(self, *methods: str) -> str:
        return chosen("--method", self.method, methods)


def read_rows(
    given: Given,
    required: Sequence[str],
    optional: Sequence[str],
    make: Callable[[Table, dict[str, Any]], T],
) -> list[T]:
    """Make something of each row's cells. An error that `make` raises is reported with the row's line."""
    if given.labels is None:
        raise InputError(message("reading.needs_labels", columns=", ".join(required)))
    kind = Kind("labels", {name: NAMES.get(name, name) for name in (*required, *optional)}, tuple(required))
    table = open_table(given.labels, kind, given.options)
    rows: list[T] = []

    def take(cells: list[Any]) -> None:
        try:
            rows.append(
                make(table, dict.fromkeys(optional, "") | {role: cells[at] for role, at in table.header.roles.items()})
            )
        except InputError as error:
            raise BadRowError(*error.args) from error

    table.each(take)
    if not rows:
        raise InputError(message("reading.no_usable_rows", origin=table.origin, columns=", ".join(required)))
    for note in table.notes:
        log.info(message("common.at", place=table.origin, text=note))
    return rows


def number(cell: Any) -> float:
    try:
        if math.isfinite(value := float(cell)):
            return value
    except (TypeError, ValueError):
        pass
    raise InputError(message("reading.label_not_a_number", cell=cell))


def each(rows: Sequence[T], title: str) -> Iterator[T]:
    with progress(title, len(rows)) as advance:
        for row in rows:
            yield row
            advance(1)
