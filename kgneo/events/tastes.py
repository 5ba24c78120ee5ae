"""What each user thinks of each item, from all that they did with it."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from kgneo.events.rules import Rules
from kgneo.ingest.actions import OPINIONS
from kgneo.maths.arrays import Column


@dataclass
class Tastes:
    """A weight above 0 is a liking, and one below a dislike. A time is in seconds, or NaN."""

    users: Column
    items: Column
    actions: Column
    weights: Column
    counts: Column
    times: Column

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: Any) -> "Tastes":
        return Tastes(*(getattr(self, one.name)[rows] for one in fields(self)))


def rating_scale(high: float | None, rules: Rules) -> float:
    return rules.rating_scale or next((top for top in (5, 10, 20) if (high or 0) <= top), 100)


def interest(names: list[str], actions: Column, values: Column, rules: Rules, scale: float) -> Column:
    """Each event's weight. Of five stars, 5 weighs 1 and 4 weighs 0.8; 3 weighs nothing, and less is a dislike.

    A rating that is off the scale weighs nothing.
    """
    weights = np.array([rules.weights.get(name, 0.0) for name in names], float)[actions]
    share = np.where((values >= 0) & (values <= scale), values / scale, 0.6)
    rating = np.where((share >= 0.7) & (values > 1), share, np.where(share < 0.5, share - 1, 0))
    return np.where(np.array([name == "rate" for name in names], bool)[actions], weights * rating, weights).round(3)


def settle(events: Tastes, names: list[str]) -> Tastes:
    """One row for each user and item, from rows in the order of time: the latest opinion, else the strongest action."""
    if not len(events):
        return events
    opinion = np.array([name in OPINIONS for name in names], bool)[events.actions] | (events.weights < 0)
    pairs = events.users.astype(np.int64) << 32 | events.items
    ordered = np.lexsort((np.where(opinion, np.inf, events.weights), pairs))
    starts = np.flatnonzero(np.diff(pairs[ordered], prepend=-1))
    found = events[ordered[np.append(starts[1:], len(ordered)) - 1]]
    found.counts = np.add.reduceat(events.counts[ordered], starts)
    found.times = np.fmax.reduceat(events.times[ordered], starts)
    return found
