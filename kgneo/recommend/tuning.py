"""Fit the blend's weights to the user's own log: from each user's earlier likes, predict the later ones.

It serves the logs that `time_tuning.py` cannot cut by time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from kgneo.events.interactions import Interactions
from kgneo.maths.arrays import Column
from kgneo.maths.listwise import fit_listwise
from kgneo.maths.top import best
from kgneo.recommend import blend, splitting
from kgneo.recommend.blend import COLD, PRIOR_WEIGHTS, REPEAT, SHORT_HISTORY, SHORT_HISTORY_LIKES, WARM, Blend, Query
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.history import LIKES, History
from kgneo.recommend.signal_kinds import Group
from kgneo.recommend.signals import COLUMNS, PRIOR, SIGNALS
from kgneo.recommend.splitting import MIN_TUNING_USERS, Case

# These bound the time of a fit.
MAX_USERS = 1_500
MAX_HELD_OUT_LIKES = 40
CANDIDATES = 200
CALIBRATION_USERS = 500
SHORT_CALIBRATION_USERS = 100
# Each user is shown one of so many folds of the items as if it were cold.
COLD_FOLDS = 3
# One user in so many is also shown with a short history.
SHORTEN_ONE_IN = 2

# These were set by hand, and measured on MovieLens.
L2 = 3.0
# In log-odds. A hidden item is as good as any other, but one that nobody has yet liked is likely worse.
COLD_PENALTY = 1.5
# The weights of a second ranking, which adds the candidates that the priors, leaning on the facts, would miss.
COLLABORATIVE_BOOST = 12
COLD_POPULARITY_BOOST = 3

_COLLABORATIVE_PRIOR = np.array([signal.prior if signal.group is Group.COLLABORATIVE else 0 for signal in SIGNALS])


class Example(NamedTuple):
    """One user's candidates: `features` (candidates, signals), and whether each was `liked` next."""

    features: Column
    liked: Column


@dataclass
class TrainingSet:
    """The examples for each row of weights, and (warm, cold) pairs of one history's examples to calibrate them on."""

    examples: dict[int, list[Example]] = field(default_factory=lambda: {WARM: [], COLD: [], SHORT_HISTORY: []})
    pairs: dict[int, list[tuple[Example, Example]]] = field(default_factory=lambda: {WARM: [], SHORT_HISTORY: []})

    def add(self, row: int, example: Example) -> None:
        if example.liked.any():
            self.examples[row].append(example)

    def add_pair(self, row: int, warm: Example, cold: Example) -> None:
        if len(warm.liked) and len(cold.liked) and len(self.pairs[row]) < CALIBRATION_USERS:
            self.pairs[row].append((warm, cold))


class ColdFold:
    """A fold of the items, and the model as it would be if they were cold."""

    def __init__(self, model: Blend, hidden: Column) -> None:
        self.hidden = hidden
        self.items = np.flatnonzero(hidden)
        self.model = blend.with_cold_items(model, hidden)

    def example(self, history: History, case: Case) -> Example:
        is_hidden = history.known & self.hidden[history.items]
        visible = replace(history, views=np.where(is_hidden[:, None], 0, history.views))
        return _example(self.model.query(visible), self.items, case, Group.CONTENT | Group.ITEM)


def tune(catalogue: Catalogue, interactions: Interactions) -> Column:
    """(rows, signals) the weights that make the held-out likes likeliest, under a softmax over each user's items."""
    train, test = splitting.hold_out(interactions, MAX_USERS, MAX_HELD_OUT_LIKES)
    if not splitting.enough_to_tune(test):
        return PRIOR_WEIGHTS
    training = _training_set(catalogue, train, test)
    weights = PRIOR_WEIGHTS.copy()
    for row, examples in training.examples.items():
        weights[row] = _fit_weights(examples) if len(examples) >= MIN_TUNING_USERS else weights[WARM]
    if len(training.examples[COLD]) >= MIN_TUNING_USERS and all(training.pairs.values()):
        bias = COLUMNS["bias"]
        weights[COLD, bias] += _cold_offset(weights[WARM], weights[COLD], training.pairs[WARM])
        # The cold row serves both kinds of history, so here it is the warm items that move.
        short_pairs = training.pairs[SHORT_HISTORY]
        weights[SHORT_HISTORY, bias] -= _cold_offset(weights[SHORT_HISTORY], weights[COLD], short_pairs)
    weights[REPEAT] = weights[WARM]
    return weights


def _training_set(catalogue: Catalogue, train: Interactions, test: Interactions) -> TrainingSet:
    model = blend.fit(catalogue, train)
    warm_items = np.flatnonzero(model.like_counts)
    has_facts = np.diff(catalogue.rows.indptr) > 0
    fold_of_item = np.random.default_rng(0).integers(COLD_FOLDS, size=len(catalogue.ids))
    folds = [ColdFold(model, has_facts & (fold_of_item == fold)) for fold in range(COLD_FOLDS)]

    training = TrainingSet()
    for number, case in enumerate(splitting.cases(catalogue, train, test)):
        fold = folds[number % COLD_FOLDS]
        query = model.query(case.history)
        warm = _example(query, warm_items, case)
        # A history that is short by itself teaches the row WARM too, since a log may have no other.
        for row in {WARM, query.warm_row}:
            training.add(row, warm)
        if len(fold.items):
            cold = fold.example(case.history, case)
            training.add(COLD, cold)
            training.add_pair(WARM, warm, cold)

        if number % SHORTEN_ONE_IN == 0:
            short = _shortened(case.history, number // SHORTEN_ONE_IN % (SHORT_HISTORY_LIKES + 1))
            warm = _example(model.query(short), warm_items, case)
            training.add(SHORT_HISTORY, warm)
            if len(fold.items) and len(training.pairs[SHORT_HISTORY]) < SHORT_CALIBRATION_USERS:
                training.add_pair(SHORT_HISTORY, warm, fold.example(short, case))
    return training


def _shortened(history: History, likes: int) -> History:
    """A newcomer's history: the last few likes; or, for 0, the facts of the last, as if it were a cold item."""
    last = np.flatnonzero(history.views[:, LIKES])[-max(likes, 1) :]
    items = history.items[last] if likes else np.full(len(last), -1)
    return History.of(items, np.ones(len(last)), last, history.facts[last])


def _example(query: Query, pool: Column, case: Case, groups: Group = Group.ALL) -> Example:
    """The best unseen items of a pool by two rankings, since the tuned weights may favour either."""
    everything = query.blend.all_items
    features = query.features(everything, groups)
    scores = query.weigh(features, everything)
    scores[case.seen] = -np.inf
    boosted = (
        scores
        + COLLABORATIVE_BOOST * (features @ _COLLABORATIVE_PRIOR.astype(np.float32))
        + everything.statistic("popularity")
        + COLD_POPULARITY_BOOST * np.where(everything.is_cold, everything.predicted_popularity, 0)
    )
    items = pool[np.union1d(best(boosted[pool], CANDIDATES), best(scores[pool], CANDIDATES // 2))]
    items = items[np.isfinite(scores[items])]
    return Example(np.ascontiguousarray(features[items]), np.isin(items, case.test.items))


def _fit_weights(examples: Sequence[Example]) -> Column:
    """(signals,) a user with n held-out likes among the candidates counts √n times."""
    tuned = [column for column, signal in enumerate(SIGNALS) if signal.bounds and not signal.by_time_only]
    lower, upper = np.array([SIGNALS[column].bounds for column in tuned]).T
    # A softmax ignores what a list's rows share. Taking it out keeps float32 precise.
    lists = [((features - features.mean(0))[:, tuned], liked / np.sqrt(liked.sum())) for features, liked in examples]
    weights = PRIOR.copy()
    weights[tuned] = fit_listwise(lists, PRIOR[tuned], L2, lower, upper)
    return weights


def _cold_offset(warm_weights: Column, cold_weights: Column, pairs: Sequence[tuple[Example, Example]]) -> float:
    """What to add to cold items' scores, so that their share of the softmax is their share of the held-out likes."""
    log_odds = [
        logsumexp(cold.features @ cold_weights) - logsumexp(warm.features @ warm_weights) for warm, cold in pairs
    ]
    warm_likes = 1 + sum(warm.liked.sum() for warm, _ in pairs)
    cold_likes = 1 + sum(cold.liked.sum() for _, cold in pairs)
    return float(np.log(cold_likes / warm_likes) - np.median(log_odds) - COLD_PENALTY)
