"""Measures, with their uncertainty."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.maths.intervals import Z95, wilson


def share(name: str, outcomes: Sequence[bool]) -> dict[str, Any]:
    """The share of true outcomes, with its Wilson 95% interval and the number of rows; nothing for no rows."""
    if not (count := len(outcomes)):
        return {}
    rate = sum(outcomes) / count
    interval = [round(end, 3) for end in wilson(rate, count)]
    return {name: round(rate, 3), f"{name}_interval": interval, f"{name}_rows": count}


def roc_auc(scores: NDArray[Any], right: NDArray[np.bool_]) -> float:
    """The chance that a right row outscores a wrong one, ties counting half."""
    wrong = np.sort(scores[~right])
    below = np.searchsorted(wrong, scores[right], "left") + np.searchsorted(wrong, scores[right], "right")
    return float(below.mean() / 2 / len(wrong))


def percentile(values: Sequence[float], percent: float) -> float:
    return float(np.percentile(values, percent))


def ndcg(ranked_grades: Sequence[float], all_grades: Sequence[float], k: int = 10, *, linear: bool = False) -> float:
    """Normalised discounted cumulative gain at k. It is 0 where nothing is relevant.

    A result's gain is 2^grade - 1, or the grade itself if `linear`, which suits counts.
    """

    def dcg(grades: Sequence[float]) -> float:
        gains = grades[:k] if linear else [2**grade - 1 for grade in grades[:k]]
        return float(sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains)))

    ideal = dcg(sorted(all_grades, reverse=True))
    return dcg(ranked_grades) / ideal if ideal else 0.0


def mean_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% interval."""
    mean = float(np.mean(values))
    spread = Z95 * float(np.std(values, ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.inf
    return mean, mean - spread, mean + spread


def mean(name: str, values: Sequence[float]) -> dict[str, Any]:
    """As `share`, for a mean."""
    if not values:
        return {}
    centre, *interval = (round(one, 3) for one in mean_interval(values))
    return {name: centre, f"{name}_interval": interval, f"{name}_rows": len(values)}
