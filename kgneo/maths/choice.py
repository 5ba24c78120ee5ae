"""Fit a linear score to examples of the right choice among options (a conditional logit)."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from kgneo.maths.arrays import Floats


def fit_choice(
    features: sparse.csr_array,
    sizes: NDArray[np.int64],
    right: NDArray[np.bool_],
    importance: Floats,
    prior: Floats,
    l2: Floats,
    signs: Floats,
) -> Floats:
    """The weights that make the right options likeliest, each pulled towards its prior by an L2 penalty.

    The rows of `features` are the options of all examples, `sizes` to each. Every example has one more
    option, "none of these", with a score of 0; it is the right one where no row is. A weight keeps to
    its sign where that is not 0.
    """
    example = np.repeat(np.arange(len(sizes)), sizes)
    none_right = np.bincount(example, right, len(sizes)) == 0
    # Features on the same scale converge in far fewer rounds.
    scale = 1 / np.sqrt(features.power(2).T @ (importance / np.maximum(sizes, 1))[example] + l2)

    def loss(step: Floats) -> tuple[float, Floats]:
        offsets = step * scale
        odds = np.exp(np.clip(features @ (prior + offsets), -200, 200))
        partition = np.bincount(example, odds, len(sizes)) + 1
        right_mass = np.bincount(example, odds * right, len(sizes)) + none_right
        residuals = odds * ((importance / partition)[example] - right * (importance / right_mass)[example])
        value = importance @ np.log(partition / right_mass) + l2 @ offsets**2 / 2
        return value, (features.T @ residuals + l2 * offsets) * scale

    zero = -prior / scale
    bounds = optimize.Bounds(np.where(signs > 0, zero, -np.inf), np.where(signs < 0, zero, np.inf))
    solution = optimize.minimize(
        loss, np.zeros(len(prior)), jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": 400}
    )
    return np.asarray(prior + solution.x * scale)
