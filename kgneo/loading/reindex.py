"""Bring the name and text indexes in line with entities that were edited outside kgneo."""

import hashlib
from collections import defaultdict
from typing import NamedTuple

from kgneo.language import names
from kgneo.loading.changes import index_entries
from kgneo.queries import query
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement

BATCH = 20_000


class Reindexed(NamedTuple):
    """How many entries were out of date, and a fingerprint of all entities' text and types."""

    changed: int
    fingerprint: str


def reindex(store: Store, writer: Writer | None) -> Reindexed:
    """With no writer, only count."""
    digest = hashlib.sha256()
    wanted: dict[str, list[str]] = defaultdict(list)
    changed = 0
    for page in entities.pages(store):
        rows = []
        for entity in page:
            entries = index_entries(entity)
            digest.update(repr((entity.id, entity.types, entries)).encode())
            # Models read attributes that are not text too, so they are stale once one of those is hidden.
            hidden = entity.properties.keys() - entity.shown.keys()
            digest.update("\0".join(sorted(hidden)).encode())
            for key in names.index_keys(entries["kg_names"]):
                wanted[key].append(entity.id)
            if any(entity.properties.get(name) != value for name, value in entries.items()):
                rows.append([entity.id, entries, [], []])
        changed += len(rows)
        if writer and rows:
            writer.submit(statement("loading/load/update_entities", rows=rows))
    keys = []
    after = ""
    while found := store.value(query("loading/name_page"), after=after, limit=BATCH * 5):
        after = found[-1][0]
        for key, listed in found:
            ids = wanted.pop(key, [])
            if set(ids) != set(listed):
                keys.append([key, ids, listed])
    keys += [[key, ids, []] for key, ids in wanted.items()]
    if writer:
        for start in range(0, len(keys), BATCH):
            writer.submit(statement("loading/load/index_names", rows=keys[start : start + BATCH]))
        writer.wait()
    return Reindexed(changed + len(keys), digest.hexdigest())
