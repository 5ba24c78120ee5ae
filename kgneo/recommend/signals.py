"""The signals of the default recommender. Its columns, tuning, storage, reasons and version follow from SIGNALS.

The priors and the constants here were set by hand, and measured on the sets of docs/figures.md, chiefly MovieLens.
`tuning.py` then fits the weights to the user's own log.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths import neighbours, vectors
from kgneo.maths.arrays import Column
from kgneo.maths.heat import DAY
from kgneo.maths.vectors import Matrix
from kgneo.recommend.catalogue import PROPERTY_SLOTS
from kgneo.recommend.history import DISLIKES, LIKES, RECENT_LIKES
from kgneo.recommend.matrices import ease_l2, like_matrix, neighbour_count
from kgneo.recommend.signal_kinds import (
    FREE,
    NEGATIVE,
    NON_NEGATIVE,
    POSITIVE,
    ComputedSignal,
    FactSignal,
    Group,
    NeighbourSignal,
    Signal,
    StatisticSignal,
)
from kgneo.steps import version_of

if TYPE_CHECKING:
    from kgneo.recommend.blend import Candidates, Query

# Raise this when a signal keeps its name but is computed differently, so that stored models are refitted.
REVISION = 1
# Where more than this share of the interactions are likes, the audience matrix would only repeat the cosine.
MOSTLY_LIKES = 0.95
# What an interaction that is no like weighs in an item's audience.
NON_LIKE_WEIGHT = 0.7
# Likes that are added to every item, so that one bad rating does not sink it.
APPROVAL_SMOOTHING = 3
# These bring the products of unit-length factors to the scale of the other signals.
FACTOR_SCALES = {LIKES: 10, RECENT_LIKES: 100}


def ease(interactions: Interactions, n_items: int) -> Matrix:
    """EASE (Steck, 2019), pruned."""
    likes = like_matrix(interactions, n_items)
    return neighbours.ease(likes, ease_l2(likes), neighbour_count(n_items))


def cosine(interactions: Interactions, n_items: int) -> Matrix:
    """Item kNN: the cosine of two items' likes."""
    return neighbours.cosines(like_matrix(interactions, n_items), neighbour_count(n_items))


def audience(interactions: Interactions, n_items: int) -> Matrix:
    """Item kNN over all who interacted with two items, whatever they thought of them."""
    is_like = interactions.weights > 0
    if is_like.sum() >= MOSTLY_LIKES * len(interactions):
        return vectors.empty(n_items, n_items)
    return cosine(replace(interactions, weights=np.where(is_like, 1, NON_LIKE_WEIGHT)), n_items)


def transitions(interactions: Interactions, n_items: int) -> Matrix:
    """How often one item is liked soon after another."""
    likes = interactions.likes()
    return neighbours.successors(likes.users, likes.items, likes.times, n_items, neighbour_count(n_items))


def popularity(interactions: Interactions, n_items: int) -> Column:
    """log(1 + likes)"""
    return np.log1p(np.bincount(interactions.likes().items, minlength=n_items))


def decayed_popularity(interactions: Interactions, n_items: int, half_life: float) -> Column:
    """log(1 + likes), each like halved for every `half_life` seconds before the log's last. One with no time is 0."""
    likes = interactions.likes()
    ages = np.nan_to_num(np.fmax.reduce(likes.times, initial=-np.inf) - likes.times, nan=np.inf)
    return np.log1p(np.bincount(likes.items, 0.5 ** (ages / half_life), n_items))


def approval(interactions: Interactions, n_items: int) -> Column:
    """The log of the smoothed share of an item's interactions that are likes."""
    likes = np.bincount(interactions.likes().items, minlength=n_items)
    total = np.bincount(interactions.items, minlength=n_items)
    return np.log((likes + APPROVAL_SMOOTHING) / (total + APPROVAL_SMOOTHING))


def newcomer_popularity(query: "Query", candidates: "Candidates") -> Column:
    """Popularity, fading as the user's likes say more."""
    return candidates.statistic("popularity") / (1 + query.warm_likes)


def bias(query: "Query", candidates: "Candidates") -> Column:
    """1. Its weight puts cold items on the scale of warm ones."""
    return np.ones(len(candidates))


def predicted_popularity(query: "Query", candidates: "Candidates") -> Column:
    """The popularity that the item's facts predict."""
    return candidates.predicted_popularity


def fact_count(query: "Query", candidates: "Candidates") -> Column:
    """log(1 + the item's values)"""
    return np.log1p(np.diff(candidates.facts.indptr), dtype=np.float32)


def factor_match(query: "Query", candidates: "Candidates", view: int) -> Column:
    """The user's factors times the item factors that are predicted from the item's facts."""
    return np.asarray(candidates.predicted_factors @ (FACTOR_SCALES[view] * query.user_factors[:, view]))


def property_profile(query: "Query", slot: int) -> Column:
    """The profile of the likes, in one property. The signal is then the weighted sum of that property's cosines."""
    history = query.history
    return np.where(query.blend.catalogue.slots[history.values] == slot, history.profile[:, LIKES], 0)


def whole_profile(query: "Query", view: int) -> Column:
    """The profile of a view, in all properties."""
    return query.history.profile[:, view]


def stated_preference(query: "Query") -> Column:
    """1 for a value that the user likes for itself, such as a director, and -1 for one that they dislike."""
    history = query.history
    signs = np.zeros(len(history.values))
    signs[np.searchsorted(history.values, list(history.stated))] = list(history.stated.values())
    return signs


# fmt: off
SIGNALS: tuple[Signal, ...] = (
    NeighbourSignal(name="ease", matrix=ease, view=LIKES,
                    prior=0.2, bounds=NON_NEGATIVE, reason="behaviour"),
    NeighbourSignal(name="ease_recent", matrix=ease, view=RECENT_LIKES,
                    prior=0.05, bounds=NON_NEGATIVE, reason="behaviour"),
    NeighbourSignal(name="cosine", matrix=cosine, view=LIKES,
                    prior=0.1, bounds=NON_NEGATIVE, reason="behaviour", names_source=True),
    NeighbourSignal(name="cosine_recent", matrix=cosine, view=RECENT_LIKES,
                    prior=0.05, bounds=NON_NEGATIVE, reason="behaviour"),
    NeighbourSignal(name="cosine_disliked", matrix=cosine, view=DISLIKES,
                    prior=-0.2, bounds=NEGATIVE, reason="dislike", names_source=True),
    NeighbourSignal(name="audience", matrix=audience, view=LIKES,
                    prior=0.05, bounds=NON_NEGATIVE, reason="behaviour", names_source=True),
    NeighbourSignal(name="transitions", matrix=transitions, view=LIKES,
                    prior=0.0, bounds=NON_NEGATIVE, reason="order"),
    NeighbourSignal(name="transitions_recent", matrix=transitions, view=RECENT_LIKES,
                    prior=0.1, bounds=NON_NEGATIVE, reason="order", names_source=True),
    ComputedSignal(name="newcomer_popularity", compute=newcomer_popularity, group=Group.COLLABORATIVE,
                   prior=0.3, bounds=NON_NEGATIVE, reason="popularity"),

    StatisticSignal(name="popularity", measure=popularity,
                    prior=0.05, bounds=FREE, reason="popularity"),
    StatisticSignal(name="popularity_6_hours", measure=partial(decayed_popularity, half_life=DAY / 4),
                    prior=0.03, bounds=NON_NEGATIVE, reason="recency"),
    StatisticSignal(name="popularity_7_days", measure=partial(decayed_popularity, half_life=7 * DAY),
                    prior=0.03, bounds=NON_NEGATIVE, reason="recency"),
    StatisticSignal(name="approval", measure=approval,
                    prior=0.2, bounds=FREE, reason="popularity"),
    ComputedSignal(name="bias", compute=bias, group=Group.ITEM,
                   prior=0.0, bounds=FREE, reason="popularity"),
    ComputedSignal(name="predicted_popularity", compute=predicted_popularity, group=Group.ITEM,
                   prior=0.0, bounds=FREE, reason="popularity"),
    ComputedSignal(name="fact_count", compute=fact_count, group=Group.ITEM,
                   prior=0.0, bounds=FREE, reason="popularity"),

    *(FactSignal(name=f"property_{slot}", affinity=partial(property_profile, slot=slot),
                 prior=1.0, bounds=POSITIVE) for slot in range(PROPERTY_SLOTS)),
    FactSignal(name="facts_recent", affinity=partial(whole_profile, view=RECENT_LIKES),
               prior=0.2, bounds=NON_NEGATIVE),
    FactSignal(name="facts_disliked", affinity=partial(whole_profile, view=DISLIKES),
               prior=-0.7, bounds=NEGATIVE),
    ComputedSignal(name="factors", compute=partial(factor_match, view=LIKES), group=Group.CONTENT,
                   prior=0.1, bounds=NON_NEGATIVE, reason="taste"),
    ComputedSignal(name="factors_recent", compute=partial(factor_match, view=RECENT_LIKES), group=Group.CONTENT,
                   prior=0.1, bounds=NON_NEGATIVE, reason="taste"),
    # No log holds examples of it. Its weight is large enough to put the value's items first, or last.
    FactSignal(name="stated_preference", affinity=stated_preference,
               prior=12.0, bounds=None),
)
# fmt: on

COLUMNS = {signal.name: column for column, signal in enumerate(SIGNALS)}
PRIOR = np.array([signal.prior for signal in SIGNALS])
MATRICES = {signal.matrix.__name__: signal.matrix for signal in SIGNALS if isinstance(signal, NeighbourSignal)}
STATISTICS = {signal.name: signal.measure for signal in SIGNALS if isinstance(signal, StatisticSignal)}


def version() -> str:
    """Changes when a signal is added, removed, renamed or moved, or gets another kind, prior, bounds or matrix."""
    layout = [(type(signal).__name__, signal.name, signal.prior, signal.bounds) for signal in SIGNALS]
    return version_of(REVISION, layout, list(MATRICES))
