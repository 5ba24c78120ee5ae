"""The split on which `evaluate` and `train` compare recommenders, and the choice of the default among them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.interactions import Interactions
from kgneo.language.messages import message
from kgneo.maths.arrays import Column
from kgneo.maths.metrics import mean_interval, ndcg
from kgneo.maths.top import best_except
from kgneo.recommend import splitting
from kgneo.recommend.blend import Blend
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.history import History
from kgneo.recommend.methods import trained
from kgneo.recommend.methods.scoring import Scorer
from kgneo.recommend.model import timeline_of, training_data, tuned_blend
from kgneo.recommend.task import Cut, Task, Timeline, of_some_users
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement

K = 10
MIN_USERS, MAX_USERS = 5, 3_000


class Split:
    """The log's last horizon is held out; or, if it cannot be cut by time, the last fifth of recent users' likes.

    `users` are the log's ids.
    """

    def __init__(
        self, catalogue: Catalogue, interactions: Interactions, users: list[str], timeline: Timeline | None = None
    ) -> None:
        self.catalogue, self.users = catalogue, users
        self.task = timeline.task() if timeline else None
        self.at: float | None = None
        self._earlier: Timeline | None = None
        if timeline and self.task:
            cut = _latest_cut(timeline, self.task)
            self.at, self._earlier = cut.at, timeline.before(cut.at)
            self.train, test = cut.past, of_some_users(cut.targets, MAX_USERS)
        else:
            self.train, test = splitting.hold_out(interactions, MAX_USERS, len(interactions))
        self.cases = list(splitting.cases(catalogue, self.train, test))
        if len(self.cases) < MIN_USERS:
            raise InputError(message("recommend.too_few_users", needed=MIN_USERS, count=len(self.cases)))
        for case in self.cases:
            case.history.user = users[case.test.users[0]]

    def fit_blend(self) -> Blend:
        return tuned_blend(self.catalogue, self.train, self._earlier)

    def lists(self, scores: Callable[[History], Column], repeats: bool = False) -> list[Column]:
        """Each case's top K items."""
        return [best_except(scores(case.history), case.barred(repeats), K) for case in self.cases]

    def blend_lists(self, model: Blend) -> list[Column]:
        return self.lists(lambda history: model.query(history).scores(), model.repeats)

    def scorer_lists(self, scorer: Scorer) -> list[Column]:
        return self.lists(lambda history: scorer(history).scores)

    def ndcgs(self, lists: list[Column]) -> list[float]:
        return [
            ndcg(np.isin(items, case.test.items).tolist(), [1] * min(len(case.test), K))
            for items, case in zip(lists, self.cases, strict=True)
        ]


def _latest_cut(timeline: Timeline, task: Task) -> Cut:
    """A quiet last horizon, such as a night or a holiday, is passed over."""
    cuts = []
    for moment in timeline.moments(task.horizon):
        cuts.append(timeline.cut(moment, task))
        if splitting.enough_to_tune(cuts[-1].targets):
            break
    return max(cuts, key=lambda cut: len(np.unique(cut.targets.users)))


def split_of(store: Store) -> Split:
    require_log(store)
    items, interactions = training_data(store)
    log = behaviour(store)
    return Split(items.catalogue, interactions, log.users, timeline_of(log, items.catalogue.ids))


def compare_with_default(
    store: Store, split: Split, ndcgs: list[float], method: str
) -> tuple[dict[str, Any], list[Statement]]:
    """The report's figures, and the writes that make a trained model the default, or no longer the default.

    It is the default if the 95% interval of its lead over the blend lies above 0.
    """
    blend_ndcgs = split.ndcgs(split.blend_lists(split.fit_blend()))
    _, least_lead, _ = mean_interval(np.subtract(ndcgs, blend_ndcgs).tolist())
    figures = {
        "validation_ndcg": round(float(np.mean(ndcgs)), 3),
        "default_ndcg": round(float(np.mean(blend_ndcgs)), 3),
        "used_by_default": least_lead > 0,
    }
    if least_lead > 0:
        return figures, [models.save("preferred recommender", models.Model({"method": method}))]
    preferred = models.load(store, "preferred recommender")
    if preferred and trained.model_name(preferred.data["method"]) == trained.model_name(method):
        return figures, [statement("store/delete_model", name="preferred recommender")]
    return figures, []
