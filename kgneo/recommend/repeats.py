"""The signals of an item that the user has had before. Each gives a number for every item of the history."""

from typing import TYPE_CHECKING

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.heat import DAY

if TYPE_CHECKING:
    from kgneo.recommend.blend import Query

# Frequency and recency are multiplied at this half-life.
HABIT_HALF_LIFE = 30 * DAY


def had_before(query: "Query") -> Column:
    """1. Its weight puts the user's own items on the scale of the others."""
    return np.ones(len(query.history.items))


def own_count(query: "Query") -> Column:
    """The log of the user's events with the item."""
    return np.asarray(np.log(query.history.counts))


def own_share(query: "Query") -> Column:
    """Those events, as a share of the most that the user has with any item."""
    return np.asarray(query.history.counts / query.history.counts.max(initial=1))


def own_weight(query: "Query") -> Column:
    """The weight of the strongest action, which tells what was bought from what was only looked at."""
    return query.history.weights


def own_recency(query: "Query", half_life: float) -> Column:
    """Halved for every `half_life` since the last event. Weights of both signs give the time at which people return."""
    return np.asarray(0.5 ** (query.ages / half_life))


def own_habit(query: "Query") -> Column:
    """Often, and lately."""
    return np.asarray(own_count(query) * own_recency(query, HABIT_HALF_LIFE))


def user_breadth(query: "Query") -> Column:
    """Minus the log of the history's length: the more items a user has, the less likely is each."""
    return -had_before(query) * float(np.log(max(len(query.history.items), 1)))


def user_loyalty(query: "Query") -> Column:
    """The smoothed share of the user's items that have more than one event."""
    counts = query.history.counts
    return had_before(query) * (np.count_nonzero(counts > 1) + 0.5) / (len(counts) + 2)


def user_absence(query: "Query") -> Column:
    """log(1 + the months since the user's last event)"""
    ages = query.ages[np.isfinite(query.ages)]
    return had_before(query) * float(np.log1p(ages.min() / HABIT_HALF_LIFE) if len(ages) else 0)
