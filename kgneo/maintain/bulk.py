"""Fill an empty managed graph with Neo4j's import tool: the ids and the bare facts, which are most of a large load.

All else then goes the usual way, which finds the ids there and adds only what they lack.
"""

import csv
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from kgneo.ingest.stage import Stage
from kgneo.progress import log
from kgneo.server import backup
from kgneo.server.managed import ManagedServer
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.queries import query
from kgneo.store.writer import writing

LEAST_FACTS = 1_000_000


def is_empty(store: Store) -> bool:
    return bool(store.value(query("graph/is_empty"))) and not store.value(query("graph/foreign_indexes"))


def suits(store: Store, stage: Stage) -> bool:
    """The tool reads line by line, so it is not given an id with a line break."""
    large = stage.fact_count >= LEAST_FACTS
    return (
        large and is_empty(store) and not any("\n" in one or "\r" in one for one in (*stage.entities, *stage.relations))
    )


def _write(folder: Path, stage: Stage) -> int:
    """The sources of an empty graph are numbered from 1, in their order."""
    count, types = 0, [naming.relationship_type(one) for one in stage.relations]
    sources = {
        bits: ";".join(str(at + 1) for at in range(len(stage.sources)) if bits >> at & 1)
        for bits in set(stage.mentions)
    }
    with (folder / "nodes.csv").open("w", encoding="utf-8", newline="") as stream:
        stream.write(":ID,kg_id,kg_sources:long[]\n")
        csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(
            (at, one, sources[stage.mentions[at]]) for one, at in stage.entities.items()
        )
    quoted = ['"' + one.replace('"', '""') + '"' for one in types]
    with (folder / "facts.csv").open("w", encoding="utf-8", newline="") as stream:
        stream.write(":START_ID,:TYPE,:END_ID,kg_sources:long[]\n")
        for (head, relation, tail), repeats in groupby(stage.facts(), itemgetter(0, 1, 2)):
            own = "1" if len(stage.sources) == 1 else ";".join(map(str, sorted({row[3] + 1 for row in repeats})))
            stream.write(f"{head},{quoted[relation]},{tail},{own}\n")
            count += 1
    return count


def fill(server: ManagedServer, store: Store, stage: Stage) -> dict[str, int] | None:
    """What it added; or None if the graph is no longer empty.

    The import is made beside the database, and swapped in.
    """
    log.info("Importing %s facts", f"{stage.fact_count:,}")
    with backup.beside(server) as scratch:
        count = _write(scratch, stage)
        files = f"--nodes=KgEntity={scratch.name}/nodes.csv", f"--relationships={scratch.name}/facts.csv"
        options = "--id-type=actual", "--legacy-style-quoting=false", f"--report-file={scratch.name}/report"
        server.admin("database", "import", "full", backup.DATABASE, *files, *options, backup.settings_of(scratch))
        # The writers' lock is held until the server stops, so nothing of kgneo's can arrive after the check.
        with writing(store):
            if not is_empty(store):
                return None
            with server.stopped():
                backup.swap_in(server, scratch)
    counts = {
        "entities added": len(stage.entities),
        "facts added": count,
        "facts already known": stage.fact_count - count,
    }
    stage.drop_bare_facts()
    return {name: number for name, number in counts.items() if number}
