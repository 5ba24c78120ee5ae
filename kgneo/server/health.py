"""Whether a managed server's database answers, and if not, why."""

import os
from pathlib import Path

from kgneo.queries import query
from kgneo.server.address import Credentials

# With this, recovery keeps every whole transaction, and moves the rest of the log into a zip file beside the store.
_STRICT_RECOVERY = "internal.dbms.tx_log.fail_on_corrupted_log_files"
CUT_TORN_LOG = {_STRICT_RECOVERY: "false"}
# More than one start writes to the debug log after a database has failed.
_LOG_BYTES = 100_000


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


def has_torn_log(home: Path) -> bool:
    """Whether the last start failed on a transaction that was half written, as when the disk filled."""
    with (home / "logs" / "debug.log").open("rb") as debug_log:
        debug_log.seek(max(0, debug_log.seek(0, os.SEEK_END) - _LOG_BYTES))
        return f"'{_STRICT_RECOVERY}=false'".encode() in debug_log.read()
