"""PageRank (Brin and Page, 1998)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

DAMPING = 0.85


def pagerank(
    heads: NDArray[np.integer],
    tails: NDArray[np.integer],
    size: int,
    damping: float = DAMPING,
    tolerance: float = 1e-8,
) -> NDArray[np.float64]:
    """Scores that sum to 1, within `tolerance` (L1) of the exact ones.

    Every edge counts, parallel ones too. A node with no way out shares its score among all nodes.
    """
    if not len(heads):
        raise ValueError("PageRank needs at least one edge")
    share = damping / np.maximum(np.bincount(heads, minlength=size), 1)
    # Building the matrix sorts its rows, so the scores do not depend on the order of the edges, to the last bit.
    links = sparse.csr_array((share[heads], (tails.astype(np.int32), heads.astype(np.int32))), shape=(size, size))
    scores = np.full(size, 1 / size)
    while True:
        new = links @ scores
        new += (1 - new.sum()) / size
        change = np.abs(new - scores).sum()
        scores = new
        # Each round shrinks the error by the damping factor, which bounds what is left.
        if change * damping / (1 - damping) < tolerance:
            return np.asarray(scores)
