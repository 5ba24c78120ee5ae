"""Measure a recommender on the end of each user's history, and train IRGAN."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.interactions import Interactions
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.ingest.tables import checked
from kgneo.maths.arrays import Column
from kgneo.maths.factorising import Factors
from kgneo.maths.metrics import mean, mean_interval, ndcg
from kgneo.maths.vectors import Matrix
from kgneo.memory import afford
from kgneo.plans.selection import Selection
from kgneo.recommend import blend, learned, methods, tuning
from kgneo.recommend.blend import History
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.model import training_data
from kgneo.recommend.ranking import likeness_of
from kgneo.recommend.recommend import METHODS, Request, recommend, top
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement, writing

K = 10
USERS = 3_000
LEAST_USERS = 5
Scores = Callable[[History], Column]
FACTORS, PRETRAINING, ROUNDS = 10, 60, 10
# IRGAN's softmax reads every item for every user, in each of its 500 passes.
MOST_CELLS = 30_000_000


class Split:
    """The last fifth of the likes of the most recently active users is held out."""

    def __init__(self, catalogue: Catalogue, tastes: Interactions, users: list[str]) -> None:
        held = tuning.cut(tastes, USERS, len(tastes))
        self.catalogue, self.past, self.users = catalogue, tastes[~held], users
        self.cases = list(tuning.histories(catalogue, self.past, tastes[held & (tastes.weights > 0)]))
        if len(self.cases) < LEAST_USERS:
            raise InputError(
                f"This needs {LEAST_USERS} users with two likes or more, and the log has {len(self.cases)}."
            )
        for history, _, future in self.cases:
            history.user = users[future.users[0]]

    def lists(self, scores: Scores) -> list[Column]:
        return [top(scores(history), seen, K) for history, seen, _ in self.cases]

    def gains(self, lists: list[Column]) -> list[float]:
        pairs = zip(lists, self.cases, strict=True)
        return [ndcg(np.isin(own, future.items).tolist(), [1] * min(len(future), K)) for own, (*_, future) in pairs]

    def default(self) -> tuple[blend.Blend, Scores]:
        model = blend.fit(self.catalogue, self.past, tuning.tuned(self.catalogue, self.past))
        return model, lambda history: model.scores(history, model.behaviour(history))


def split_of(store: Store) -> Split:
    require_log(store)
    items, tastes = training_data(store)
    return Split(items.catalogue, tastes, behaviour(store).users)


def evaluate_recommend(store: Store, given: Given) -> Report:
    """Every model is fitted afresh to the events before the cut, tuning included."""
    method = given.choose(*METHODS)
    if given.labels is not None:
        return _on_labels(store, given, method)
    split = split_of(store)
    model, scores = split.default()
    if method in methods.METHODS:
        scorer = methods.METHODS[method](split.catalogue, split.past)
    elif method.startswith("irgan"):
        scorer = _scorer(irgan(Split(split.catalogue, split.past, split.users), split.past, method)[0], split.users)
    elif method != "default":
        from kgneo.recommend.embed_evaluation import from_tastes

        scorer = methods.of_vectors(from_tastes(split.catalogue, split.past, method))
    figures: dict[str, Any] = {}
    ours = scores if method == "default" else lambda history: scorer(history).scores
    for prefix, lists in (("", split.lists(ours)), ("popularity_", split.lists(lambda _: model.counts))):
        recalls = [
            float(np.isin(future.items, own).mean()) for own, (*_, future) in zip(lists, split.cases, strict=True)
        ]
        apart = [
            1 - likeness_of(model, own, split.catalogue.rows[own])[np.triu_indices(len(own), 1)].mean()
            for own in lists[:500]
            if len(own) > 1
        ]
        figures |= (
            mean(f"{prefix}ndcg", split.gains(lists))
            | mean(f"{prefix}recall", recalls)
            | mean(f"{prefix}diversity", apart)
        )
        figures[f"{prefix}coverage"] = round(len(np.unique(np.concatenate(lists))) / len(split.catalogue.ids), 3)
    return Report(
        {"users": len(split.cases)} | {name: value for name, value in figures.items() if not name.endswith("_rows")}
    )


def _on_labels(store: Store, given: Given, method: str) -> Report:
    """The lists that `recommend` gives now, against rows of a user and an item that they went on to like."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for user, item in read_rows(
        given, ("user", "item"), (), lambda _, cells: (checked(cells["user"], "user"), checked(cells["item"], "item"))
    ):
        wanted[user].add(item)
    gains, recalls, precisions, shown = [], [], [], set()
    for user in each(list(wanted), "Recommending"):
        listed = [one.id for one in recommend(store, Request(user, method=method), K, Selection())]
        hits = [one in wanted[user] for one in listed]
        gains.append(ndcg(hits, [1] * min(len(wanted[user]), K)))
        recalls.append(sum(hits) / len(wanted[user]))
        precisions.append(sum(hits[:5]) / 5)
        shown.update(listed)
    return Report(
        mean("ndcg", gains) | mean("recall", recalls) | mean("precision_at_5", precisions) | {"items_shown": len(shown)}
    )


def _scorer(found: Factors, users: list[str]) -> methods.Scorer:
    return learned.of_factors(dict(zip(users, found.users, strict=False)), found.items, found.biases, {})


def pretrained(likes: Matrix) -> Factors:
    """BPR with dynamic negative sampling: the hardest of five."""
    found = Factors.start(likes, FACTORS)
    for epoch in range(PRETRAINING):
        found.bpr(likes, 0.03 * (1 - epoch / PRETRAINING), 0.02, 5, epoch)
    return found


def _game(likes: Matrix, pairwise: bool, rounds: int) -> list[Factors]:
    """The generator at its start, and after each round."""
    found, discriminator = [pretrained(likes)], Factors.start(likes, FACTORS, seed=1)
    for round_number in each(range(rounds), "Playing"):
        generator = found[-1].copy()
        for step in range(20):
            discriminator.discriminate(generator, likes, 5, 0.001, pairwise, 100 * round_number + step)
        for step in range(50):
            generator.generate(discriminator, likes, 0.001, pairwise, 100 * round_number + step)
        found.append(generator)
    return found


def irgan(split: Split, tastes: Interactions, method: str) -> tuple[Factors, list[list[float]]]:
    """The generator for all the tastes, after the round that did best on the split; and each round's gains there."""
    size, pairwise = len(split.catalogue.ids), method.endswith("pairwise")
    if len(split.users) * size > MOST_CELLS:
        raise InputError(
            f"IRGAN takes up to {MOST_CELLS:,} users times items, and this log has {len(split.users) * size:,}. Use "
            f"`train embed`."
        )
    afford("IRGAN", 100 * len(tastes))
    scorers = (_scorer(one, split.users) for one in _game(blend.likes_of(split.past, size), pairwise, ROUNDS))
    gains = [split.gains(split.lists(lambda history, own=own: own(history).scores)) for own in scorers]  # type: ignore[misc]
    return _game(blend.likes_of(tastes, size), pairwise, int(np.argmax(np.mean(gains, 1))))[-1], gains


def preference(store: Store, split: Split, gains: list[float], method: str) -> tuple[dict[str, Any], list[Statement]]:
    """The default gives way to a model that is clearly better on the split, and takes back its place from one
    that is not.
    """
    usual = split.gains(split.lists(split.default()[1]))
    used = mean_interval(np.subtract(gains, usual).tolist())[1] > 0
    figures = {
        "validation_ndcg": round(float(np.mean(gains)), 3),
        "default_ndcg": round(float(np.mean(usual)), 3),
        "used_by_default": used,
    }
    if used:
        return figures, [models.save("preferred recommender", models.Model({"method": method}))]
    before = models.load(store, "preferred recommender")
    replaced = before and learned.model_name(before.data["method"]) == learned.model_name(method)
    return figures, [statement("store/delete_model", name="preferred recommender")] * bool(replaced)


def train_recommend(store: Store, given: Given) -> Report:
    if given.method == "default":
        raise InputError("`kgneo build` fits the default. `train recommend` takes --method irgan or irgan-pairwise.")
    method, split = given.choose("irgan", "irgan-pairwise"), split_of(store)
    found, gains = irgan(split, training_data(store)[1], method)
    chosen = int(np.argmax(np.mean(gains, 1)))
    figures, statements = preference(store, split, gains[chosen], method)
    data = {"method": method, "ids": split.catalogue.ids, "users": split.users[: len(found.users)]}
    sizes = np.bincount(training_data(store)[1].users, minlength=len(found.users))
    with writing(store) as writer:
        writer.write(models.save("irgan", models.Model(data, vars(found) | {"sizes": sizes})), *statements)
    return Report({"rounds": chosen, "pretrained_ndcg": round(float(np.mean(gains[0])), 3)} | figures)
