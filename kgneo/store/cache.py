"""The cache in which a `Store` keeps what it has read or computed."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(dict[Hashable, Any]):
    """Values by key, each made on first use. It is emptied when the cost of its tables' rows passes `capacity`."""

    def __init__(self, capacity: float = math.inf) -> None:
        super().__init__()
        self.capacity = capacity
        self._cost = 0

    def value(self, key: Hashable, make: Callable[[], V]) -> V:
        """The value under `key`, which `make` gives the first time."""
        value: V
        try:
            value = self[key]
        except KeyError:
            value = self[key] = make()
        return value

    def rows(
        self,
        table: Hashable,
        keys: Iterable[K],
        fetch: Callable[[list[K]], Iterable[tuple[K, V]]],
        cost: Callable[[V], int],
    ) -> dict[K, V]:
        """Rows of a table, in the order of `keys`. One call of `fetch` reads all that are missing.

        A key for which `fetch` gives nothing is left out.
        """
        if self._cost > self.capacity:
            self.clear()
        rows: dict[K, V] = self.setdefault(table, {})
        wanted = list(dict.fromkeys(keys))
        if missing := [key for key in wanted if key not in rows]:
            fetched = dict(fetch(missing))
            rows.update(fetched)
            self._cost += sum(map(cost, fetched.values()))
        return {key: rows[key] for key in wanted if key in rows}

    def clear(self) -> None:
        super().clear()
        self._cost = 0
