"""The components of related entity finding (Bron, Balog and de Rijke, 2010)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from kgneo.maths.arrays import Floats


def _tables(shared: ArrayLike, first: ArrayLike, second: ArrayLike, total: int) -> tuple[Floats, Floats]:
    """The observed and the expected two-by-two tables of documents, flattened along the first axis."""
    a, rows, columns = np.broadcast_arrays(*(np.asarray(count, float) for count in (shared, first, second)))
    observed = np.maximum([a, rows - a, columns - a, total - rows - columns + a], 0)
    margins = [rows * columns, rows * (total - columns), (total - rows) * columns, (total - rows) * (total - columns)]
    return observed, np.maximum(np.array(margins) / total, 1e-12)


def chi_square(shared: ArrayLike, first: ArrayLike, second: ArrayLike, total: int) -> Floats:
    """χ², or 0 for a pair that meets less often than chance would have it."""
    observed, expected = _tables(shared, first, second, total)
    return np.where(observed[0] > expected[0], ((observed - expected) ** 2 / expected).sum(0), 0)


def log_likelihood(shared: ArrayLike, first: ArrayLike, second: ArrayLike, total: int) -> Floats:
    """Dunning's log-likelihood ratio, or 0 for a pair that meets less often than chance would have it."""
    observed, expected = _tables(shared, first, second, total)
    return np.where(observed[0] > expected[0], 2 * xlogy(observed, observed / expected).sum(0), 0)


def context_lift(counts: Floats, lengths: Floats, background: Floats, mean_length: float) -> Floats:
    """log(P(t|s, e) / P(t)) for each word t of the relation; their sum ranks as P(R|s, e) does.

    `counts` has a row for each document that mentions both entities. With none, the lift is 0.
    """
    if not len(counts):
        return np.zeros(len(background))
    smoothed = (counts + mean_length * background) / (lengths[:, None] + mean_length)
    return np.asarray(np.log(smoothed.mean(0) / background))
