"""What the log says of each item, whoever asks. Each function gives an array (items,), which is 0 for a cold item."""

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths.arrays import Column
from kgneo.maths.heat import DAY

HOUR = DAY / 24
# Likes that are added to every item, so that one bad rating does not sink it, nor one loyal user lift it.
APPROVAL_SMOOTHING = 3
REPEAT_SMOOTHING = 5
# An item starts to look stale when nobody has liked it for this share of the shelf life. Set by hand.
STALE_SHARE = 1 / 16
# An item is half as new as its age says when it has so many likes, so that a stray event promotes nothing.
NEWNESS_LIKES = 3
# The log's present passes over its last likes: one in so many, up to a limit.
STRAY_ONE_IN, MAX_STRAY = 1_000, 50


def popularity(interactions: Interactions, n_items: int) -> Column:
    """log(1 + likes)"""
    return np.log1p(np.bincount(interactions.likes().items, minlength=n_items))


def decayed_popularity(interactions: Interactions, n_items: int, half_life: float) -> Column:
    """log(1 + likes), each like halved for every `half_life` seconds before the present. One with no time is 0."""
    likes = _timed_likes(interactions)
    ages = np.maximum(_present(likes) - likes.times, 0)
    return np.log1p(np.bincount(likes.items, 0.5 ** (ages / half_life), n_items))


def approval(interactions: Interactions, n_items: int) -> Column:
    """The log of the smoothed share of an item's interactions that are likes."""
    likes = np.bincount(interactions.likes().items, minlength=n_items)
    total = np.bincount(interactions.items, minlength=n_items)
    return np.log((likes + APPROVAL_SMOOTHING) / (total + APPROVAL_SMOOTHING))


def repeat_rate(interactions: Interactions, n_items: int) -> Column:
    """The smoothed share of an item's likes that rest on more than one event."""
    likes = interactions.likes()
    repeated = np.bincount(likes.items, likes.counts > 1, n_items)
    return repeated / (np.bincount(likes.items, minlength=n_items) + REPEAT_SMOOTHING)


def newness(interactions: Interactions, n_items: int, half_life: float) -> Column:
    """Halved for every `half_life` seconds since the item's earliest like."""
    likes = _timed_likes(interactions)
    ages = _present(likes) - _first_times(likes, n_items)
    counts = np.bincount(likes.items, minlength=n_items)
    return np.asarray(0.5 ** (abs(ages) / half_life) * counts / (counts + NEWNESS_LIKES))


def staleness(interactions: Interactions, n_items: int) -> Column:
    """log(1 + the time since the item's last like), in units that follow the log's shelf life."""
    likes = _timed_likes(interactions)
    last_times = np.full(n_items, np.nan)
    np.fmax.at(last_times, likes.items, likes.times)
    unit = max(STALE_SHARE * shelf_life(likes), HOUR / 6)
    return np.asarray(np.nan_to_num(np.log1p(np.maximum(_present(likes) - last_times, 0) / unit)))


def shelf_life(likes: Interactions) -> float:
    """The median age of an item when it is liked, in seconds: hours for news, and months for a shop."""
    if not len(likes):
        return 0.0
    return float(np.median(likes.times - _first_times(likes, int(likes.items.max()) + 1)[likes.items]))


def _present(likes: Interactions) -> float:
    """The time from which ages are measured. A few stray events after the log's end do not make all else old."""
    if not len(likes):
        return 0.0
    position = -1 - min(len(likes) // STRAY_ONE_IN, MAX_STRAY)
    return float(np.partition(likes.times, position)[position])


def _timed_likes(interactions: Interactions) -> Interactions:
    return interactions[(interactions.weights > 0) & ~np.isnan(interactions.times)]


def _first_times(likes: Interactions, n_items: int) -> Column:
    first_times = np.full(n_items, np.inf)
    np.minimum.at(first_times, likes.items, likes.times)
    return first_times
