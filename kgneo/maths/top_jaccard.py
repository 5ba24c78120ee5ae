"""Every entity's nearest by the Jaccard similarity of neighbour sets."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgneo.maths import compiled

PARTS = 8
# A neighbour costs the square of its degree. All together may cost this much, or so much for each neighbour listed.
STEPS, STEPS_EACH = 2_000_000_000, 100


def undirected(heads: NDArray[np.integer], tails: NDArray[np.integer], size: int) -> sparse.csr_array:
    """Each row holds an entity's distinct neighbours, itself left out."""
    apart = heads != tails
    ends = np.concatenate([heads[apart], tails[apart]]), np.concatenate([tails[apart], heads[apart]])
    return sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))


def affordable_hub(adjacency: sparse.csr_array, most: int) -> int:
    """The highest `hub`, up to `most`, with which the work grows no faster than the graph."""
    counts = np.bincount(np.diff(adjacency.indptr), minlength=most + 1)[: most + 1]
    steps = np.cumsum(counts * np.arange(most + 1) ** 2)
    return int(np.searchsorted(steps, max(STEPS, STEPS_EACH * adjacency.nnz), "right")) - 1


def top_jaccard(
    adjacency: sparse.csr_array, k: int, hub: int, each: Callable[..., Iterable[Any]] = map
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For each row, the `k` best other rows (-1 where there are fewer) and their scores; ties go to the lower.

    A neighbour with more than `hub` neighbours counts in the scores, but does not by itself make a candidate.
    `each` maps the work over parts of the rows.
    """
    degrees = np.diff(adjacency.indptr).astype(np.int64)
    hubs = sparse.csr_array(adjacency.multiply(degrees > hub))
    hubs.eliminate_zeros()
    arrays = [
        one.astype(np.int32, copy=False) for one in (adjacency.indptr, adjacency.indices, hubs.indptr, hubs.indices)
    ]
    parts = np.array_split(np.arange(len(degrees)), PARTS)
    best, scores = map(np.concatenate, zip(*each(partial(_part, arrays, degrees, hub, k), parts), strict=True))
    return best, scores


def _part(arrays: list[Any], degrees: Any, hub: int, k: int, rows: Any) -> tuple[Any, Any]:
    best, scores = np.full((len(rows), k), -1, np.int32), np.zeros((len(rows), k))
    _fill(*arrays, degrees, hub, rows, best, scores)
    return best, scores


@compiled.exact
def _fill(
    starts: Any, ends: Any, hub_starts: Any, hub_ends: Any, degrees: Any, hub: int, rows: Any, best: Any, scores: Any
) -> None:
    size, k = len(degrees), best.shape[1]
    shared = np.zeros(size, np.int32)
    touched = np.empty(size, np.int64)
    owner = np.full(size, -1)
    for place, row in enumerate(rows):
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
            if other == row or common + own_hubs < scores[place, k - 1] * (total - common - own_hubs) - 1e-9:
                continue
            for middle in hub_ends[hub_starts[other] : hub_starts[other + 1]]:
                common += owner[middle] == row
            score = common / (total - common)
            at = k
            while at and (
                score > scores[place, at - 1] or (score == scores[place, at - 1] and other < best[place, at - 1])
            ):
                at -= 1
            if at < k:
                for moved in range(k - 1, at, -1):
                    scores[place, moved], best[place, moved] = scores[place, moved - 1], best[place, moved - 1]
                scores[place, at], best[place, at] = score, other
