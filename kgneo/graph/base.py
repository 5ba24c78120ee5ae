"""The connection that the methods of `Graph` share."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Self

from kgneo.errors import InputError
from kgneo.graph.declaring import Texts
from kgneo.ingest.options import check_k, many
from kgneo.language.messages import message
from kgneo.server.database import Database

if TYPE_CHECKING:
    from kgneo.plans.selection import Selection
    from kgneo.store.connection import Store


class Base:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._store: Store | None = None
        self._connecting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A managed server keeps running."""
        store, self._store = self._store, None
        if store:
            store.close()

    @property
    def store(self) -> Store:
        with self._connecting:
            if self._store is None:
                from kgneo.store.connection import Store

                self._store = Store(self.db.credentials(), self.db.server.revive if self.db.server else None)
            return self._store

    def _connected(self, afresh: bool) -> Store:
        if afresh:
            self.close()
        return self.store

    def _loaded(self, k: int = 1, trusted: bool = False) -> Store:
        check_k(k)
        self.store.require_graph()
        from kgneo.store.hidden import is_screened

        if not is_screened(self.store):
            from kgneo.pipeline.build import screen

            screen(self.store)
        if not trusted:
            return self.store
        from kgneo.queries import query

        trusted_store = self.store.trusted()
        trusted_store.refresh()
        if not trusted_store.cached("audited", lambda: trusted_store.value(query("audit/any"))):
            raise InputError(message("commands.trusted_needs_audit"))
        return trusted_store

    def _any(self, k: int = 1) -> Store:
        """For what works on an empty graph too."""
        check_k(k)
        self.store.refresh()
        return self.store

    def _for(self, task: str) -> Store:
        return self._any() if task == "concept" else self._loaded()

    def _selection(self, type: Texts, where: Texts) -> Selection:
        from kgneo.plans.selection import select

        return select(self.store, many(type), many(where))
