"""Fill an empty managed graph with Neo4j's import tool: the entities, their names and the bare facts.

All else then goes the usual way, which adds only what is lacking.
"""

from kgneo.ingest.stage import Stage
from kgneo.language.messages import message
from kgneo.loading import import_files
from kgneo.loading.merge import Merge
from kgneo.progress import log
from kgneo.queries import query
from kgneo.server import backup
from kgneo.server.managed import ManagedServer
from kgneo.server.swap import DATABASE
from kgneo.store.connection import Store
from kgneo.store.writer import writing

LEAST_FACTS = 1_000_000


def is_empty(store: Store) -> bool:
    return bool(store.value(query("store/graph/is_empty"))) and not store.value(query("store/graph/foreign_indexes"))


def suits(store: Store, stage: Stage) -> bool:
    large = stage.fact_count >= LEAST_FACTS
    return large and is_empty(store) and all(map(import_files.fits, (*stage.entities, *stage.relations)))


def fill(server: ManagedServer, store: Store, stage: Stage) -> dict[str, int] | None:
    """What it added; or None if the graph is no longer empty.

    The import is made beside the database, and swapped in.
    """
    log.info(message("progress.importing", count=stage.fact_count))
    with backup.beside(server) as scratch:
        batches = Merge(store, None, stage, replace=False).entity_changes()
        nodes = import_files.write_nodes(scratch, stage, (row for batch in batches for row in batch.created))
        facts, count = import_files.write_facts(scratch, stage)
        buffer = import_files.buffer_option(scratch)
        options = *import_files.OPTIONS, f"--report-file={scratch.name}/report", backup.settings_of(scratch)
        server.admin("database", "import", "full", DATABASE, *nodes, facts, *options, buffer)
        # The writers' lock is held until the server stops, so nothing of kgneo's can arrive after the check.
        with writing(store):
            if not is_empty(store):
                stage.written.clear()
                return None
            with server.stopped():
                backup.swap_in(server, scratch)
    staged = stage.fact_count
    stage.drop_bare_facts()
    counts = {
        "entities added": len(stage.entities),
        "facts added": count,
        "facts already known": staged - stage.fact_count - count,
    }
    return {name: number for name, number in counts.items() if number}
