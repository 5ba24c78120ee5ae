"""Every entity's nearest by the Jaccard similarity of neighbour sets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgneo.maths import compiled


def undirected(heads: NDArray[np.integer], tails: NDArray[np.integer], size: int) -> sparse.csr_array:
    """Each row holds an entity's distinct neighbours, itself left out."""
    apart = heads != tails
    ends = np.concatenate([heads[apart], tails[apart]]), np.concatenate([tails[apart], heads[apart]])
    return sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))


def top_jaccard(adjacency: sparse.csr_array, k: int, hub: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For each row, the `k` best other rows (-1 where there are fewer) and their scores; ties go to the lower.

    A neighbour with more than `hub` neighbours counts in the scores, but does not by itself make a candidate.
    """
    degrees = np.diff(adjacency.indptr).astype(np.int64)
    hubs = sparse.csr_array(adjacency.multiply(degrees > hub))
    hubs.eliminate_zeros()
    best = np.full((len(degrees), k), -1)
    scores = np.zeros((len(degrees), k))
    arrays = (one.astype(np.int64) for one in (adjacency.indptr, adjacency.indices, hubs.indptr, hubs.indices))
    _fill(*arrays, degrees, hub, best, scores)
    return best, scores


@compiled.exact
def _fill(
    starts: Any, ends: Any, hub_starts: Any, hub_ends: Any, degrees: Any, hub: int, best: Any, scores: Any
) -> None:
    size, k = best.shape
    shared = np.zeros(size, np.int32)
    touched = np.empty(size, np.int64)
    owner = np.full(size, -1)
    for row in range(size):
        count = 0
        for middle in ends[starts[row] : starts[row + 1]]:
            owner[middle] = row
            if degrees[middle] <= hub:
                for other in ends[starts[middle] : starts[middle + 1]]:
                    if shared[other] == 0:
                        touched[count] = other
                        count += 1
                    shared[other] += 1
        own_hubs = hub_starts[row + 1] - hub_starts[row]
        for other in touched[:count]:
            common = shared[other]
            shared[other] = 0
            total = degrees[row] + degrees[other]
            if other == row or common + own_hubs < scores[row, k - 1] * (total - common - own_hubs) - 1e-9:
                continue
            for middle in hub_ends[hub_starts[other] : hub_starts[other + 1]]:
                common += owner[middle] == row
            score = common / (total - common)
            at = k
            while at and (score > scores[row, at - 1] or (score == scores[row, at - 1] and other < best[row, at - 1])):
                at -= 1
            if at < k:
                for moved in range(k - 1, at, -1):
                    scores[row, moved], best[row, moved] = scores[row, moved - 1], best[row, moved - 1]
                scores[row, at], best[row, at] = score, other
