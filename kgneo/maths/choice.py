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
    stiffness: Floats,
    signs: Floats,
) -> Floats:
    """The weights that make the right options likeliest, each pulled towards its prior by its stiffness.

    The rows of `features` are the options of all examples, `sizes` to each. Every example has one more
    option, "none of these", with a score of 0; it is the right one where no row is. A weight keeps to
    its sign where that is not 0.
    """
    example = np.repeat(np.arange(len(sizes)), sizes)
    none_right = np.bincount(example, right, len(sizes)) == 0
    # Features on one scale converge in far fewer rounds.
    scale = 1 / np.sqrt(features.power(2).T @ (importance / np.maximum(sizes, 1))[example] + stiffness)

    def loss(step: Floats) -> tuple[float, Floats]:
        moved = step * scale
        odds = np.exp(np.clip(features @ (prior + moved), -200, 200))
        everything = np.bincount(example, odds, len(sizes)) + 1
        wanted = np.bincount(example, odds * right, len(sizes)) + none_right
        error = odds * ((importance / everything)[example] - right * (importance / wanted)[example])
        value = importance @ np.log(everything / wanted) + stiffness @ moved**2 / 2
        return value, (features.T @ error + stiffness * moved) * scale

    zero = -prior / scale
    bounds = optimize.Bounds(np.where(signs > 0, zero, -np.inf), np.where(signs < 0, zero, np.inf))
    found = optimize.minimize(
        loss, np.zeros(len(prior)), jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": 400}
    )
    return np.asarray(prior + found.x * scale)
