"""The best few of many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]


def best(scores: NDArray[Any], k: int) -> Places:
    """The places of the `k` highest scores, best first; ties go to the lower place."""
    if k >= len(scores):
        return np.argsort(-scores, kind="stable")
    near = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
    return near[np.argsort(-scores[near], kind="stable")[:k]]


def ranks_in_groups(groups: NDArray[Any]) -> Places:
    """For sorted groups, each row's place within its group."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def best_in_groups(groups: NDArray[Any], scores: NDArray[Any], k: int) -> Places:
    """The places of each group's `k` highest scores, by group and then best first."""
    order = np.lexsort((-scores, groups))
    return order[ranks_in_groups(groups[order]) < k]


def best_except(scores: NDArray[Any], excluded: NDArray[Any], k: int) -> Places:
    """As `best`, leaving out some places."""
    scores = scores.astype(float)
    scores[excluded] = -np.inf
    places = best(scores, k)
    return np.asarray(places[np.isfinite(scores[places])])
