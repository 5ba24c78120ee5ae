"""One command for each of many rows, here or on a Dask cluster."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from threading import get_ident
from typing import TYPE_CHECKING, Any

from kgneo.errors import InputError
from kgneo.parallel import mapping

if TYPE_CHECKING:
    from kgneo.graph import Graph

Row = dict[str, Any] | InputError
ROWS_AT_ONCE, TASKS_AT_ONCE = 50, 400


def _answer(graph: "Graph", command: str, options: dict[str, Any], row: Row) -> dict[str, Any]:
    try:
        if isinstance(row, InputError):
            raise row
        return dict(getattr(graph, command)(**options | row).to_dict())
    except InputError as error:
        return {"error": str(error)}


@lru_cache(64)
def _connected(_thread: int, uri: str, username: str, password: str, database: str | None) -> "Graph":
    from kgneo.graph import connect

    return connect(uri=uri, username=username, password=password, database=database)


async def _answers(
    server: tuple[Any, ...], command: str, options: dict[str, Any], rows: list[Row]
) -> list[dict[str, Any]]:
    """A coroutine, because Dask's profiler samples the stack of a plain task.

    A sampled frame keeps a view of the driver's buffer alive, and the driver then fails to grow that buffer.
    """
    import asyncio

    return await asyncio.to_thread(
        lambda: [_answer(_connected(get_ident(), *server), command, options, row) for row in rows]
    )


def each(
    graph: "Graph", command: str, rows: Iterable[Row], options: dict[str, Any], scheduler: str | None
) -> Iterator[dict[str, Any]]:
    """Workers connect to Neo4j themselves, so they are sent its address and password."""
    if scheduler is None:
        yield from (_answer(graph, command, options, row) for row in rows)
        return
    credentials, rest = graph.db.credentials(), iter(rows)
    parts = iter(lambda: list(islice(rest, ROWS_AT_ONCE)), [])
    work = partial(
        _answers, (credentials.uri, credentials.username, credentials.password, credentials.database), command, options
    )
    with mapping(scheduler) as spread:
        while tasks := list(islice(parts, TASKS_AT_ONCE)):
            yield from (answer for answers in spread(work, tasks) for answer in answers)
