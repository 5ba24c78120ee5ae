"""Pull all facts as arrays, and write scores back."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.maths.arrays import Ints
from kgneo.maths.hashing import mix
from kgneo.queries import query
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.writer import Statement

PAGE_FACTS = 1_000_000
PAGE_NODES = 100_000


@dataclass
class Projection:
    """Entities are numbered in the order of their ids. `nodes` are Neo4j's own ids, which are never stored.

    Parallel relationships are one edge here, so that a fact weighs no more for having several rows. `fact_count`
    counts each of them.
    """

    ids: list[str]
    nodes: Ints
    relations: list[str]
    heads: Ints
    kinds: Ints
    tails: Ints
    fact_count: int

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(np.concatenate([self.heads, self.tails]), minlength=len(self.ids))

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same entities and facts, in whatever order Neo4j returned them."""
        text = "\0".join([*self.ids, *self.relations, str(mix([self.heads, self.kinds, self.tails]).sum())])
        return hashlib.sha256(text.encode()).hexdigest()


def entity_nodes(store: Store) -> tuple[list[str], Ints, int]:
    """All entities' ids in order, their internal ids, and the number of relationships in the database."""
    found = store.read(query("store/entity_ids"))[0]
    order = sorted(range(len(found["ids"])), key=found["ids"].__getitem__)
    return [found["ids"][at] for at in order], np.array(found["nodes"], np.int64)[order], found["relationships"]


def rows_of(nodes: Ints, packed: Ints) -> tuple[Ints, Ints]:
    """The places among `nodes` of the heads and the tails of packed edges; -1 for any other node."""
    # The last slot of the table answers for every node above the entities' range.
    places = np.full(nodes.max(initial=0) + 2, -1)
    places[nodes] = np.arange(len(nodes))
    return places.take(packed >> 32, mode="clip"), places.take(packed & 0xFFFFFFFF, mode="clip")


def pull(store: Store) -> Projection:
    """Every entity and fact, as a few long lists of integers."""
    ids, nodes, relationships = entity_nodes(store)
    by_type: dict[str, list[Ints]] = {}
    pages = -(-relationships // PAGE_FACTS)
    for page in np.array_split(np.sort(nodes), pages) if pages > 1 else [None]:
        rows = (
            store.read(query("store/all_edges"))
            if page is None
            else store.read(query("store/edges_from"), nodes=page.tolist())
        )
        for kind, packed in rows:
            by_type.setdefault(naming.relation(kind), []).append(np.array(packed, np.int64))
    relations = sorted(by_type)
    edges = [np.unique(np.concatenate(by_type.pop(relation)), return_counts=True) for relation in relations]
    packed = np.concatenate([np.zeros(0, np.int64), *(distinct for distinct, _ in edges)])
    repeats = np.concatenate([np.zeros(0, np.int64), *(counts for _, counts in edges)])
    kinds = np.repeat(np.arange(len(relations)), [len(distinct) for distinct, _ in edges])
    heads, tails = rows_of(nodes, packed)
    facts = (heads >= 0) & (tails >= 0)
    used = np.bincount(kinds[facts], minlength=len(relations)) > 0
    return Projection(
        ids=ids,
        nodes=nodes,
        relations=[relation for relation, kept in zip(relations, used, strict=True) if kept],
        heads=heads[facts],
        kinds=(np.cumsum(used) - 1)[kinds[facts]],
        tails=tails[facts],
        fact_count=int(repeats[facts].sum()),
    )


def score_statements(graph: Projection, scores: Mapping[str, NDArray[Any] | None]) -> Iterator[Statement]:
    """Set a property of ours on every entity; None removes it. Each statement sets a page of entities."""
    for start in range(0, len(graph.ids), PAGE_NODES):
        page = slice(start, start + PAGE_NODES)
        columns = {name: None if one is None else one[page].tolist() for name, one in scores.items()}
        assignments = ", ".join(query("parts/set_score", name=name) for name in scores)
        parameters = {"nodes": graph.nodes[page].tolist(), "ids": graph.ids[page], **columns}
        yield query("store/write_scores", assignments=assignments), parameters
