"""A `map` for batch work: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from kgneo.errors import ServerError
from kgneo.extras import require
from kgneo.language.messages import message

Map = Callable[..., Iterable[Any]]
THREADS = 4


@contextmanager
def mapping(scheduler: str | None = None, threads: bool = True) -> Iterator[Map]:
    """Results come in the order of the calls. A task whose worker dies is run again on another.

    Locally, `threads` are for work that is mostly outside the interpreter.
    """
    if scheduler is None:
        with ThreadPoolExecutor(min(THREADS, os.cpu_count() or 1)) as pool:
            yield pool.map if threads else map
        return
    distributed = require("distributed", "cluster", "--scheduler")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServerError(message("common.no_scheduler", scheduler=scheduler, cause=error)) from error

    def on_cluster(function: Callable[..., Any], *columns: Iterable[Any]) -> Iterator[Any]:
        futures = client.map(function, *map(list, columns), pure=False)[::-1]
        return (futures.pop().result() for _ in range(len(futures)))

    with client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise ServerError(message("common.no_workers", scheduler=scheduler)) from error
        yield on_cluster
