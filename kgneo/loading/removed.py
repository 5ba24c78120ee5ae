"""Remember which entities were removed from a graph with a log, so that a late event does not make them entities again.

Only a hash of each id is kept, since an id can tell of a person.
"""

import hashlib
from collections.abc import Iterable

from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement


def remember(ids: Iterable[str]) -> list[Statement]:
    hashes = sorted(map(_hash, ids))
    return [statement("loading/remove/remember", hashes=hashes)] if hashes else []


def without_removed(store: Store, ids: list[str]) -> list[str]:
    if not ids:
        return []
    hashes = {value for (batch,) in store.read(query("loading/remove/remembered")) for value in batch}
    return [entity_id for entity_id in ids if _hash(entity_id) not in hashes] if hashes else ids


def _hash(entity_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(entity_id.encode(), digest_size=8).digest(), signed=True)
