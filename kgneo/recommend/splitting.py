"""Split a log into the histories that a model is given and the later likes that it should predict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths.arrays import Column
from kgneo.maths.hashing import mix
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.history import MAX_HISTORY, History

# One like in so many is held out: the usual 80/20 split.
HOLD_OUT_ONE_IN = 5
# With fewer held-out users than this, nothing is tuned. A rule of thumb.
MIN_TUNING_USERS = 30


class Case(NamedTuple):
    """One user: their history, every item that they have seen, and their held-out interactions."""

    history: History
    seen: Column
    test: Interactions

    def barred(self, repeats: bool) -> Column:
        """The items that a list must not hold. With `repeats`, it may hold the history's likes."""
        return np.setdiff1d(self.seen, self.history.items[self.history.weights > 0]) if repeats else self.seen


def by_user_and_time(interactions: Interactions) -> Interactions:
    """Where times tie or are missing, the order is that of a hash, so that it says nothing."""
    tie_break = mix([interactions.users, interactions.items])
    return interactions[np.lexsort((tie_break, np.nan_to_num(interactions.times), interactions.users))]


def hold_out(interactions: Interactions, max_users: int, max_likes: int) -> tuple[Interactions, Interactions]:
    """The training rows and the test likes, from rows sorted by user and time.

    The test likes are the last fifth, up to `max_likes`, of each of the `max_users` most recently active users with
    two likes or more. Nothing that such a user did later is in the training rows.
    """
    like_rows = np.flatnonzero(interactions.weights > 0)
    users, starts, counts = np.unique(interactions.users[like_rows], return_index=True, return_counts=True)
    ends = starts + counts
    last_times = np.nan_to_num(interactions.times[like_rows[ends - 1]])
    eligible = np.flatnonzero(counts > 1)
    chosen = eligible[np.lexsort((mix([users[eligible]]), -last_times[eligible]))[:max_users]]
    test_sizes = np.minimum(np.ceil(counts[chosen] / HOLD_OUT_ONE_IN).astype(int), max_likes)
    first_test_row = np.full(int(interactions.users.max(initial=0)) + 1, len(interactions))
    first_test_row[users[chosen]] = like_rows[ends[chosen] - test_sizes]
    is_held_out = np.arange(len(interactions)) >= first_test_row[interactions.users]
    return interactions[~is_held_out], interactions[is_held_out].likes()


def enough_to_tune(test: Interactions) -> bool:
    return len(np.unique(test.users)) >= MIN_TUNING_USERS


def cases(catalogue: Catalogue, train: Interactions, test: Interactions) -> Iterator[Case]:
    """A case for each user in `test`. Both are sorted by user and time."""
    users = np.unique(test.users)
    for past, future in zip(_by_user(train, users), _by_user(test, users), strict=True):
        latest = past[-MAX_HISTORY:]
        history = History.of(latest.items, latest.weights, latest.times, catalogue.rows[latest.items], latest.counts)
        yield Case(history, past.items, future)


def _by_user(interactions: Interactions, users: Column) -> Iterator[Interactions]:
    starts = np.searchsorted(interactions.users, users, "left").tolist()
    ends = np.searchsorted(interactions.users, users, "right").tolist()
    return (interactions[start:end] for start, end in zip(starts, ends, strict=True))
