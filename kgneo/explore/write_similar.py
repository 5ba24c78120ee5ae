"""Write each entity's nearest by Jaccard back as scored relationships."""

from collections.abc import Iterator

import numpy as np

from kgneo import limits
from kgneo.maths.top_jaccard import top_jaccard, undirected
from kgneo.store.connection import Store
from kgneo.store.projection import Projection
from kgneo.store.queries import query
from kgneo.store.writer import Statement, statement

TOP = 10
ENTITIES_AT_ONCE = 4_000


def similar_statements(store: Store, graph: Projection) -> Iterator[list[Statement]]:
    """One transaction's statements at a time. An entity's list changes within one, and only where it differs."""
    adjacency = undirected(graph.heads, graph.tails, len(graph.ids))
    best, scores = top_jaccard(adjacency, TOP, limits.HUB_DEGREE)
    for start in range(0, len(graph.ids), ENTITIES_AT_ONCE):
        rows, ranks = np.nonzero(best[start : start + ENTITIES_AT_ONCE] >= 0)
        rows += start
        others, values = best[rows, ranks], scores[rows, ranks]
        nodes = graph.nodes[start : start + ENTITIES_AT_ONCE].tolist()
        edges, *columns = store.read(query("build/stored_similar"), nodes=nodes)[0]
        stored = {link: edge for edge, link in zip(edges, zip(*columns, strict=True), strict=True)}
        wanted = zip(graph.nodes[rows].tolist(), graph.nodes[others].tolist(), values.tolist(), strict=True)
        kept = [stored.get(link) for link in wanted]
        new = np.array([edge is None for edge in kept], bool)
        statements = []
        if stale := sorted(set(edges) - set(kept)):
            statements.append(statement("build/delete_similar", edges=stale))
        if new.any():
            used, places = np.unique([rows[new], others[new]], return_inverse=True)
            heads, tails = places.reshape(2, -1).tolist()
            ids = [graph.ids[row] for row in used.tolist()]
            statements.append(
                statement("build/create_similar", ids=ids, heads=heads, tails=tails, scores=values[new].tolist())
            )
        yield statements
