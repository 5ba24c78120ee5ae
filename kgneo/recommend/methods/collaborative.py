"""The published methods that read the log alone."""

from collections.abc import Callable

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.top import best_except
from kgneo.maths.vectors import Matrix
from kgneo.recommend import signals, splitting
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.matrices import MATRIX_WEIGHTS, ease_l2, like_matrix
from kgneo.recommend.methods.scoring import (
    FACTORS,
    VALIDATION_LIKES,
    VALIDATION_USERS,
    Scorer,
    factor_scorer,
    matrix_scorer,
)

# The multiples of the usual regularisation that are tried, by their hits in a list of VALIDATION_K. Ties go to the
# first. These and ALS's share of EASE's regularisation were set by hand, and measured on MovieLens.
L2_SCALES = (1, 0.3, 2.5)
VALIDATION_K = 10
ALS_L2_SHARE = 0.1


def item_knn(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """Item neighbours, by the cosine of their likes."""
    return matrix_scorer(signals.cosine(interactions, len(catalogue.ids)))


def ease(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """EASE (Steck, 2019). It keeps as many weights as the default's four matrices together."""

    def fit(likes: Matrix, l2_scale: float) -> Scorer:
        keep = 4 * MATRIX_WEIGHTS // len(catalogue.ids)
        return matrix_scorer(neighbours.ease(likes, l2_scale * ease_l2(likes), keep))

    return _with_best_l2(catalogue, interactions, fit)


def mf(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """Implicit matrix factorisation by alternating least squares (Hu, Koren and Volinsky, 2008)."""
    from kgneo.maths.als import ALPHA, als

    def fit(likes: Matrix, l2_scale: float) -> Scorer:
        l2 = l2_scale * ALS_L2_SHARE * ease_l2(likes)
        item_factors = als(likes, FACTORS, l2)
        gram = item_factors.T @ item_factors + l2 * np.eye(FACTORS)

        def fold_in(factors: Column, weights: Column) -> Column:
            """The user's half-step of ALS, split by the history's items, as in the paper's section 5."""
            return np.linalg.solve(gram + ALPHA * factors.T @ factors, (1 + ALPHA) * factors.T * np.sign(weights)).T

        return factor_scorer(item_factors, fold_in)

    return _with_best_l2(catalogue, interactions, fit)


def _with_best_l2(catalogue: Catalogue, interactions: Interactions, fit: Callable[[Matrix, float], Scorer]) -> Scorer:
    """Fit to the whole log, with the one of L2_SCALES that puts most held-out likes at the top."""
    n_items = len(catalogue.ids)
    train, test = splitting.hold_out(interactions, VALIDATION_USERS, VALIDATION_LIKES)
    cases = list(splitting.cases(catalogue, train, test))

    def hits(l2_scale: float) -> int:
        scorer = fit(like_matrix(train, n_items), l2_scale)
        return sum(
            int(np.isin(best_except(scorer(case.history).scores, case.seen, VALIDATION_K), case.test.items).sum())
            for case in cases
        )

    l2_scale = max(L2_SCALES, key=hits) if splitting.enough_to_tune(test) else 1
    return fit(like_matrix(interactions, n_items), l2_scale)
