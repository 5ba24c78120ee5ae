"""Fit the blend's weights by time: cut the log at several moments, and predict what users did after each.

The loss is a softmax over all items, estimated from candidates of several sources and a sample of the other items.
Without that sample, nothing would teach the weights to hold down the many items that hardly anyone wants.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgneo.events.interactions import Interactions, aggregate
from kgneo.maths.arrays import Column
from kgneo.maths.hashing import mix
from kgneo.maths.listwise import fit_listwise
from kgneo.maths.metrics import ndcg
from kgneo.maths.top import best, ranks_in_groups
from kgneo.recommend import blend, splitting
from kgneo.recommend.blend import COLD, PRIOR_WEIGHTS, REPEAT, SESSION, SESSION_REPEAT, SHORT_HISTORY, WARM, Blend
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.rules import rules
from kgneo.recommend.signal_kinds import Group
from kgneo.recommend.signals import COLUMNS, HOT_SIGNALS, PRIOR, SIGNALS
from kgneo.recommend.splitting import MIN_TUNING_USERS, Case
from kgneo.recommend.statistics import HOUR
from kgneo.recommend.task import Cut, Task, Timeline, of_some_users, pairs

# These bound the time of a fit: the users over all cuts, and one user's candidates from each source.
RETURNING_USERS, SESSION_USERS = 2_000, 800
HOT_CANDIDATES, PERSONAL_CANDIDATES, SAMPLED_CANDIDATES = 30, 60, 40
# A session is what a user does in so many seconds, and at most so many of its items are given to predict the rest.
SESSION_SECONDS = HOUR
SESSION_CLICKS = 3
# Tuned weights are compared with the rules on the latest cuts: one in so many, by NDCG at K.
VALIDATE_ONE_IN = 3
K = 10
L2 = 3.0
# The solver needs room between the bounds of a weight that is to stay 1.
FIXED_AT_ONE = (1 - 1e-6, 1.0)

# A softmax cannot see `bias`. Among the user's own items, `had_before` does its job.
_IS_TUNED = np.array([signal.bounds is not None and signal.name != "bias" for signal in SIGNALS])
_BOUNDS = np.array([signal.bounds or (signal.prior, signal.prior) for signal in SIGNALS])
_SOURCES = np.array(
    [
        np.where([signal.group is group for signal in SIGNALS], PRIOR, 0)
        for group in (Group.COLLABORATIVE, Group.CONTENT)
    ],
    np.float32,
)
_SOURCES[:, COLUMNS["popularity_30_days"]] = 0.1


class Example(NamedTuple):
    """One user's candidates.

    features:  (candidates, signals)
    chosen:    (candidates,) whether the user went on to each; `targets` is how many items they went on to in all.
    retrieved: (candidates,) whether a source proposed it. The others were chosen, or sampled.
    offsets:   (candidates,) the log of how many items each stands for.
    """

    features: Column
    chosen: Column
    targets: int
    retrieved: Column
    offsets: Column

    @property
    def is_own(self) -> Column:
        return np.asarray(self.features[:, COLUMNS["had_before"]] > 0)


def tune(catalogue: Catalogue, timeline: Timeline, task: Task) -> tuple[Column, Task]:
    """The weights (rows, signals); and the task, which names a rule if the weights are that rule's."""
    moments = timeline.moments(task.horizon)
    by_cut: list[list[Example]] = []
    sessions: list[Example] = []
    for number, moment in enumerate(moments):
        cut = timeline.cut(moment, task)
        if not len(cut.targets):
            continue
        model = replace(blend.fit(catalogue, cut.past, task=task), now=moment)
        targets = of_some_users(cut.targets, RETURNING_USERS // len(moments), number)
        by_cut.append(list(_examples(model, splitting.cases(catalogue, cut.past, targets), task)))
        started, rest = _sessions(timeline, cut, SESSION_USERS // len(moments), number)
        sessions += _examples(model, splitting.cases(catalogue, started, rest), task)

    weights = PRIOR_WEIGHTS.copy()
    weights[[WARM, REPEAT]] = _fit_weights([example for examples in by_cut for example in examples])
    has_sessions = len(sessions) >= MIN_TUNING_USERS
    weights[[SESSION, SESSION_REPEAT]] = _fit_weights(sessions) if has_sessions else weights[[WARM, REPEAT]]
    weights[[COLD, SHORT_HISTORY]] = weights[WARM]
    if rule := _better_rule(by_cut, task):
        weights[[WARM, REPEAT]] = rules(task.repeats)[rule]
    return weights, replace(task, rule=rule)


def _sessions(timeline: Timeline, cut: Cut, users: int, salt: int) -> tuple[Interactions, Interactions]:
    """For some users' first sessions after the cut: all up to the first few items, and the session's other items."""
    future = cut.future
    starts = future.times[np.searchsorted(future.users, future.users)]
    visit = future[future.times <= starts + SESSION_SECONDS]
    visit = visit[np.sort(np.unique(pairs(visit), return_index=True)[1])]
    visit = of_some_users(visit[np.bincount(visit.users)[visit.users] > 1], users, salt)
    lengths = np.bincount(visit.users)[visit.users]
    given = np.minimum(1 + (mix([visit.users]) % SESSION_CLICKS).astype(int), lengths - 1)
    is_given = ranks_in_groups(visit.users) < given
    started = aggregate(cut.past[np.isin(cut.past.users, visit.users)].followed_by(visit[is_given]), timeline.actions)
    # An event at the very moment of the cut must still come after it.
    started.times = np.where(started.times >= cut.at, started.times + blend.CLOCK_STEP + 1, started.times)
    return splitting.by_user_and_time(started), visit[~is_given]


def _examples(model: Blend, cases: Iterator[Case], task: Task) -> Iterator[Example]:
    """Cold items are left out: at an earlier cut, the catalogue holds items that were not yet on offer."""
    everything = model.all_items
    hot = np.concatenate([best(model.statistics[name], HOT_CANDIDATES) for name in HOT_SIGNALS])
    for case in cases:
        features = model.query(case.history).features(everything)
        is_allowed = ~everything.is_cold
        is_allowed[case.barred(task.repeats)] = False
        is_new = is_allowed.copy()
        is_new[case.seen] = False
        personal = [best(np.where(is_new, scores, -np.inf), PERSONAL_CANDIDATES) for scores in _SOURCES @ features.T]
        is_retrieved, is_chosen = np.zeros((2, len(everything)), bool)
        is_retrieved[np.concatenate([hot, case.history.items, *personal])] = True
        is_chosen[case.test.items] = True
        listed = np.flatnonzero(is_allowed & (is_retrieved | is_chosen))
        others = np.flatnonzero(is_allowed & ~is_retrieved & ~is_chosen)
        rng = np.random.default_rng(int(case.test.users[0]))
        sampled = rng.choice(others, min(SAMPLED_CANDIDATES, len(others)), replace=False)
        offsets = np.zeros(len(listed) + len(sampled), np.float32)
        offsets[len(listed) :] = np.log(max(len(others), 1) / max(len(sampled), 1))
        items = np.append(listed, sampled)
        if is_chosen[items].any():
            yield Example(features[items], is_chosen[items], len(case.test), is_retrieved[items], offsets)


def _fit_weights(examples: Sequence[Example]) -> Column:
    """(2, signals) for the items that are new to the user, and for their own, in one softmax. Each user counts once."""
    weights = PRIOR_WEIGHTS[[WARM, REPEAT]]
    is_used = np.zeros(weights.shape, bool)
    for example in examples:
        is_used |= [example.features[rows].any(0) for rows in (~example.is_own, example.is_own)]
    is_used &= _IS_TUNED
    if not is_used.any():
        return weights
    new_columns, own_columns = map(np.flatnonzero, is_used)
    lists = []
    for example in examples:
        is_own = example.is_own[:, None]
        new, own = example.features[:, new_columns] * ~is_own, example.features[:, own_columns] * is_own
        features = np.column_stack([new, own, example.offsets])
        # A softmax ignores what a list's rows share. Taking it out keeps float32 precise.
        lists.append((features - features.mean(0), example.chosen / example.chosen.sum()))
    lower, upper = np.vstack([_BOUNDS[new_columns], _BOUNDS[own_columns], FIXED_AT_ONE]).T
    weights[is_used] = fit_listwise(lists, np.append(weights[is_used], 1), L2, lower, upper)[:-1]
    if not len(own_columns):
        weights[1] = weights[0]
    return weights


def _better_rule(by_cut: Sequence[Sequence[Example]], task: Task) -> str | None:
    """The best rule of the earlier cuts, unless weights that were fitted to them beat it on the later ones."""
    validated = max(len(by_cut) // VALIDATE_ONE_IN, 1)
    later = [example for examples in by_cut[:validated] for example in examples]
    earlier = [example for examples in by_cut[validated:] for example in examples]
    if min(len(earlier), len(later)) < MIN_TUNING_USERS:
        return None
    choices = rules(task.repeats)
    rule = max(choices, key=lambda name: _mean_ndcg(choices[name], earlier))
    return None if _mean_ndcg(_fit_weights(earlier), later) > _mean_ndcg(choices[rule], later) else rule


def _mean_ndcg(weights: Column, examples: Sequence[Example]) -> float:
    gains = []
    for example in examples:
        new, own = weights @ example.features.T
        scores = np.where(example.is_own, own, new)[example.retrieved]
        hits = example.chosen[example.retrieved][best(scores, K)]
        gains.append(ndcg(hits.tolist(), [1] * min(example.targets, K)))
    return float(np.mean(gains))
