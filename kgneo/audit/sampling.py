"""Stratified sampling of facts for people to judge, and the accuracy that a judged sample gives."""

import numpy as np

from kgneo.audit.estimate import effective_size
from kgneo.maths.arrays import Column
from kgneo.maths.intervals import wilson

# No script fits these. They affect the interval's width, and cannot bias the estimate.
STRATUM_BOUNDS = (0.3, 0.7, 0.93, 0.985)
UNJUDGED_STRATUM = len(STRATUM_BOUNDS) + 1
STRATA = UNJUDGED_STRATUM + 1
UNJUDGED_ACCURACY = 0.9
# A stratum's expected accuracy is kept within these, so that it is sampled even if the audit is wrongly sure of it.
ACCURACY_BOUNDS = (0.03, 0.97)
# Added to both the right and the wrong of a stratum: one in which all agreed is not therefore certain.
PSEUDO_COUNT = 0.25


def strata(probabilities: Column) -> Column:
    """Each fact's stratum, by its probability of being right. Those with NaN are a stratum too."""
    return np.where(np.isnan(probabilities), UNJUDGED_STRATUM, np.digitize(probabilities, STRATUM_BOUNDS))


def allocation(groups: Column, probabilities: Column, weights: Column, count: int) -> Column:
    """How many of `count` facts to draw from each stratum, by Neyman allocation."""
    sizes, stratum_weights = np.bincount(groups, minlength=STRATA), np.bincount(groups, weights, STRATA)
    expected_right = np.bincount(groups, np.nan_to_num(probabilities, nan=UNJUDGED_ACCURACY), STRATA)
    means = np.clip(expected_right / np.maximum(sizes, 1), *ACCURACY_BOUNDS)
    shares = stratum_weights * np.sqrt(means * (1 - means))
    drawn = np.zeros(STRATA, np.int64)
    for _ in range(min(count, len(groups))):
        drawn[np.argmax(np.where(drawn < sizes, shares / (drawn + 0.01), -1))] += 1
    return drawn


def stratified(groups: Column, right: Column, weights: Column, shares: dict[int, float]) -> tuple[float, list[float]]:
    """The mean of the strata's means, and a Wilson interval at the sample's effective size."""
    accuracy = variance = 0.0
    for group, share in shares.items():
        size = effective_size(weights[groups == group])
        mean = float(np.average(right[groups == group], weights=weights[groups == group]))
        smoothed = (mean * size + PSEUDO_COUNT) / (size + 2 * PSEUDO_COUNT)
        accuracy += share * mean
        variance += share**2 * smoothed * (1 - smoothed) / size
    count = max(accuracy * (1 - accuracy) / variance, 1) if 0 < accuracy < 1 - 1e-9 else len(groups)
    return accuracy, wilson(min(accuracy, 1), count)
