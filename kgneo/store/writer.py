"""Write to the graph: one writer at a time, and each transaction exactly once.

A writer holds a lock on a node in a transaction that it never commits, so the server frees the lock when the
writer dies. Each of its real transactions first passes a fence, a node with the writer's token and its last
step. That stops a writer that lost its lock, and a retry of a step that did commit.
"""

import gc
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import neo4j
from neo4j import exceptions

from kgneo.errors import ServerError
from kgneo.language.messages import message
from kgneo.progress import log
from kgneo.queries import query, quote
from kgneo.store.connection import FORMAT, Settings, Store, explain, is_out_of_memory

Statement = tuple[str, dict[str, Any]]
UNIQUE = {
    "KgEntity": "kg_id",
    "KgName": "kg_key",
    "KgRelation": "kg_id",
    "KgDocument": "kg_key",
    "KgModel": "kg_name",
    "KgLock": "kg_key",
    **dict.fromkeys(("KgUser", "KgLog", "KgQuery", "KgConcept", "KgTopic", "KgJudgement", "KgProposal"), "kg_id"),
}
INDEXES = ("kg_text", "kg_document_entity", "kg_event_user", "kg_entity_heat", "kg_topic_heat")


def statement(name: str, /, **parameters: Any) -> Statement:
    return query(name), parameters


def constraint_name(label: str) -> str:
    return f"kg_unique_{label.removeprefix('Kg').lower()}"


class Writer:
    """Made by `writing`. Transactions run in order on one thread, while the caller prepares the next."""

    def __init__(self, store: Store, pool: ThreadPoolExecutor) -> None:
        self.store = store
        self.token = uuid.uuid4().hex
        self.steps = 0
        self._pool = pool
        self._pending: Future[None] | None = None

    def submit(self, *statements: Statement) -> None:
        """Start a transaction once the one before it has committed."""
        self.wait()
        if statements:
            self.steps += 1
            self._pending = self._pool.submit(self._commit, self.steps, statements)

    def wait(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.result()

    def write(self, *statements: Statement) -> None:
        """Run statements as one transaction, and wait for it."""
        self.submit(*statements)
        self.wait()

    def drain(self, work: Statement, remaining: Statement) -> None:
        """Repeat a statement that does one batch of work until none remains."""
        self.wait()
        while self.store.read(remaining[0], **remaining[1]):
            self.write(work)

    def save(self, settings: Settings) -> None:
        if settings != self.store.settings:
            self.write(statement("store/graph/save_settings", settings=settings.to_json(), zone=settings.time_zone))
            self.store.refresh()

    def _commit(self, step: int, statements: Iterable[Statement]) -> None:
        def work(transaction: neo4j.ManagedTransaction) -> None:
            fence = transaction.run(query("store/graph/pass_fence"), token=self.token, step=step).single()
            if fence is None:
                raise ServerError(message("server.writer_replaced"))
            if fence["fresh"]:
                for text, parameters in statements:
                    if any(row.get("missed") for row in self._rows(transaction, text, parameters)):
                        raise ServerError(message("server.entities_deleted"))

        with self.store.explained(), self.store.session() as session:
            session.execute_write(work)
        # The driver leaves the parameters in a cycle, and a few long lists are too few objects to wake the collector.
        gc.collect(0)

    def _rows(self, transaction: neo4j.ManagedTransaction, text: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        """The driver would try a transaction that is too large again and again. Our own error stops it."""
        try:
            return list(transaction.run(text, parameters))
        except exceptions.Neo4jError as error:
            if is_out_of_memory(error):
                raise ServerError(explain(error, self.store.credentials)) from error
            raise


@contextmanager
def writing(store: Store) -> Iterator[Writer]:
    """Wait for any other writer, and prepare the database on first use."""
    store.refresh()
    with store.explained(), store.session() as session, ThreadPoolExecutor(1) as pool:
        _prepare(store, session)
        lock = session.begin_transaction(timeout=0)
        try:
            notice = threading.Timer(2, log.info, [message("progress.waiting")])
            notice.start()
            try:
                lock.run(query("store/graph/lock")).consume()
            finally:
                notice.cancel()
            writer = Writer(store, pool)
            with store.session() as other:
                other.execute_write(_run, [statement("store/graph/take_fence", token=writer.token, format=FORMAT)])
            store.refresh()
            yield writer
            writer.wait()
        finally:
            pool.shutdown()
            with suppress(exceptions.DriverError, exceptions.Neo4jError):
                lock.close()


def write_out_of_turn(store: Store, addition: Statement) -> None:
    """Commit one statement without waiting for the writers. It may only add what no writer depends on.

    It passes no fence, so it is not tried again: a retry could add the same thing twice.
    """
    with store.explained(), store.session() as session:
        session.run(*addition).consume()


def _run(transaction: neo4j.ManagedTransaction, statements: Iterable[Statement]) -> None:
    for text, parameters in statements:
        transaction.run(text, parameters).consume()


def _prepare(store: Store, session: neo4j.Session) -> None:
    for last_try in (False, False, True):
        present = _usable_indexes(store, session)
        schema = {name: query(f"store/schema/{name}") for name in INDEXES} | {
            constraint_name(label): query("store/schema/unique", name=constraint_name(label), label=label, key=key)
            for label, key in UNIQUE.items()
        }
        missing: list[Statement] = [(text, {}) for name, text in schema.items() if name not in present]
        try:
            if missing:
                session.execute_write(_run, missing)
            # A command that was killed may have left one that is still being filled.
            waiting = [name for name in schema if present.get(name) != "ONLINE"]
            if waiting:
                session.run(query("store/graph/await_indexes"), names=waiting).consume()
            break
        except (exceptions.ClientError, exceptions.DatabaseError) as error:
            # Two first commands at once may race to create the same index.
            if last_try or ".Schema." not in (error.code or ""):
                raise
    if not store.read(query("store/graph/has_lock")):
        session.execute_write(_run, [statement("store/graph/create_locks")])


def _usable_indexes(store: Store, session: neo4j.Session) -> dict[str, str]:
    """The states of kgneo's indexes. One that has failed, or that lags behind the writes, is dropped."""
    states = {}
    for name, state, lags in store.read(query("store/graph/index_states")):
        if name in INDEXES and (lags or state == "FAILED"):
            session.execute_write(_run, [(query("store/schema/drop", kind="INDEX", name=quote(name)), {})])
        else:
            states[name] = state
    return states


def create_index(store: Store, name: str) -> None:
    """One that only some graphs need."""
    with store.explained(), store.session() as session:
        session.execute_write(_run, [statement(f"store/schema/{name}")])
        session.run(query("store/graph/await_indexes"), names=[name]).consume()


def drop_schema(store: Store) -> None:
    """Remove the graph's header, the locks and the indexes: the last traces of kgneo."""
    drops = [query("store/schema/drop", kind="CONSTRAINT", name=quote(constraint_name(label))) for label in UNIQUE]
    drops += [query("store/schema/drop", kind="INDEX", name=quote(name)) for name in (*INDEXES, "kg_vectors")]
    with store.explained(), store.session() as session:
        session.execute_write(_run, [statement("store/graph/delete_header")])
        session.execute_write(_run, [(text, {}) for text in drops])
    store.refresh()
