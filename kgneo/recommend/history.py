"""One user's history, as the weights that the recommenders read."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix

# The views of a history, which are the columns of `History.views`.
LIKES, RECENT_LIKES, DISLIKES = range(3)
# Only a user's latest items are read. It bounds the time of a request.
MAX_HISTORY = 500
# Among the recent likes, a like weighs this share of the next. Set by hand, and measured on MovieLens.
RECENCY_DECAY = 0.75


@dataclass
class History:
    """The items that a user has interacted with.

    items:  (history,) rows of the catalogue, or -1 for an entity that is not in it.
    views:  (history, 3) each item's weight among the LIKES, the RECENT_LIKES and the DISLIKES.
    facts:  (history, values) the items' TF-IDF rows.
    weights, counts, times: (history,) as in `Interactions`.
    in_session: whether the user is here now, whatever the times say.
    stated: values that are liked (1) or disliked (-1) for themselves, such as a director, by their column.
    """

    items: Column
    views: Column
    facts: Matrix
    weights: Column
    counts: Column
    times: Column
    in_session: bool = False
    user: str | None = None
    stated: dict[int, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, items: Column, weights: Column, times: Column, facts: Matrix, counts: Column | None = None
    ) -> "History":
        """From signed weights. Likes and dislikes are divided by the root of their sum; recent likes sum to 1."""
        likes, dislikes = np.maximum(weights, 0), np.maximum(-weights, 0)
        like_times = np.sort(times[likes > 0])
        # Likes at one moment, or with no time, share the mean of their ranks.
        ranks = (np.searchsorted(like_times, times, "left") + np.searchsorted(like_times, times, "right")) / 2
        recent = likes * RECENCY_DECAY ** (len(like_times) - ranks)
        views = [
            likes / np.sqrt(max(likes.sum(), 1)),
            recent / max(recent.sum(), 1e-300),
            dislikes / np.sqrt(max(dislikes.sum(), 1)),
        ]
        counts = np.ones(len(items)) if counts is None else counts
        return cls(items, np.array(views, np.float32).T, facts, weights, counts, times)

    @cached_property
    def known(self) -> Column:
        """(history,) whether each item is in the catalogue."""
        return self.items >= 0

    @cached_property
    def by_value(self) -> Matrix:
        """(values, history)"""
        return Matrix(self.facts.T)

    @cached_property
    def values(self) -> Column:
        """The sorted columns of the values that the history's items have."""
        return np.unique(self.facts.indices)

    @cached_property
    def profile(self) -> Column:
        """(len(self.values), 3) the weighted sum of the items' TF-IDF rows, for each view."""
        return np.asarray(self.facts.T @ self.views)[self.values]
