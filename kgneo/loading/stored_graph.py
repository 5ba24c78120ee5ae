"""Answer the questions that reading a file asks of the graph."""

from collections.abc import Callable, Sequence
from functools import cached_property

from kgneo.ingest.stored import Stored, StoredEntity
from kgneo.language.fold import key
from kgneo.queries import query
from kgneo.store import entities, naming
from kgneo.store.connection import Store

BATCH = 10_000


class StoredGraph(Stored):
    """It connects at the first question, so that a file that cannot be opened starts no server."""

    def __init__(self, connect: Callable[[], Store]) -> None:
        self._connect = connect

    @cached_property
    def _store(self) -> Store | None:
        """None where nothing is loaded yet."""
        store = self._connect()
        return store if store.refresh() else None

    def time_zone(self) -> str | None:
        return self._store.settings.time_zone if self._store else None

    def entities(self, ids: Sequence[str]) -> dict[str, StoredEntity]:
        stored = entities.read(self._store, list(ids)) if self._store else {}
        return {one.id: StoredEntity(one.name(), one.types, list(one.attributes)) for one in stored.values()}

    def id_spaces(self, names: Sequence[str] = ()) -> list[str]:
        return self._store.value(query("loading/load/id_spaces"), names=list(names)) if self._store else []

    def bearers(self, names: Sequence[str]) -> dict[str, list[str]]:
        store = self._store
        if store is None:
            return {}
        bearers = {}
        for start in range(0, len(names), BATCH):
            rows = [[name, key(name)] for name in names[start : start + BATCH]]
            for name, candidates in store.value(query("loading/load/bearers"), rows=rows, naming=store.naming("")):
                if ids := [one for one, own_name in candidates if naming.display(own_name) == name]:
                    bearers[name] = ids
        return bearers
