"""PageRank (Brin and Page, 1998), with edge weights or with those of Xing and Ghorbani (2004)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgneo.maths.arrays import Floats

DAMPING = 0.85
Nodes = NDArray[np.integer]


def pagerank(
    heads: Nodes,
    tails: Nodes,
    size: int,
    weights: NDArray[Any] | None = None,
    damping: float = DAMPING,
    tolerance: float = 1e-8,
) -> Floats:
    """Scores that sum to 1, within `tolerance` (L1) of the exact ones.

    Every edge counts, parallel ones too. A node with no way out shares its score among all nodes.
    """
    if not len(heads):
        raise ValueError("PageRank needs at least one edge")
    share = (damping / np.maximum(np.bincount(heads, weights, size), 1e-300))[heads]
    links = _matrix(heads, tails, size, share if weights is None else share * weights)
    scores = np.full(size, 1 / size)
    while True:
        new = links @ scores
        new += (1 - new.sum()) / size
        change = np.abs(new - scores).sum()
        scores = new
        # Each round shrinks the error by the damping factor, which bounds what is left.
        if change * damping / (1 - damping) < tolerance:
            return np.asarray(scores)


def _matrix(heads: Nodes, tails: Nodes, size: int, shares: Floats) -> sparse.csr_array:
    """Building it sorts its rows, so the scores do not depend on the order of the edges, to the last bit."""
    return sparse.csr_array((shares, (tails.astype(np.int32), heads.astype(np.int32))), shape=(size, size))


def xing_ghorbani(heads: Nodes, tails: Nodes, size: int, damping: float = DAMPING, tolerance: float = 1e-10) -> Floats:
    """A link passes on its target's share of the in-links, times its share of the out-links, among its siblings.

    The edges must be distinct. Scores start at 1 - damping.
    """
    shares = np.full(len(heads), damping)
    for ends in (tails, heads):
        degrees = np.bincount(ends, minlength=size)[tails]
        shares *= degrees / np.maximum(np.bincount(heads, degrees, size), 1)[heads]
    links, scores = _matrix(heads, tails, size, shares), np.ones(size)
    while np.abs((new := 1 - damping + links @ scores) - scores).sum() > tolerance * size:
        scores = new
    return np.asarray(new)
