"""Where a server listens, and whether its database answers there."""

import os
import socket
from contextlib import ExitStack
from dataclasses import dataclass, field

from kgneo.queries import query


@dataclass(frozen=True)
class Credentials:
    """What a Bolt client needs. `browser` is known for a managed server only."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None
    browser: str | None = None


def database_fault(credentials: Credentials) -> str | None:
    """Why the database does not answer, if it does not. Neo4j logs "Started." even when its database has failed."""
    import neo4j

    auth = credentials.username, credentials.password
    try:
        with neo4j.GraphDatabase.driver(credentials.uri, auth=auth, telemetry_disabled=True) as driver:
            with driver.session(database="system") as session:
                status, cause = session.run(query("server/status"), name=credentials.database).single(strict=True)
            if status != "online":
                return str(cause or status)
            with driver.session(database=credentials.database) as session:
                session.run(query("server/probe")).consume()
    except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError) as error:
        return str(error)
    return None


def free_ports(wanted: list[int]) -> list[int]:
    """The wanted ports, so that an address lasts across restarts, with a free one for each that is busy."""
    ports = []
    with ExitStack() as held:
        for port in wanted:
            probe = held.enter_context(socket.socket())
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                probe.bind(("127.0.0.1", 0))
            ports.append(probe.getsockname()[1])
    return ports
