"""The signals of the default recommender. Its columns, tuning, storage, reasons and version follow from SIGNALS.

The priors and the constants here were set by hand, and measured on the sets of docs/figures.md, chiefly MovieLens.
`time_tuning.py` or `tuning.py` then fits the weights to the user's own log.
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
from kgneo.recommend import repeats, statistics
from kgneo.recommend.catalogue import PROPERTY_SLOTS
from kgneo.recommend.history import DISLIKES, LIKES, RECENT_LIKES
from kgneo.recommend.matrices import ease_l2, like_matrix, neighbour_count
from kgneo.recommend.signal_kinds import (
    FREE,
    NEGATIVE,
    NON_NEGATIVE,
    NON_POSITIVE,
    POSITIVE,
    ComputedSignal,
    FactSignal,
    Group,
    NeighbourSignal,
    RepeatSignal,
    Signal,
    StatisticSignal,
)
from kgneo.recommend.statistics import HOUR, decayed_popularity
from kgneo.steps import version_of

if TYPE_CHECKING:
    from kgneo.recommend.blend import Candidates, Query

# Raise this when a signal keeps its name but is computed differently, so that stored models are refitted.
REVISION = 2
# Where more than this share of the interactions are likes, the audience matrix would only repeat the cosine.
MOSTLY_LIKES = 0.95
# What an interaction that is no like weighs in an item's audience.
NON_LIKE_WEIGHT = 0.7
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
    """log(1 + the item's values), leaving out those that most items have."""
    return candidates.fact_count


def factor_match(query: "Query", candidates: "Candidates", view: int) -> Column:
    """The user's factors times the item factors that are predicted from the item's facts."""
    return np.asarray(candidates.predicted_factors @ (FACTOR_SCALES[view] * query.user_factors[:, view]))


def factor_cosine(query: "Query", candidates: "Candidates") -> Column:
    """The cosine of the item's factors and the sum of the directions of the user's likes."""
    directions, history = query.blend.item_directions, query.history
    taste = history.views[history.known, LIKES] @ directions[history.items[history.known]]
    return candidates.take(directions @ (taste / max(float(np.linalg.norm(taste)), 1e-9)))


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
                    prior=0.2, bounds=NON_NEGATIVE, reason="behaviour", names_source=True),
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

    StatisticSignal(name="popularity", measure=statistics.popularity,
                    prior=0.05, bounds=FREE, reason="popularity"),
    StatisticSignal(name="popularity_6_hours", measure=partial(decayed_popularity, half_life=DAY / 4),
                    prior=0.03, bounds=NON_NEGATIVE, reason="recency"),
    StatisticSignal(name="popularity_7_days", measure=partial(decayed_popularity, half_life=7 * DAY),
                    prior=0.03, bounds=NON_NEGATIVE, reason="recency"),
    StatisticSignal(name="approval", measure=statistics.approval,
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

    ComputedSignal(name="factor_cosine", compute=factor_cosine, group=Group.COLLABORATIVE,
                   prior=0.0, bounds=NON_NEGATIVE, reason="peers", by_time_only=True),
    *(StatisticSignal(name=f"popularity_{name}", measure=partial(decayed_popularity, half_life=half_life),
                      prior=0.0, bounds=NON_NEGATIVE, reason="recency", by_time_only=True)
      for name, half_life in (("20_minutes", HOUR / 3), ("1_hour", HOUR), ("1_day", DAY), ("30_days", 30 * DAY))),
    *(StatisticSignal(name=f"newness_{name}", measure=partial(statistics.newness, half_life=half_life),
                      prior=0.0, bounds=NON_NEGATIVE, reason="new", by_time_only=True)
      for name, half_life in (("1_day", DAY), ("30_days", 30 * DAY))),
    StatisticSignal(name="staleness", measure=statistics.staleness,
                    prior=0.0, bounds=NON_POSITIVE, reason="recency", by_time_only=True),
    StatisticSignal(name="repeat_rate", measure=statistics.repeat_rate,
                    prior=0.0, bounds=FREE, reason="popularity", by_time_only=True),

    RepeatSignal(name="had_before", compute=repeats.had_before, prior=3.0, bounds=FREE),
    RepeatSignal(name="own_count", compute=repeats.own_count, prior=0.5, bounds=NON_NEGATIVE),
    RepeatSignal(name="own_share", compute=repeats.own_share, prior=0.0, bounds=NON_NEGATIVE),
    RepeatSignal(name="own_weight", compute=repeats.own_weight, prior=0.0, bounds=FREE),
    RepeatSignal(name="own_habit", compute=repeats.own_habit, prior=0.0, bounds=FREE),
    RepeatSignal(name="user_breadth", compute=repeats.user_breadth, prior=0.3, bounds=FREE),
    RepeatSignal(name="user_loyalty", compute=repeats.user_loyalty, prior=0.0, bounds=FREE),
    RepeatSignal(name="user_absence", compute=repeats.user_absence, prior=0.0, bounds=FREE),
    *(RepeatSignal(name=f"own_{name}", compute=partial(repeats.own_recency, half_life=half_life),
                   prior=prior, bounds=FREE)
      for name, half_life, prior in (("1_hour", HOUR, 0.0), ("1_day", DAY, 0.0), ("7_days", 7 * DAY, 0.0),
                                     ("30_days", 30 * DAY, 0.0), ("120_days", 120 * DAY, 1.0))),
)
# fmt: on

COLUMNS = {signal.name: column for column, signal in enumerate(SIGNALS)}
PRIOR = np.array([signal.prior for signal in SIGNALS])
HOT_SIGNALS = [signal.name for signal in SIGNALS if signal.name.startswith("popularity_")]
MATRICES = {signal.matrix.__name__: signal.matrix for signal in SIGNALS if isinstance(signal, NeighbourSignal)}
STATISTICS = {signal.name: signal.measure for signal in SIGNALS if isinstance(signal, StatisticSignal)}


def version() -> str:
    """Changes when a signal is added, removed, renamed or moved, or gets another kind, prior, bounds or matrix."""
    layout = [(type(signal).__name__, signal.name, signal.prior, signal.bounds) for signal in SIGNALS]
    return version_of(REVISION, layout, list(MATRICES))
