"""A linear ranker with a listwise softmax loss (ListNet's top-one loss; Cao and others, 2007), by Newton's method.

It suits a few dense features and many rows, where it needs about ten passes. `choice.py` fits many sparse features.
"""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from kgneo.maths.arrays import Column

# Settings of the solver. They change how soon it converges, and not to what.
MAX_ITERATIONS = 20
START_SHARE_OF_PRIOR = 0.3
HESSIAN_JITTER = 0.1
STEP_SIZES = (1, 0.4, 0.1, 0.02, 0.003, 0)
ARMIJO_SLOPE = 0.2
TOLERANCE = 1e-4


def fit_listwise(
    lists: Sequence[tuple[Column, Column]], prior: Column, l2: float, lower: Column, upper: Column
) -> Column:
    """The weights w, between `lower` and `upper`, that minimise

        -Σ targets · log softmax(features @ w)  +  l2 / 2 * |w - prior|²

    Each list is a pair: features (rows, weights) and non-negative targets (rows,), which are not all 0.
    """
    features = np.concatenate([rows for rows, _ in lists])
    targets = np.concatenate([grades for _, grades in lists])
    sizes = np.array([len(grades) for _, grades in lists])
    starts = np.append(0, np.cumsum(sizes)[:-1])
    list_mass = np.add.reduceat(targets, starts)
    target_features = targets.astype(np.float32) @ features

    def evaluate(weights: Column) -> tuple[Column, float]:
        """Each row's softmax probability times its list's mass, and the loss."""
        scores = features @ weights.astype(np.float32)
        peaks = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(peaks, sizes))
        totals = np.add.reduceat(odds, starts)
        penalty = l2 * ((weights - prior) ** 2).sum() / 2
        loss = list_mass @ (np.log(totals) + peaks) - target_features @ weights + penalty
        return (odds * np.repeat(list_mass / totals, sizes)).astype(np.float32), float(loss)

    weights = np.clip(START_SHARE_OF_PRIOR * prior, lower, upper)
    expected, loss = evaluate(weights)
    for _ in range(MAX_ITERATIONS):
        expected_features = np.add.reduceat(features * expected[:, None], starts).astype(float)
        gradient = expected_features.sum(0) - target_features + l2 * (weights - prior)
        weighted = features * np.sqrt(expected)[:, None]
        hessian = weighted.T @ weighted - expected_features.T @ (expected_features / list_mass[:, None])
        hessian += (l2 + HESSIAN_JITTER) * np.eye(len(prior))
        step = _newton_step(gradient, hessian, lower - weights, upper - weights)
        for size in STEP_SIZES:
            expected, next_loss = evaluate(weights + size * step)
            if next_loss <= loss + ARMIJO_SLOPE * size * (gradient @ step):
                break
        improvement = loss - next_loss
        weights, loss = weights + size * step, next_loss
        if improvement < TOLERANCE * list_mass.sum():
            break
    return np.asarray(weights)


def _newton_step(gradient: Column, hessian: Column, lower: Column, upper: Column) -> Column:
    """The minimum of the quadratic model within bounds, as a bounded least-squares problem."""
    cholesky = np.linalg.cholesky(hessian)
    return np.asarray(optimize.lsq_linear(cholesky.T, -np.linalg.solve(cholesky, gradient), (lower, upper), "bvls").x)
