"""Across domains, through shared users: from likes in the other domains, foretell a user's likes in this one."""

import numpy as np

from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix, scaled, unit_rows

RANK = 48
# The forecast is noisy, so it counts at this share.
TRUST = 0.5
DOMAINS = 4
LEAST_SHARED = 30
PENALTIES = (0.5, 1.5, 5.0, 20.0)


def fit(likes: Matrix, domains: Column) -> dict[str, Column]:
    """For each large domain D, `into D` maps all items to its factors, and `of D` its factors to its items.

    Together they give by how much a user's share of likes for an item differs from the usual one.
    """
    arrays = {}
    for domain in np.argsort(-np.bincount(domains, likes.sum(0)), kind="stable")[:DOMAINS].tolist():
        own, other = (likes[:, np.flatnonzero((domains == domain) == side)] for side in (True, False))
        shared = np.flatnonzero((np.diff(own.indptr) > 0) & (np.diff(other.indptr) > 0))
        if len(shared) < LEAST_SHARED:
            continue
        inputs, rows = unit_rows(scaled(likes[shared], by_column=domains != domain)), unit_rows(own[shared])
        inputs.eliminate_zeros()
        factors = neighbours.factors(own, RANK)
        targets = rows @ factors
        targets -= targets.mean(0)
        held = np.arange(len(shared)) % 5 == 0
        learnt, tested = inputs[np.flatnonzero(~held)], inputs[np.flatnonzero(held)]
        errors = [
            ((tested @ neighbours.ridge(learnt, targets[~held], one) - targets[held]) ** 2).sum() for one in PENALTIES
        ]
        arrays[f"into {domain}"] = neighbours.ridge(inputs, targets, PENALTIES[int(np.argmin(errors))])
        arrays[f"of {domain}"] = factors
        arrays[f"usual {domain}"] = np.asarray(rows.mean(0), np.float32)
    return arrays


def terms(arrays: dict[str, Column], domain: int, items: Column, weights: Column) -> tuple[Column, Column]:
    """For the domain's items: the log of their usual share of likes, and what this user's other likes add to it."""
    usual = arrays[f"usual {domain}"] + 1e-5
    shift = arrays[f"of {domain}"] @ (weights / max(np.linalg.norm(weights), 1e-9) @ arrays[f"into {domain}"][items])
    return np.log(usual / usual.mean()), TRUST * np.log(np.maximum(1 + shift / (usual + 2 * usual.mean()), 0.05))
