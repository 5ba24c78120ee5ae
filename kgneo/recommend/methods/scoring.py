"""What a published method gives for a history, and the two usual ways to compute it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix
from kgneo.recommend.history import DISLIKES, LIKES, History
from kgneo.recommend.terms import Term

# So many of the history's items get a reason of their own. The rest are summed in one.
SOURCES_NAMED = 2
# The factors of the methods that have some, as the default has.
FACTORS = 32
# A method's own settings are chosen on the last likes of so many users. They bound the time of a fit.
VALIDATION_USERS, VALIDATION_LIKES = 500, 10


@dataclass
class Scored:
    """`scores` (items,), and a function that gives one item's terms."""

    scores: Column
    terms: Callable[[int], list[Term]]


Scorer = Callable[[History], Scored]


def signed_weights(history: History) -> tuple[Column, Column]:
    """The positions of the history's known items, and their weights: below 0 for a dislike."""
    positions = np.flatnonzero(history.known)
    return positions, history.views[positions, LIKES] - history.views[positions, DISLIKES]


def matrix_scorer(similarities: Matrix, kind: str = "behaviour") -> Scorer:
    """The history's weighted sum over an (items, items) matrix."""

    def score(history: History) -> Scored:
        positions, weights = signed_weights(history)
        rows = similarities[history.items[positions]]

        def terms(item: int) -> list[Term]:
            return _source_terms(kind, positions, weights, weights * rows[:, [item]].toarray()[:, 0])

        return Scored(rows.T @ weights, terms)

    return score


def factor_scorer(item_factors: Column, fold_in: Callable[[Column, Column], Column] | None = None) -> Scorer:
    """The product of the item factors with the user's, which are a sum over the history.

    `fold_in` maps the history's factors and weights to each item's part of that sum. By default it multiplies them.
    """

    def score(history: History) -> Scored:
        positions, weights = signed_weights(history)
        factors = item_factors[history.items[positions]]
        parts = fold_in(factors, weights) if fold_in else factors * weights[:, None]

        def terms(item: int) -> list[Term]:
            return _source_terms("similar", positions, weights, parts @ item_factors[item])

        return Scored(item_factors @ parts.sum(0), terms)

    return score


def _source_terms(kind: str, positions: Column, weights: Column, amounts: Column) -> list[Term]:
    """A score that is a sum of `amounts` over the history: its largest terms, and the rest."""
    order = np.argsort(-abs(amounts), kind="stable")[: np.count_nonzero(amounts)]
    terms = []
    for source in order[:SOURCES_NAMED]:
        if weights[source] > 0:
            reason = kind if amounts[source] > 0 else "rest"
        else:
            reason = "unlike" if amounts[source] > 0 else "dislike"
        terms.append(Term(reason, float(amounts[source]), int(positions[source])))
    if len(order) > SOURCES_NAMED:
        terms.append(Term("rest", float(amounts[order[SOURCES_NAMED:]].sum())))
    return terms
