"""The entities that exist only because the log names them."""

from contextlib import closing

from kgneo.ingest.stage import Stage
from kgneo.loading.changes import Changes
from kgneo.loading.merge import ENTITY_BATCH, Merge
from kgneo.loading.removed import without_removed
from kgneo.queries import query
from kgneo.store import entities, log
from kgneo.store.writer import Writer

SOURCE = "the log"


def create(writer: Writer, items: list[str]) -> list[str]:
    """Make entities of those that the graph lacks, unless they were removed from it, and return them."""
    if unknown := without_removed(writer.store, log.missing(writer.store, "KgEntity", items)):
        with closing(Stage()) as stage:
            for item in unknown:
                stage.entity(item, stage.source(SOURCE))
            Merge(writer.store, writer, stage, replace=False).run()
    return unknown


def drop(writer: Writer, ids: list[str]) -> int:
    """Delete those that only the log gave, and to which nothing has been added since."""
    store, count = writer.store, 0
    for source in [number for name, number in store.read(query("loading/load/sources")) if name == SOURCE]:
        for start in range(0, len(ids), ENTITY_BATCH):
            changes = Changes()
            bare = store.value(query("events/bare_items"), ids=ids[start : start + ENTITY_BATCH], source=source)
            for entity in entities.read(store, bare).values():
                if not (entity.types or entity.attributes or entity.description()):
                    changes.delete(entity)
            writer.write(*changes.statements())
            count += len(changes.deleted)
    return count
