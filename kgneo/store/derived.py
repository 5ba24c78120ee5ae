"""Keep derived nodes and relationships in step with what was computed, writing only what differs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.language.messages import message
from kgneo.maths.hashing import hashes, mix
from kgneo.progress import progress
from kgneo.queries import query
from kgneo.store import models
from kgneo.store.writer import Statement, Writer, statement

BATCH = 40_000


@dataclass
class Ends:
    """One end of each relationship, as a place in a list of ids."""

    label: str
    ids: Sequence[str]
    places: NDArray[np.integer]

    @classmethod
    def of(cls, label: str, ids: Sequence[str]) -> "Ends":
        numbers: dict[str, int] = {}
        places = np.array([numbers.setdefault(entity_id, len(numbers)) for entity_id in ids], np.int64)
        return cls(label, list(numbers), places)


@dataclass
class Links:
    """All the relationships of one type. A property's column is an array, or a list of texts or lists."""

    kind: str
    heads: Ends
    tails: Ends
    properties: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, kind: str, head: str, tail: str, rows: Sequence[Sequence[Any]], *names: str) -> "Links":
        """From rows of a head's id, a tail's id, and a value for each of the named properties."""
        columns = [[row[at] for row in rows] for at in range(2 + len(names))]
        return cls(
            kind, Ends.of(head, columns[0]), Ends.of(tail, columns[1]), dict(zip(names, columns[2:], strict=True))
        )


def write_links(writer: Writer, links: Links, compare_all: bool = False) -> None:
    """A node's relationships change within one transaction.

    A ledger with a digest of each node's list tells which to look at. It is gone while they are written, so
    after a crash all are compared.
    """
    store, name, heads = writer.store, f"ledger {links.kind}", links.heads
    writer.wait()
    stored = store.value(query("store/derived/count", kind=links.kind))
    if not stored and not len(heads.places):
        return
    keys, digests = hashes(heads.ids), np.zeros(len(heads.ids), np.uint64)
    columns = [keys[heads.places], hashes(links.tails.ids)[links.tails.places], *map(hashes, links.properties.values())]
    np.add.at(digests, heads.places, mix(columns))
    sizes = np.bincount(heads.places, minlength=len(heads.ids))
    ledger = None if compare_all else models.load(store, name)
    if ledger and ledger.data["count"] != stored:
        ledger = None
    changed = np.flatnonzero((sizes > 0) & ~np.isin(digests, ledger.arrays["digests"] if ledger else []))
    gone: list[str] = []
    if stored and not (ledger and np.isin(ledger.arrays["keys"], keys[sizes > 0]).all()):
        owners = store.value(query("store/derived/owners", kind=links.kind))
        gone = sorted(set(owners) - {heads.ids[at] for at in np.flatnonzero(sizes).tolist()})
    if ledger and not len(changed) and not gone:
        return
    writer.write(statement("store/delete_model", name=name))
    with progress(message("progress.writing", kind=links.kind), int(sizes[changed].sum())) as advance:
        for start in range(0, len(gone), BATCH // 20):
            writer.submit(*_changes(writer, links, gone[start : start + BATCH // 20], np.zeros(0, np.int64)))
        for owners, rows in _batches(heads, changed, sizes):
            writer.submit(*_changes(writer, links, owners if stored else [], rows))
            advance(len(rows))
    arrays = {"keys": keys[sizes > 0], "digests": digests[sizes > 0]}
    writer.write(models.save(name, models.Model({"count": len(heads.places)}, arrays), "ledger"))


def _batches(heads: Ends, changed: NDArray[Any], sizes: NDArray[Any]) -> Iterator[tuple[list[str], NDArray[Any]]]:
    rows = np.flatnonzero(np.isin(heads.places, changed))
    rows = rows[np.argsort(heads.places[rows], kind="stable")]
    ends = np.cumsum(sizes[changed])
    cuts = np.flatnonzero(np.diff(ends // BATCH)) + 1
    for owners, part in zip(np.split(changed, cuts), np.split(rows, ends[cuts - 1]), strict=True):
        yield [heads.ids[at] for at in owners.tolist()], part


def _pick(column: Any, rows: NDArray[Any]) -> list[Any]:
    return list(column[rows].tolist()) if isinstance(column, np.ndarray) else [column[at] for at in rows.tolist()]


def _changes(writer: Writer, links: Links, owners: list[str], rows: NDArray[Any]) -> list[Statement]:
    """What turns the stored relationships of `owners` into `rows`."""
    slots = {"kind": links.kind, "head": links.heads.label, "tail": links.tails.label}
    statements = []
    if owners:
        edges = writer.store.value(query("store/derived/stored", **slots), ids=owners, keys=list(links.properties))
        stored = {(head, tail): (edge, values) for edge, head, tail, values in edges}
        ends = [_pick(side.ids, side.places[rows]) for side in (links.heads, links.tails)]
        columns = [_pick(values, rows) for values in links.properties.values()]
        kept = [
            old[0] if (old := stored.get((head, tail))) and old[1] == values else None
            for head, tail, *values in zip(*ends, *columns, strict=True)
        ]
        rows = rows[np.array([edge is None for edge in kept], bool)]
        if stale := sorted({edge for edge, *_ in edges} - set(kept)):
            statements.append(statement("store/derived/delete", edges=stale, kind=links.kind))
    if len(rows):
        parameters: dict[str, Any] = {name: _pick(column, rows) for name, column in links.properties.items()}
        for role, side in (("head", links.heads), ("tail", links.tails)):
            used, places = np.unique(side.places[rows], return_inverse=True)
            parameters |= {f"{role}_ids": _pick(side.ids, used), f"{role}s": places.tolist()}
        assigned = ", ".join(query("parts/property", name=name) for name in links.properties)
        statements.append((query("store/derived/create", properties=assigned, **slots), parameters))
    return statements


def write_nodes(writer: Writer, label: str, rows: Sequence[dict[str, Any]]) -> None:
    """Make the nodes with a label equal to rows of properties, each with a `kg_id`."""
    writer.wait()
    stored = {row["kg_id"]: row for row in writer.store.value(query("store/derived/nodes", label=label))}
    changed = [row for row in rows if stored.pop(row["kg_id"], None) != row]
    gone, step = list(stored), BATCH // 10
    for start in range(0, len(changed), step):
        writer.submit((query("store/derived/save_nodes", label=label), {"rows": changed[start : start + step]}))
    for start in range(0, len(gone), step):
        writer.submit((query("store/derived/delete_nodes", label=label), {"ids": gone[start : start + step]}))
    writer.wait()
