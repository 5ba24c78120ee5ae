"""The default recommender: a weighted sum of the signals in `signals.py`.

    blend = fit(catalogue, interactions)
    scores = blend.query(history).scores()

The model holds nothing about any user. A score is a function of a history, so a new event counts at once.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths import neighbours, vectors
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix
from kgneo.recommend.catalogue import COMMON_IDF, Catalogue
from kgneo.recommend.history import LIKES, History
from kgneo.recommend.matrices import like_matrix
from kgneo.recommend.signal_kinds import (
    ComputedSignal,
    FactSignal,
    Group,
    NeighbourSignal,
    RepeatSignal,
    Signal,
    StatisticSignal,
)
from kgneo.recommend.signals import MATRICES, PRIOR, SIGNALS, STATISTICS
from kgneo.recommend.task import Task

# The rows of `Blend.weights`. An item is warm if someone has liked it, and cold otherwise. Warm items are weighed by
# the row SHORT_HISTORY for a user with at most SHORT_HISTORY_LIKES likes of warm items.
# REPEAT is for the user's own items. A model that was tuned by time uses neither COLD nor SHORT_HISTORY; for a user
# who has been active since it was built, it has SESSION and SESSION_REPEAT in place of WARM and REPEAT.
ROWS = WARM, COLD, SHORT_HISTORY, REPEAT, SESSION, SESSION_REPEAT = range(6)
PRIOR_WEIGHTS = np.array([PRIOR] * len(ROWS))
# A user's stored times are whole seconds.
CLOCK_STEP = 1
# The average item is measured on at most so many. It bounds the time of a request.
TYPICAL_ITEMS = 300

# These were set by hand, and measured on MovieLens.
SHORT_HISTORY_LIKES = 3
FACTORS = 32
PROJECTION_L2 = 50
# A sum s over neighbours becomes SCALE * log(1 + GAIN * s): the tenth neighbour says less than the first.
DAMPING_SCALE, DAMPING_GAIN = 2, 15

FACT_COLUMNS = [column for column, signal in enumerate(SIGNALS) if isinstance(signal, FactSignal)]


@dataclass
class Blend:
    """A fitted model.

    matrices:           (items, items) for each of MATRICES.
    like_counts:        (items,)
    statistics:         (items,) for each of STATISTICS.
    item_factors:       (items, factors) from a truncated SVD of the likes.
    content_projection: (values, factors + 1) a ridge regression from an item's facts to its factors and popularity.
    weights:            (rows, signals) for each of ROWS.
    now:                the time of the log's last interaction.
    task:               what the weights were tuned for, if it was by time.
    """

    catalogue: Catalogue
    matrices: dict[str, Matrix]
    like_counts: Column
    statistics: dict[str, Column]
    item_factors: Column
    content_projection: Column
    weights: Column
    now: float = 0
    task: Task | None = None

    @property
    def repeats(self) -> bool:
        """Whether lists hold the user's own items, unless a request says otherwise."""
        return self.task is not None and self.task.repeats

    @cached_property
    def item_directions(self) -> Column:
        """(items, factors) the item factors at unit length."""
        return np.asarray(self.item_factors / (np.linalg.norm(self.item_factors, axis=1, keepdims=True) + 1e-6))

    def query(self, history: History) -> "Query":
        return Query(self, history)

    def candidates(self, items: Column, facts: Matrix | None = None) -> "Candidates":
        """Some items, with their stored facts unless live ones are given."""
        return Candidates(self, items, self.catalogue.rows[items] if facts is None else facts)

    @cached_property
    def all_items(self) -> "Candidates":
        return Candidates(self, np.arange(len(self.like_counts)), self.catalogue.rows)

    @cached_property
    def typical_items(self) -> "Candidates":
        """An even sample of the warm items."""
        warm = np.flatnonzero(self.like_counts)
        return self.candidates(warm[:: len(warm) // TYPICAL_ITEMS + 1])

    def is_cold(self, items: Column) -> Column:
        """Whether each item is unknown (-1), or liked by nobody."""
        return np.asarray((items < 0) | (self.like_counts[items] == 0))

    @cached_property
    def factor_projection(self) -> Column:
        """(values, factors), contiguous, since scipy would otherwise copy it for every product."""
        return self.content_projection[:, :-1].copy()

    @cached_property
    def popularity_projection(self) -> Column:
        """(values,)"""
        return self.content_projection[:, -1].copy()


@dataclass
class Candidates:
    """Items to score: `items` (candidates,) are rows of the catalogue or -1, and `facts` is (candidates, values)."""

    blend: Blend
    items: Column
    facts: Matrix

    def __len__(self) -> int:
        return len(self.items)

    def take(self, by_item: Column) -> Column:
        """The candidates' entries in an array (items,), with 0 for those that are not in the catalogue."""
        if self is self.blend.all_items:
            return by_item
        return np.where(self.items >= 0, by_item[self.items], 0)

    def statistic(self, name: str) -> Column:
        return self.take(self.blend.statistics[name])

    @cached_property
    def is_cold(self) -> Column:
        return self.blend.is_cold(self.items)

    @cached_property
    def by_value(self) -> Matrix:
        """(values, candidates)"""
        return Matrix(self.facts.T)

    @cached_property
    def fact_count(self) -> Column:
        is_telling = self.blend.catalogue.idf[self.facts.indices] >= COMMON_IDF
        return np.asarray(np.log1p(np.diff(np.append(0, np.cumsum(is_telling))[self.facts.indptr])))

    @cached_property
    def predicted_factors(self) -> Column:
        """(candidates, factors)"""
        return np.asarray(self.facts @ self.blend.factor_projection)

    @cached_property
    def predicted_popularity(self) -> Column:
        return np.asarray(self.facts @ self.blend.popularity_projection)


@dataclass
class Query:
    """One history against one model. Lists, reasons and tuning all read `features`, and nothing else scores."""

    blend: Blend
    history: History

    def scores(self, candidates: Candidates | None = None, groups: Group = Group.ALL) -> Column:
        """(candidates,) by default for every item, on the facts of the last build."""
        if candidates is None:
            candidates = self.blend.all_items
        return self.weigh(self.features(candidates, groups), candidates)

    def features(self, candidates: Candidates, groups: Group = Group.ALL) -> Column:
        """(candidates, signals) the value of each of SIGNALS. Those outside the groups are 0."""
        by_signal = np.zeros((len(SIGNALS), len(candidates)), np.float32)
        fact_products = (Matrix(self.affinities) @ candidates.by_value[self.history.values]).toarray()
        facts_by_column = dict(zip(FACT_COLUMNS, fact_products, strict=True))
        own, positions = self.own(candidates)
        for column, signal in enumerate(SIGNALS):
            if signal.group not in groups:
                continue
            if column in facts_by_column:
                by_signal[column] = facts_by_column[column]
            elif isinstance(signal, RepeatSignal):
                by_signal[column, own] = signal.compute(self)[positions]
            else:
                by_signal[column] = self._feature(signal, candidates)
        return by_signal.T

    def weigh(self, features: Column, candidates: Candidates) -> Column:
        """(candidates,) the product of each candidate's features with its row of weights."""
        by_row = self.blend.weights.astype(np.float32) @ features.T
        return np.asarray(by_row[self._rows(candidates), np.arange(len(candidates))].astype(float))

    def weights(self, candidates: Candidates) -> Column:
        """(candidates, signals) the row of weights that each candidate is scored by."""
        return self.blend.weights[self._rows(candidates)]

    def own(self, candidates: Candidates) -> tuple[Column, Column]:
        """The positions of the candidates that are among the user's likes, and their positions in the history."""
        history = self.history
        liked = np.flatnonzero(history.known & (history.weights > 0))
        if candidates is self.blend.all_items:
            return history.items[liked], liked
        own, positions = np.nonzero(candidates.items[:, None] == history.items[liked])
        return own, liked[positions]

    def _rows(self, candidates: Candidates) -> Column:
        rows = np.full(len(candidates), self.warm_row)
        if self.blend.task is None:
            rows[candidates.is_cold] = COLD
        rows[self.own(candidates)[0]] = SESSION_REPEAT if self.warm_row == SESSION else REPEAT
        return rows

    @cached_property
    def in_session(self) -> bool:
        """Whether the user has been active since the log that the model knows."""
        return self.history.in_session or bool((self.history.times > self.blend.now + CLOCK_STEP).any())

    @cached_property
    def ages(self) -> Column:
        """(history,) the seconds since each item's last event, and infinity where it has no time.

        The present is the log's end, or the user's last event if that is later. It stays within the horizon, so that
        one click on an old log does not age the rest of a history.
        """
        horizon = self.blend.task.horizon if self.blend.task else 0
        times = self.history.times
        present = min(np.fmax.reduce(times, initial=self.blend.now), self.blend.now + horizon)
        return np.asarray(np.nan_to_num(np.maximum(present - times, 0), nan=np.inf, posinf=np.inf))

    def _feature(self, signal: Signal, candidates: Candidates) -> Column:
        match signal:
            case NeighbourSignal():
                sums = candidates.take(self._neighbour_sums[signal.matrix.__name__][:, signal.view])
                return np.asarray(DAMPING_SCALE * np.log1p(DAMPING_GAIN * np.maximum(sums, 0)))
            case StatisticSignal():
                return candidates.statistic(signal.name)
            case ComputedSignal():
                return signal.compute(self, candidates)
        raise TypeError(f"{signal.name} is of no known kind of signal")

    @cached_property
    def warm_likes(self) -> int:
        """How many warm items the user likes."""
        return int(np.count_nonzero(self.history.views[~self.blend.is_cold(self.history.items), LIKES]))

    @property
    def warm_row(self) -> int:
        """The row of weights by which this user's warm candidates are scored."""
        if self.blend.task:
            return SESSION if self.in_session else WARM
        return SHORT_HISTORY if self.warm_likes <= SHORT_HISTORY_LIKES else WARM

    @cached_property
    def affinities(self) -> Column:
        """(fact signals, len(history.values))"""
        return np.array([signal.affinity(self) for signal in SIGNALS if isinstance(signal, FactSignal)], np.float32)

    @cached_property
    def user_factors(self) -> Column:
        """(factors, views) the weighted sum of the history's item factors."""
        history = self.history
        return np.asarray(self.blend.item_factors[history.items[history.known]].T @ history.views[history.known])

    @cached_property
    def _neighbour_sums(self) -> dict[str, Column]:
        """(items, views) for each matrix."""
        items, views = self.history.items[self.history.known], self.history.views[self.history.known]
        return {name: matrix[items].T @ views for name, matrix in self.blend.matrices.items()}


def fit(
    catalogue: Catalogue, interactions: Interactions, weights: Column = PRIOR_WEIGHTS, task: Task | None = None
) -> Blend:
    """Fit all but the weights. `interactions` are sorted by user and time, with rows of the catalogue as items."""
    n_items = len(catalogue.ids)
    like_counts = np.bincount(interactions.likes().items, minlength=n_items).astype(np.float32)
    remembered = task.remembered(interactions) if task else interactions
    if (remembered.weights > 0).any():
        matrices = {name: fit_matrix(remembered, n_items) for name, fit_matrix in MATRICES.items()}
    else:
        matrices = {name: vectors.empty(n_items, n_items) for name in MATRICES}
    if like_counts.any():
        factors = neighbours.factors(like_matrix(interactions, n_items), FACTORS)
        projection = _content_projection(catalogue, factors, like_counts)
    else:
        factors = np.zeros((n_items, 0), np.float32)
        projection = np.zeros((len(catalogue.values), 1), np.float32)
    statistics, now = item_statistics(interactions, n_items), last_time(interactions)
    return Blend(catalogue, matrices, like_counts, statistics, factors, projection, weights, now, task)


def last_time(interactions: Interactions) -> float:
    return float(np.fmax.reduce(interactions.times, initial=0))


def item_statistics(interactions: Interactions, n_items: int) -> dict[str, Column]:
    return {name: measure(interactions, n_items).astype(np.float32) for name, measure in STATISTICS.items()}


def with_cold_items(blend: Blend, hidden: Column) -> Blend:
    """The model as if nobody had interacted with the items in the mask `hidden`.

    Its matrices still hold them, so they must be scored without Group.COLLABORATIVE.
    """
    like_counts = np.where(hidden, 0, blend.like_counts)
    factors = np.where(hidden[:, None], 0, blend.item_factors)
    return replace(
        blend,
        like_counts=like_counts,
        statistics={name: np.where(hidden, 0, values) for name, values in blend.statistics.items()},
        item_factors=factors,
        content_projection=_content_projection(blend.catalogue, factors, like_counts),
    )


def _content_projection(catalogue: Catalogue, factors: Column, like_counts: Column) -> Column:
    warm = np.flatnonzero(like_counts)
    targets = np.column_stack([factors, np.log1p(like_counts)])[warm]
    centred = targets - targets.sum(0) / max(len(targets), 1)
    return neighbours.ridge(catalogue.rows[warm], centred, PROJECTION_L2)
