"""Keep alike items apart in a list, by maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.vectors import unit_rows
from kgneo.recommend.blend import Candidates
from kgneo.recommend.terms import Explained, Term

# Only so many of the best are reordered, whatever the page, so that pages agree.
POOL = 200
# These were set by hand, and measured on MovieLens. At --diversity 1, a copy of a listed item loses MAX_PENALTY times
# the range of the pool's scores. Two items with the same audience, and no shared facts, are AUDIENCE_WEIGHT alike.
MAX_PENALTY = 4
AUDIENCE_WEIGHT = 0.5


def similarities(candidates: Candidates) -> Column:
    """(candidates, candidates) from 0 to 1: the cosine of their facts, or the likeness of their factors if more."""
    facts = unit_rows(candidates.facts)
    factors = np.where((candidates.items >= 0)[:, None], candidates.blend.item_factors[candidates.items], 0)
    factors = factors / np.maximum(np.linalg.norm(factors, axis=1, keepdims=True), 1e-9)
    by_audience = AUDIENCE_WEIGHT * np.maximum(factors @ factors.T, 0) ** 2
    return np.asarray(np.maximum((facts @ facts.T).toarray(), by_audience))


def diversified(ranked: list[Explained], similarities: Column, count: int, diversity: float) -> list[Explained]:
    """Pick `count` items from the first POOL, whose `similarities` are given. Each one's penalty becomes a term."""
    pool, rest = ranked[:POOL], ranked[POOL:]
    if not pool:
        return []
    scores = np.array([item.score for item in pool])
    penalty = MAX_PENALTY * diversity * np.ptp(scores)
    nearest_picked = np.zeros(len(pool))
    picked = []
    for _ in range(min(count, len(pool))):
        best = int(np.argmax(scores - penalty * nearest_picked))
        terms = list(pool[best].terms)
        if nearest_picked[best]:
            terms.append(Term("diversity", float(-penalty * nearest_picked[best])))
        picked.append(Explained(pool[best].id, terms))
        scores[best] = -np.inf
        nearest_picked = np.maximum(nearest_picked, similarities[best])
    return picked + rest
