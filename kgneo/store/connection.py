"""A connection to one Neo4j database, with errors that say what to do."""

import copy
import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from kgneo.errors import InputError, ServerError, TooCostlyError
from kgneo.language.messages import message
from kgneo.queries import query, without_suspects
from kgneo.server.address import Credentials
from kgneo.store.cache import Cache
from kgneo.store.hidden import HiddenProperties
from kgneo.store.naming import Layout

FORMAT = 1
OLDEST_SERVER = (5, 26)
# A unit is about what one neighbour takes in a Python list and set: 100 bytes.
CACHE_UNITS = 2_000_000
# Seconds for which a transaction is tried again. A cluster takes over 20 to notice that its leader is lost.
RETRY_SECONDS = 5
CLUSTER_RETRY_SECONDS = 90
# The ends of the codes of errors that a full disk gives.
_FAILED_DATABASE = ("TransactionLogError", "TransactionCommitFailed", "TransactionStartFailed")
T = TypeVar("T")


@dataclass
class Settings:
    """The user's choices, stored in the graph."""

    layouts: dict[str, Layout] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    # Whether `build` takes in the nodes that others add under known labels.
    whole: bool = False
    isa: list[str] = field(default_factory=list)
    # Those of the log's rules and action weights that differ from the defaults.
    rules: dict[str, float] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    # The zone of the log's times that name none. None is UTC.
    time_zone: str | None = None
    # What `HiddenProperties` is made from: the user's choices, and what the values of adopted properties gave away.
    shown: dict[str, dict[str, bool]] = field(default_factory=dict)
    detected: dict[str, list[str]] = field(default_factory=dict)
    # Whether the indexes and models were made with all that is hidden left out.
    screened: bool = False

    @cached_property
    def hidden(self) -> HiddenProperties:
        return HiddenProperties(self.layouts, self.shown, self.detected)

    def layout(self, adopted_label: str | None) -> Layout:
        return self.layouts.get(adopted_label or "", _LOADED)

    def with_isa(self, relations: Iterable[str]) -> "Settings":
        return replace(self, isa=sorted({*self.isa, *relations}))

    def to_json(self) -> str:
        chosen = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(chosen, ensure_ascii=False, sort_keys=True)

    @classmethod
    def from_json(cls, text: str | None) -> "Settings":
        stored = json.loads(text or "{}")
        layouts = {label: Layout(**layout) for label, layout in stored.pop("layouts", {}).items()}
        return cls(layouts=layouts, **stored)


_LOADED = Layout()


class Store:
    """Runs queries, and remembers what stays true between them.

    `cached` values last until kgneo next writes to the graph. `live` ones last until anyone does.
    `revive` starts a managed server again whose database has stopped working, as it does when the disk fills.
    """

    def __init__(self, credentials: Credentials, revive: Callable[[], None] | None = None) -> None:
        self.credentials = credentials
        self._revive = revive
        self.settings = Settings()
        self.live = Cache(CACHE_UNITS)
        self._cached = Cache()
        self._version: str | None = None
        # Seconds after which the server gives a read up.
        self.timeout: float | None = None
        self.cache_units = CACHE_UNITS
        # Given a name and descriptions of its bearers, it returns the place of the one that is meant.
        self.choose: Callable[[str, list[str]], int] | None = None
        self._trusted = False
        self._trusted_twin: Store | None = None
        self._bookmark: frozenset[str] = frozenset()
        # Only a cluster needs bookmarks to read its own writes. On one server they would outlive a restore.
        may_be_cluster = credentials.uri.startswith("neo4j")
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager() if may_be_cluster else None
        with self.explained():
            self._driver = neo4j.GraphDatabase.driver(
                credentials.uri,
                auth=(credentials.username, credentials.password),
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                connection_timeout=10,
                max_transaction_retry_time=CLUSTER_RETRY_SECONDS if may_be_cluster else RETRY_SECONDS,
            )
            try:
                check_server_version(self._driver.get_server_info().agent, credentials.uri)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._driver.close()

    def trusted(self) -> "Store":
        """The same connection with caches of its own, for which suspect facts do not exist."""
        if self._trusted_twin is None:
            twin = copy.copy(self)
            twin.live, twin._cached, twin._trusted = Cache(self.cache_units), Cache(), True
            self._trusted_twin = twin
        return self._trusted_twin

    def session(self, access: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        return self._driver.session(
            database=self.credentials.database,
            default_access_mode=access,
            bookmark_manager=self._bookmarks,
            fetch_size=-1,
        )

    def read(self, text: str, /, **parameters: Any) -> list[neo4j.Record]:
        text = without_suspects(text) if self._trusted else text
        return self._read_with_bookmark(text, parameters, self.timeout)[0]

    def read_within(self, seconds: float, text: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        """As `read`, for a query that a user has shaped, and that the server gives up after some time."""
        limited = copy.copy(self)
        limited.timeout = min(seconds, self.timeout or seconds)
        try:
            return limited.read(text, **parameters)
        except ServerError as error:
            if "TransactionTimedOut" in (getattr(error.__cause__, "code", None) or ""):
                raise TooCostlyError(message("plans.too_slow", seconds=limited.timeout)) from error
            raise

    def value(self, text: str, /, **parameters: Any) -> Any:
        """The one value that a query returns."""
        return self.read(text, **parameters)[0][0]

    def refresh(self) -> bool:
        """Forget what may have changed, and tell whether the database holds a kgneo graph."""
        # A read's bookmark moves with every write, whoever made it.
        records, bookmark = self._read_with_bookmark(query("store/graph/header"), {})
        stored_format, version, settings = records[0] if records else (FORMAT, None, None)
        if stored_format > FORMAT:
            raise ServerError(message("server.newer_format", stored=stored_format, supported=FORMAT))
        if version != self._version or bookmark != self._bookmark:
            self._bookmark, self.live = bookmark, Cache(self.cache_units)
        if version != self._version:
            self._version, self._cached, self.settings = version, Cache(), Settings.from_json(settings)
        return bool(records)

    def require_graph(self) -> None:
        if not self.refresh():
            raise InputError(message("server.nothing_loaded"))

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        return self._cached.value(key, make)

    def naming(self, language: str = "") -> dict[str, Any]:
        """The parameter that `{{name n}}` reads."""
        layouts = {"": _LOADED, **self.settings.layouts}
        return {label: [f"{layout.name}@{language}", layout.name] for label, layout in layouts.items()}

    def _read_with_bookmark(
        self, text: str, parameters: dict[str, Any], timeout: float | None = None
    ) -> tuple[list[neo4j.Record], frozenset[str]]:
        def attempt() -> tuple[list[neo4j.Record], frozenset[str]]:
            with self.session(neo4j.READ_ACCESS) as session:
                return _read(session, text, parameters, timeout), session.last_bookmarks().raw_values

        with self.explained():
            try:
                return attempt()
            except (exceptions.DatabaseError, exceptions.DatabaseUnavailable):
                if not self._revive:
                    raise
                self._revive()
                return attempt()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except (exceptions.DriverError, exceptions.Neo4jError) as error:
            raise ServerError(explain(error, self.credentials)) from error


def _read(
    session: neo4j.Session, text: str, parameters: dict[str, Any], timeout: float | None = None
) -> list[neo4j.Record]:
    """The first try is the quick, auto-commit kind; the driver manages any more."""

    @neo4j.unit_of_work(timeout=timeout)
    def again(transaction: neo4j.ManagedTransaction) -> list[neo4j.Record]:
        return list(transaction.run(text, parameters))

    try:
        return list(session.run(neo4j.Query(text, timeout=timeout), parameters))
    except (exceptions.DriverError, exceptions.Neo4jError) as error:
        if not error.is_retryable() or is_out_of_memory(error):
            raise
        return session.execute_read(again)


def is_out_of_memory(error: Exception) -> bool:
    """Neo4j calls this a transient error, but a transaction that is too large fails on every try."""
    return "Memory" in (getattr(error, "code", None) or "")


def check_server_version(agent: str, uri: str) -> None:
    """Refuse a server whose agent, such as `Neo4j/5.12.0`, is older than we support."""
    version = re.search(r"(\d+)\.(\d+)", agent)
    if version and (int(version[1]), int(version[2])) < OLDEST_SERVER:
        raise ServerError(message("server.old_version", uri=uri, agent=agent))


def explain(error: Exception, credentials: Credentials) -> str:
    """A driver's error as its cause and the next step."""
    code = getattr(error, "code", None) or ""
    detail = (getattr(error, "message", None) or str(error)).splitlines()[0]
    where = message("server.neo4j_at", uri=credentials.uri)
    if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
        return message("server.wrong_password", where=where, username=credentials.username)
    if code.endswith("Security.Forbidden"):
        key = "server.no_schema_right" if "Schema operation" in detail else "server.forbidden"
        return message(key, uri=credentials.uri, user=credentials.username, cause=detail)
    if "ReadOnly" in code:
        return message("server.read_only", where=where)
    if "DatabaseNotFound" in code:
        return message("server.no_database", where=where, database=credentials.database)
    if is_out_of_memory(error):
        return message("server.out_of_memory", uri=credentials.uri, cause=detail)
    if isinstance(error, exceptions.DatabaseUnavailable) or code.endswith(_FAILED_DATABASE):
        return message("server.database_failed", uri=credentials.uri, cause=detail)
    if isinstance(error, exceptions.UnsupportedServerProduct) or "Notification filtering" in detail:
        return message("server.too_old", where=where)
    if isinstance(error, exceptions.ConfigurationError):
        return message("server.bad_uri", uri=credentials.uri, detail=detail)
    if isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired):
        return message("server.unreachable", where=where, detail=detail.rstrip(":"))
    return message("server.reported_error", where=where, detail=detail)
