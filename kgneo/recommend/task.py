"""The task of a log with times: stop it at one moment, and predict what each user does next."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kgneo.events.interactions import Interactions, aggregate
from kgneo.maths.arrays import Column
from kgneo.maths.hashing import mix
from kgneo.maths.heat import DAY
from kgneo.recommend.splitting import by_user_and_time
from kgneo.recommend.statistics import HOUR, shelf_life

# How far ahead a model may look. It takes the longest that is within half of the items' shelf life, and of which the
# log holds LOG_HORIZONS.
HORIZONS = (HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY, 30 * DAY)
LOG_HORIZONS = 6
# Item neighbours are learnt from so many last horizons, for the items with so many interactions in them.
MEMORY_HORIZONS = 40
MIN_NEIGHBOUR_USERS = 3
# A model is fitted at each cut, so their number falls as the log grows. It bounds the time of a fit.
MIN_CUTS, MAX_CUTS = 2, 16
ROWS_OVER_CUTS = 1_500_000
# No cut leaves less than this share of the log's span to learn from.
MIN_PAST_SHARE = 0.25
# Cuts lie on a grid of this many steps to a horizon, so that a few more events do not move them.
GRID_STEPS = 4

# Rules of thumb. With fewer returning users, the weights cannot be told apart.
MIN_RETURNING_USERS = 100
# Lists hold the user's own items if they are this share of what is bought next. People often open a page again with
# no wish to be offered it, so without purchases it takes more.
REPEAT_SHARE_OF_PURCHASES, REPEAT_SHARE_OF_VISITS = 0.1, 0.5


@dataclass(frozen=True)
class Task:
    """What a model that was tuned by time predicts.

    horizon:   how far ahead, in seconds.
    purchases: whether purchases alone count, or any like.
    repeats:   whether lists hold items that the user has had.
    rule:      the simple rule that is used because tuned weights did not beat it, or None.
    """

    horizon: float
    purchases: bool
    repeats: bool
    rule: str | None = None

    def summary(self) -> dict[str, Any]:
        """For a report."""
        predicts = "purchases" if self.purchases else "likes"
        summary = {"predicts": predicts, "horizon_hours": round(self.horizon / HOUR), "repeats": self.repeats}
        return summary | ({"falls_back_to": self.rule} if self.rule else {})

    def remembered(self, interactions: Interactions) -> Interactions:
        """The rows from which item neighbours are learnt."""
        end = np.fmax.reduce(interactions.times, initial=0)
        recent = interactions[~(interactions.times < end - MEMORY_HORIZONS * self.horizon)]
        return recent[np.bincount(recent.items)[recent.items] >= MIN_NEIGHBOUR_USERS]


class Cut(NamedTuple):
    """The log at the moment `at`. All are sorted by user and time.

    past:    the interactions before it.
    future:  the likes of the next horizon, as single events.
    targets: of those, the ones to predict: one row for each user with a past, and item.
    """

    at: float
    past: Interactions
    future: Interactions
    targets: Interactions


@dataclass
class Timeline:
    """A log's single events, the earliest first, and the names of their actions."""

    events: Interactions
    actions: list[str]

    def before(self, moment: float) -> "Timeline":
        """Events with no time count as earlier than all others."""
        return Timeline(self.events[~(self.events.times >= moment)], self.actions)

    def interactions(self) -> Interactions:
        return by_user_and_time(aggregate(self.events, self.actions))

    def is_action(self, rows: Interactions, name: str) -> Column:
        return np.array([action == name for action in self.actions], bool)[rows.actions]

    def cut(self, at: float, task: Task) -> Cut:
        past = self.before(at).interactions()
        future = by_user_and_time(self._likes_between(at, at + task.horizon))
        targets = future[self.is_action(future, "purchase")] if task.purchases else future
        targets = aggregate(targets[np.isin(targets.users, past.users)], self.actions)
        if not task.repeats:
            targets = targets[~np.isin(pairs(targets), pairs(past))]
        return Cut(at, past, future, targets)

    def moments(self, horizon: float) -> list[float]:
        """Where to cut the log, the latest first. Each leaves a whole horizon to predict."""
        first, last = np.nanmin(self.events.times), np.nanmax(self.events.times)
        step = horizon / GRID_STEPS
        remembered = np.count_nonzero(self.events.times >= last - MEMORY_HORIZONS * horizon)
        count = np.clip(ROWS_OVER_CUTS // remembered, MIN_CUTS, MAX_CUTS)
        moments = last // step * step - horizon * np.arange(1, count + 1)
        return list(moments[moments >= first + MIN_PAST_SHARE * (last - first)].tolist())

    def task(self) -> Task | None:
        """None where the last fifth of each user's likes must serve instead.

        That is a log without times, one to which few users return, and one of ratings, whose times tell when an
        opinion was typed in and not when the item was wanted.
        """
        likes = self.events.likes()
        timed = likes[~np.isnan(likes.times)]
        if len(timed) <= len(likes) / 2 or self.is_action(likes, "rate").mean() > 0.5:
            return None
        span, wanted = np.ptp(timed.times), shelf_life(timed) / 2
        possible = [horizon for horizon in HORIZONS if horizon * LOG_HORIZONS <= span]
        shortest = max((horizon for horizon in possible if horizon <= wanted), default=0)
        # A longer horizon brings more returning users.
        tasks = (task for horizon in possible if horizon >= shortest for task in self._tasks(horizon))
        return next(tasks, None)

    def _tasks(self, horizon: float) -> Iterator[Task]:
        """Those that have enough returning users at this horizon: for purchases, and then for any like."""
        moments = np.array(self.moments(horizon)[::-1])
        held_out = self._likes_between(moments[0], moments[-1] + horizon)
        cut_times = moments[np.searchsorted(moments, held_out.times, "right") - 1]
        is_returning = self._first_times(self.events.users, held_out.users) < cut_times
        is_repeat = self._first_times(pairs(self.events), pairs(held_out)) < cut_times
        for purchases, repeat_share in ((True, REPEAT_SHARE_OF_PURCHASES), (False, REPEAT_SHARE_OF_VISITS)):
            counted = is_returning & self.is_action(held_out, "purchase") if purchases else is_returning
            if len(np.unique(held_out.users[counted])) >= MIN_RETURNING_USERS:
                yield Task(horizon, purchases, bool(is_repeat[counted].mean() >= repeat_share))

    def _likes_between(self, start: float, end: float) -> Interactions:
        return self.events[(self.events.times >= start) & (self.events.times < end)].likes()

    def _first_times(self, keys: Column, wanted: Column) -> Column:
        """When each of some keys first occurs. `keys` has one for each event."""
        distinct, first_rows = np.unique(keys, return_index=True)
        return np.asarray(np.nan_to_num(self.events.times[first_rows[np.searchsorted(distinct, wanted)]]))


def pairs(rows: Interactions) -> Column:
    """One number for each user and item."""
    return np.asarray(rows.users.astype(np.int64) << 32 | rows.items)


def of_some_users(rows: Interactions, count: int, salt: int = 0) -> Interactions:
    """The rows of at most `count` users. A hash chooses them, so that other events do not change the choice."""
    users = np.unique(rows.users)
    order = np.argsort(mix([users, np.full(len(users), salt)]))
    return rows[np.isin(rows.users, users[order[:count]])]
