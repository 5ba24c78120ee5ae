"""Stop a log at one moment, and predict what its returning users do next: the default, simple rules, and tuned peers.

It works on arrays, without Neo4j or the cleaning rules. An item's only facts are the words of its name.
"""

import datetime
from itertools import product
from typing import NamedTuple

import numpy as np
from datasets import TINY, report, rows, sized
from scipy import sparse

from kgneo.events.interactions import Interactions
from kgneo.ingest.actions import WEIGHTS, action_of
from kgneo.language.words import content_words
from kgneo.maths import neighbours
from kgneo.maths.metrics import mean_interval, ndcg
from kgneo.maths.top import best, best_except
from kgneo.maths.vectors import Matrix, matrix, scaled, unit_rows
from kgneo.recommend import model, splitting
from kgneo.recommend.catalogue import WORDS, Catalogue
from kgneo.recommend.rules import rules
from kgneo.recommend.signals import COLUMNS
from kgneo.recommend.task import Task, Timeline, of_some_users

HOUR, DAY = 3_600, 86_400
USERS, TUNING_USERS = 800, 400
# Peers choose among so many items: those with the most recency-weighted users.
PEER_ITEMS = 2_500


class Log(NamedTuple):
    """What is predicted; and the days after the first event at which peers are tuned, and at which all are measured."""

    task: Task
    tuning_days: tuple[float, ...]
    days: tuple[float, ...]


LOGS = {
    "online-retail": Log(Task(30 * DAY, purchases=True, repeats=True), (253,), (283, 313, 343)),
    "tmall-brands": Log(Task(30 * DAY, purchases=True, repeats=True), (42,), (72, 82, 92)),
    "globo-news": Log(Task(2.4 * HOUR, purchases=False, repeats=False), (8.7, 9.5), (10.5, 12.7, 14.9)),
    "deskdrop": Log(Task(2 * DAY, purchases=False, repeats=False), (134, 141, 148), (155, 211, 267)),
}


def seconds(text):
    if not text.isdigit():
        return datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.UTC).timestamp()
    return int(text) / 1000 if len(text) > 11 else int(text)


def read(folder):
    events = rows(folder / "events.tsv.gz")
    (_, users), (ids, items), (names, actions) = (
        np.unique([row[column] for row in events], return_inverse=True) for column in ("user", "item", "action")
    )
    names = [action_of(name) for name in names.tolist()]
    weights = np.array([WEIGHTS.get(name, 0) for name in names])[actions]
    times = np.array([seconds(row["time"]) for row in events], float)
    log = Interactions(users, items, actions, weights, np.ones(len(users), int), times)
    # Deskdrop's titles are known chiefly for its popular articles, so they would leak the future.
    has_names = (folder / "entities.tsv").exists() and folder.name != "deskdrop"
    titles = {row["id"]: row["name"] for row in rows(folder / "entities.tsv")} if has_names else {}
    catalogue = Catalogue.of(
        (item, [(WORDS, word) for word in content_words(titles.get(item, "")) if not word.isdigit()])
        for item in ids.tolist()
    )
    return catalogue, Timeline(log[np.argsort(times, kind="stable")], names)


class Trial:
    """One cut. A method gives scores (cases, items)."""

    def __init__(self, catalogue, timeline, task, day, users):
        self.task, self.at = task, timeline.events.times[0] + day * DAY
        self.earlier, cut = timeline.before(self.at), timeline.cut(self.at, task)
        self.past, self.events = cut.past, self.earlier.events.likes()
        self.cases = list(splitting.cases(catalogue, cut.past, of_some_users(cut.targets, users)))
        self.users = [case.test.users[0] for case in self.cases]
        self.shape = timeline.events.users.max() + 1, len(catalogue.ids)

    def ndcgs(self, scores):
        return [
            ndcg(
                np.isin(best_except(row, case.barred(self.task.repeats), 10), case.test.items).tolist(),
                [1] * min(len(case.test), 10),
            )
            for row, case in zip(scores, self.cases, strict=True)
        ]

    def decayed(self, horizons):
        """(users, items) the root of the events' weights, each halved for every so many horizons of its age."""
        events = self.events
        weights = events.weights * 0.25 ** ((self.at - events.times) / (horizons * self.task.horizon))
        is_kept = weights > 1e-6
        return matrix(events.users[is_kept], events.items[is_kept], weights[is_kept], self.shape).sqrt()

    def histories(self):
        """(cases, items) decayed slowly, so that someone who has been away still has one."""
        return unit_rows(self.decayed(8 if self.task.repeats else 64)[self.users])

    def hottest(self, likes):
        """The likes of the PEER_ITEMS hottest items alone."""
        is_hot = np.isin(np.arange(self.shape[1]), best(likes.sum(0), PEER_ITEMS))
        likes = scaled(likes, by_column=is_hot)
        likes.eliminate_zeros()
        return likes


def als(trial, horizons, l2):
    from implicit.als import AlternatingLeastSquares

    likes = trial.hottest(trial.decayed(horizons))
    fitted = AlternatingLeastSquares(32, l2, 10, iterations=8, random_state=0, num_threads=1)
    fitted.fit(sparse.csr_matrix(likes[np.flatnonzero(np.diff(likes.indptr))]), show_progress=False)
    histories = sparse.csr_matrix(trial.histories())
    return fitted.recalculate_user(np.arange(len(trial.cases)), histories) @ fitted.item_factors.T


def ease(trial, horizons, l2):
    return (trial.histories() @ neighbours.ease(trial.hottest(trial.decayed(horizons)), l2, 300)).toarray()


def nearest(similarities, k):
    """(cases, others) each row's k largest, as shares of 1."""
    columns = np.argpartition(-similarities, min(k, similarities.shape[1] - 1), axis=1)[:, :k]
    kept = np.take_along_axis(similarities, columns, 1)
    shares = kept / np.maximum(kept.sum(1, keepdims=True), 1e-30)
    return matrix(np.repeat(np.arange(len(kept)), kept.shape[1]), columns.ravel(), shares.ravel(), similarities.shape)


def visits(events, length):
    """Each event's visit, numbered by user and time; and each visit's user."""
    keys, numbers = np.unique(events.users << 32 | (events.times // length).astype(int), return_inverse=True)
    return numbers, keys >> 32


def tifu_knn(trial, decay, own_share):
    """TIFU-KNN (Hu and others, 2020) with a day as a basket, one basket to a group, and 300 neighbours by cosine."""
    events = trial.events
    baskets, owners = visits(events, DAY)
    later = np.searchsorted(owners, owners, "right") - 1 - np.arange(len(owners))
    held = matrix(baskets, events.items, events.weights, (len(owners), trial.shape[1])).sqrt()
    vectors = unit_rows(
        Matrix(matrix(owners, np.arange(len(owners)), decay**later, (trial.shape[0], len(owners))) @ held)
    )
    own = vectors[trial.users]
    return (own_share * own + (1 - own_share) * nearest((own @ vectors.T).toarray(), 300) @ vectors).toarray()


def session_knn(trial, horizons, k):
    """As STAN (Garg and others, 2019): a user's hour is a session, and a neighbour counts less the older it is."""
    events = trial.events[trial.events.times > trial.at - 12 * horizons * trial.task.horizon]
    sessions, owners = visits(events, HOUR)
    held = matrix(sessions, events.items, np.ones(len(events)), (len(owners), trial.shape[1])).sign()
    ends = np.zeros(len(owners))
    np.maximum.at(ends, sessions, events.times)
    recency = 0.5 ** ((trial.at - ends) / (horizons * trial.task.horizon))
    # A session that shares nothing counts a little, so that a user with no neighbour gets what is hot.
    similarities = ((trial.histories() @ unit_rows(held).T).toarray() + 0.02) * recency.astype(np.float32)
    return (nearest(similarities, k) @ held).toarray()


def grids(task):
    """Half-lives are in horizons."""
    half_lives = (1, 4) if task.repeats else (0.25, 1, 4)
    return {
        als: product(half_lives, (5, 50)),
        ease: product(half_lives, (30, 500)),
        tifu_knn: product((0.7, 0.9), (0.2, 0.7)),
        session_knn: product(half_lives, (100, 500)),
    }


def with_own(trial, scores, share):
    """Where repeats count, any peer may add the user's own history to its scores."""
    return scores / np.maximum(scores.max(1, keepdims=True), 1e-9) + share * trial.histories().toarray()


def tuned_peers(trials):
    """Each peer's best setting, and the share of the user's own history."""
    chosen, task = {}, trials[0].task
    for peer, grid in grids(task).items():
        means = {}
        for setting in grid:
            scores = [peer(trial, *setting) for trial in trials]
            for share in (0, 3, 15) if task.repeats else (0,):
                gains = [trial.ndcgs(with_own(trial, own, share)) for trial, own in zip(trials, scores, strict=True)]
                means[setting, share] = np.concatenate(gains).mean()
        chosen[peer] = max(means, key=means.get)
    return chosen


def default_and_rules(catalogue, trial):
    """The NDCGs by name. The default is fitted and tuned on all before the cut, and finds its own horizon."""
    fitted = model.tuned_blend(catalogue, trial.past, trial.earlier)
    choices = rules(trial.task.repeats)
    scores = {name: [] for name in ("default", *choices)}
    for case in trial.cases:
        query = fitted.query(case.history)
        features = query.features(fitted.all_items)
        scores["default"].append(query.weigh(features, fitted.all_items))
        for name, weights in choices.items():
            new, own = weights.astype(np.float32) @ features.T
            scores[name].append(np.where(features[:, COLUMNS["had_before"]], own, new))
    return fitted.task, {name: trial.ndcgs(own) for name, own in scores.items()}


def measure(folder):
    (catalogue, timeline), log = read(folder), LOGS[folder.name]
    if TINY:
        span = np.ptp(timeline.events.times) / DAY
        log = Log(Task(span * DAY / 4, purchases=False, repeats=True), (span / 2,), (span * 3 / 4,))
    peers = tuned_peers([Trial(catalogue, timeline, log.task, day, TUNING_USERS) for day in log.tuning_days])
    report(folder.name, *(f"{peer.__name__} {setting}" for peer, setting in peers.items()))
    by_cut = []
    for day in log.days:
        trial = Trial(catalogue, timeline, log.task, day, USERS)
        task, gains = default_and_rules(catalogue, trial)
        for peer, (setting, share) in peers.items():
            gains[peer.__name__] = trial.ndcgs(with_own(trial, peer(trial, *setting), share))
        by_cut.append(gains)
        report(f"day {day}", len(trial.cases), task, *(f"{name} {np.mean(own):.3f}" for name, own in gains.items()))
    for name in by_cut[0]:
        pooled = [gain for gains in by_cut for gain in gains[name]]
        report(folder.name, name, "{:.4f} ({:.3f} to {:.3f})".format(*mean_interval(pooled)))


def next_visit(data):
    for name in sized(LOGS, ["tmall-brands"]):
        if (data / name).exists():
            measure(data / name)
