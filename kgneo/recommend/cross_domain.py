"""Cross-domain transfer through shared users: a ridge regression from a user's other likes to a domain's factors.

The constants were set by hand, and measured on Douban's books and music.
"""

import numpy as np

from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix, scaled, unit_rows

FACTORS = 48
MAX_DOMAINS = 4
MIN_SHARED_USERS = 30
# One shared user in so many chooses among the penalties.
VALIDATE_ONE_IN = 5
L2_CHOICES = (0.5, 1.5, 5.0, 20.0)
# The prediction is noisy, so it counts at this share.
SHRINKAGE = 0.5
# An item's lift is taken over its own share of likes plus so many average ones, and is no less than MIN_LIFT.
LIFT_SMOOTHING = 2
MIN_LIFT = 0.05


def fit(likes: Matrix, domains: Column) -> dict[str, Column]:
    """Three arrays for each large domain D, from `likes` (users, items) and each item's domain.

    projection D: (items, factors) from the other domains' items to D's factors.
    factors D:    (D's items, factors)
    shares D:     (D's items,) each item's mean share of a user's likes.
    """
    arrays = {}
    for domain in np.argsort(-np.bincount(domains, likes.sum(0)), kind="stable")[:MAX_DOMAINS].tolist():
        inside, outside = likes[:, np.flatnonzero(domains == domain)], likes[:, np.flatnonzero(domains != domain)]
        shared_users = np.flatnonzero((np.diff(inside.indptr) > 0) & (np.diff(outside.indptr) > 0))
        if len(shared_users) < MIN_SHARED_USERS:
            continue
        inputs = unit_rows(scaled(likes[shared_users], by_column=domains != domain))
        inputs.eliminate_zeros()
        shares, factors = unit_rows(inside[shared_users]), neighbours.factors(inside, FACTORS)
        targets = shares @ factors
        targets -= targets.mean(0)
        arrays[f"projection {domain}"] = neighbours.ridge(inputs, targets, _best_l2(inputs, targets))
        arrays[f"factors {domain}"] = factors
        arrays[f"shares {domain}"] = np.asarray(shares.mean(0), np.float32)
    return arrays


def _best_l2(inputs: Matrix, targets: Column) -> float:
    is_validation = np.arange(len(targets)) % VALIDATE_ONE_IN == 0
    train, validation = np.flatnonzero(~is_validation), np.flatnonzero(is_validation)

    def squared_error(l2: float) -> float:
        predicted = inputs[validation] @ neighbours.ridge(inputs[train], targets[train], l2)
        return float(((predicted - targets[validation]) ** 2).sum())

    return min(L2_CHOICES, key=squared_error)


def covers(arrays: dict[str, Column], domain: int) -> bool:
    return f"factors {domain}" in arrays


def predict(arrays: dict[str, Column], domain: int, items: Column, weights: Column) -> tuple[Column, Column]:
    """For the domain's items: the log of their relative popularity, and the log of the lift from a user's likes."""
    shares = arrays[f"shares {domain}"] + 1e-5
    user_factors = weights / max(np.linalg.norm(weights), 1e-9) @ arrays[f"projection {domain}"][items]
    lift = 1 + arrays[f"factors {domain}"] @ user_factors / (shares + LIFT_SMOOTHING * shares.mean())
    return np.log(shares / shares.mean()), SHRINKAGE * np.log(np.maximum(lift, MIN_LIFT))
