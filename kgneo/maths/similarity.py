"""Similarities of neighbour sets. Each takes numbers or arrays.

`shared` is the size of the two sets' intersection, `first` and `second` are their sizes, and `total` is the
number of entities. All are 0 where nothing is shared.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgneo.maths.arrays import Floats

# The share of NGD in `coherence`.
GAMMA = 0.5


def intersection(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    """Of two sorted sets, in time that follows the smaller."""
    if len(first) > len(second):
        first, second = second, first
    return first[second.take(second.searchsorted(first), mode="clip") == first] if len(first) else first


def jaccard(shared: ArrayLike, first: ArrayLike, second: ArrayLike) -> Floats:
    return np.asarray(shared / np.maximum(np.add(first, second) - shared, 1))


def pmi(shared: ArrayLike, first: ArrayLike, second: ArrayLike, total: int) -> Floats:
    """How many times more neighbours are shared than chance would give. Standard PMI is its logarithm."""
    return np.asarray(np.multiply(shared, float(total)) / np.maximum(np.multiply(first, second, dtype=float), 1))


def ngd(shared: ArrayLike, first: ArrayLike, second: ArrayLike, total: int) -> Floats:
    """One minus the normalised Google distance (Milne and Witten, 2008), clamped to [0, 1]."""
    above = np.log(np.maximum(np.maximum(first, second), 1) / np.maximum(shared, 1))
    below = np.log(total / np.maximum(np.minimum(first, second), 1))
    distance = np.where(below > 0, above / np.maximum(below, 1e-12), 0)
    return np.where(np.greater(shared, 0), np.clip(1 - distance, 0, 1), 0)


def neighbourhood_cosine(shared: ArrayLike, first: ArrayLike, second: ArrayLike, adjacent: ArrayLike) -> Floats:
    """The cosine of distributional vectors where each neighbourhood, its centre included, is a document."""
    return np.asarray(np.add(shared, np.multiply(adjacent, 2)) / np.sqrt(np.add(first, 1.0) * np.add(second, 1)))


def adamic_adar(degrees: ArrayLike) -> Floats:
    """What each shared neighbour adds, given its degree."""
    return np.where(np.greater(degrees, 1), 1 / np.log(np.maximum(degrees, 2)), 0)


def relatedness(forward: Iterable[tuple[int, int]], backward: Iterable[tuple[int, int]]) -> float:
    """The strength of the facts that join two entities, in whichever direction is the stronger.

    Each fact (e1, r, e2) is given as (|T(e1, r)|, |H(r, e2)|): a one-to-one fact counts 1.
    """
    return max(sum(2 / (tails + heads) for tails, heads in facts) for facts in (forward, backward))


def coherence(ngd_similarity: float, relation_relatedness: float) -> float:
    return GAMMA * ngd_similarity + (1 - GAMMA) * relation_relatedness
