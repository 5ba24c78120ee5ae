"""The exact best choice of one option from each of several lists, where pairs of options score too."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

ASSIGNMENTS = 100_000


def affordable(sizes: Sequence[int]) -> list[int]:
    """Shorten the longest lists, the last first, until all assignments can be tried."""
    kept = list(sizes)
    while math.prod(kept) > ASSIGNMENTS:
        kept[max(range(len(kept)), key=lambda at: (kept[at], at))] -= 1
    return kept


def best_assignment(
    local: Sequence[NDArray[np.float64]], pairs: Mapping[tuple[int, int], NDArray[np.float64]]
) -> list[int]:
    """The argmax of Σ local[i][x_i] + Σ pairs[i, j][x_i, x_j] over i < j. Ties go to earlier options."""
    shape = [len(scores) for scores in local]
    total = np.zeros(shape)
    for axes, scores in [*(((at,), one) for at, one in enumerate(local)), *pairs.items()]:
        total += scores.reshape([size if at in axes else 1 for at, size in enumerate(shape)])
    return [int(one) for one in np.unravel_index(total.argmax(), shape)]
