"""User-item interactions: one signed weight for each user and item, from all of their events."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from kgneo.events.rules import Rules
from kgneo.ingest.actions import OPINIONS
from kgneo.maths.arrays import Column

# The usual tops of rating scales. A log is read on the smallest that holds its ratings.
RATING_SCALES = (5, 10, 20, 100)
# The scale of ratings that are thumbs up and down, and how many ratings of 1 alone show it.
VOTES = 1
LEAST_VOTES = 10
# As shares of the scale. By the convention for five stars, 4 and 5 are likes, 1 and 2 dislikes, and 3 is neither.
LIKE_FROM = 0.7
DISLIKE_BELOW = 0.5


@dataclass
class Interactions:
    """Parallel arrays of shape (rows,). Indexing with a mask, a slice or row numbers selects rows.

    A weight above 0 is a like, and one below 0 a dislike. `counts` are the events behind a row. A time is in seconds,
    or NaN.
    """

    users: Column
    items: Column
    actions: Column
    weights: Column
    counts: Column
    times: Column

    @classmethod
    def empty(cls) -> "Interactions":
        return cls(*(np.zeros(0, dtype) for dtype in (int, int, int, float, int, float)))

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: Any) -> "Interactions":
        return Interactions(*(getattr(self, column.name)[rows] for column in fields(self)))

    def followed_by(self, later: "Interactions") -> "Interactions":
        return Interactions(
            *(np.append(getattr(self, column.name), getattr(later, column.name)) for column in fields(self))
        )

    def likes(self) -> "Interactions":
        return self[self.weights > 0]


def high_rating(usual: float | None, highest: float, lowest: float, count: int) -> float:
    """What `rating_scale` goes by: the `usual` high rating, or `VOTES`.

    Ratings are votes if none is above 1, and one is negative or there are too many for all to be of one star.
    """
    if highest <= VOTES and (lowest < 0 or count >= LEAST_VOTES):
        return VOTES
    return max(usual or 0, VOTES + 1)


def rating_scale(high: float | None, rules: Rules) -> float:
    """The top of the rating scale: the one that the user set, else the smallest that holds the rating `high`."""
    if high == VOTES:
        return rules.rating_scale or VOTES
    return rules.rating_scale or next((top for top in RATING_SCALES if (high or 0) <= top), RATING_SCALES[-1])


def event_weights(action_names: list[str], actions: Column, values: Column, rules: Rules, scale: float) -> Column:
    """Each event's weight. Of five stars, 5 weighs 1 and 4 weighs 0.8; 3 weighs nothing, and less is a dislike.

    A rating that is off the scale weighs nothing. Of votes, 1 is a like, and 0 or -1 a dislike.
    """
    weights = np.array([rules.weights.get(name, 0.0) for name in action_names], float)[actions]
    is_rating = np.array([name == "rate" for name in action_names], bool)[actions]
    if scale == VOTES:
        values = np.where(values == -1, 0, values)
    share = np.where((values >= 0) & (values <= scale), values / scale, np.nan)
    is_like = (share >= LIKE_FROM) & ((values > 1) | (scale == VOTES))
    rating = np.select([is_like, share < DISLIKE_BELOW], [share, share - 1], 0)
    return np.where(is_rating, weights * rating, weights).round(3)


def aggregate(events: Interactions, action_names: list[str]) -> Interactions:
    """One row for each user and item, from rows in the order of time: the latest opinion, else the strongest action."""
    if not len(events):
        return events
    is_opinion = np.array([name in OPINIONS for name in action_names], bool)[events.actions] | (events.weights < 0)
    pairs = events.users.astype(np.int64) << 32 | events.items
    # The sort is stable, so the row that decides stands last among its pair's.
    order = np.lexsort((np.where(is_opinion, np.inf, events.weights), pairs))
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    interactions = events[order[np.append(starts[1:], len(order)) - 1]]
    interactions.counts = np.add.reduceat(events.counts[order], starts)
    interactions.times = np.fmax.reduceat(events.times[order], starts)
    return interactions
