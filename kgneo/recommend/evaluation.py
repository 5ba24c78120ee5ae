"""`evaluate recommend`, on the end of the log or on labelled rows; and `train recommend`."""

import datetime
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.cells import checked
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.language.messages import message
from kgneo.maths.arrays import Column
from kgneo.maths.metrics import mean, ndcg
from kgneo.plans.selection import Selection
from kgneo.recommend import diversity, irgan, methods
from kgneo.recommend.blend import Blend
from kgneo.recommend.methods.scoring import Scorer, factor_scorer
from kgneo.recommend.model import training_data
from kgneo.recommend.recommend import recommend
from kgneo.recommend.request import METHODS, Request
from kgneo.recommend.rules import as_rule, rules
from kgneo.recommend.validation import K, Split, compare_with_default, split_of
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing

# Diversity is measured on the lists of so many users. It bounds the time.
DIVERSITY_USERS = 500
PRECISION_AT = 5


def evaluate_recommend(store: Store, given: Given) -> Report:
    """Every model is fitted afresh to the events before the cut, tuning included."""
    method = given.choose(*METHODS)
    if given.labels is not None:
        return _on_labels(store, given, method)
    split = split_of(store)
    blend = split.fit_blend()
    lists = split.blend_lists(blend) if method == "default" else split.scorer_lists(_fit_method(split, method))
    popular = split.lists(lambda _: blend.like_counts)
    figures = _figures(split, blend, lists, "") | _figures(split, blend, popular, "popularity_")
    return Report({"users": len(split.cases)} | _by_time(split, blend) | figures)


def _by_time(split: Split, blend: Blend) -> dict[str, Any]:
    """For a log that was cut by time: where, what is predicted, and the simple rule that did best after the cut."""
    if split.task is None or split.at is None:
        return {}
    task = replace(split.task, rule=blend.task.rule if blend.task else None)
    by_rule = {name: split.ndcgs(split.blend_lists(as_rule(blend, task, name))) for name in rules(task.repeats)}
    best_rule = max(by_rule, key=lambda name: np.mean(by_rule[name]))
    rule_figures = mean("best_rule_ndcg", by_rule[best_rule])
    del rule_figures["best_rule_ndcg_rows"]
    cut = datetime.datetime.fromtimestamp(split.at, datetime.UTC).isoformat()
    return {"cut": cut} | task.summary() | {"best_rule": best_rule} | rule_figures


def _fit_method(split: Split, method: str) -> Scorer:
    if method in methods.METHODS:
        return methods.METHODS[method](split.catalogue, split.train)
    if method.startswith("irgan"):
        generator, _ = irgan.fit(Split(split.catalogue, split.train, split.users), split.train, method)
        return irgan.scorer(generator, split.users)
    from kgneo.recommend.embed_evaluation import from_interactions

    return factor_scorer(from_interactions(split.catalogue, split.train, method))


def _figures(split: Split, blend: Blend, lists: list[Column], prefix: str) -> dict[str, Any]:
    recalls = [float(np.isin(case.test.items, items).mean()) for items, case in zip(lists, split.cases, strict=True)]
    diversities = [_intra_list_diversity(blend, items) for items in lists[:DIVERSITY_USERS] if len(items) > 1]
    figures = (
        mean(f"{prefix}ndcg", split.ndcgs(lists))
        | mean(f"{prefix}recall", recalls)
        | mean(f"{prefix}diversity", diversities)
        | {f"{prefix}coverage": round(len(np.unique(np.concatenate(lists))) / len(split.catalogue.ids), 3)}
    )
    return {name: value for name, value in figures.items() if not name.endswith("_rows")}


def _intra_list_diversity(blend: Blend, items: Column) -> float:
    """1 less the mean similarity of the list's pairs."""
    return float(1 - diversity.similarities(blend.candidates(items))[np.triu_indices(len(items), 1)].mean())


def _on_labels(store: Store, given: Given, method: str) -> Report:
    """The lists that `recommend` gives now, against rows of a user and an item that they went on to like."""
    relevant: dict[str, set[str]] = defaultdict(set)
    for user, item in read_rows(
        given, ("user", "item"), (), lambda _, cells: (checked(cells["user"], "user"), checked(cells["item"], "item"))
    ):
        relevant[user].add(item)
    ndcgs, recalls, precisions, shown = [], [], [], set()
    for user in each(list(relevant), message("progress.recommending")):
        listed = [result.id for result in recommend(store, Request(user, method=method), K, Selection())]
        hits = [item in relevant[user] for item in listed]
        ndcgs.append(ndcg(hits, [1] * min(len(relevant[user]), K)))
        recalls.append(sum(hits) / len(relevant[user]))
        precisions.append(sum(hits[:PRECISION_AT]) / PRECISION_AT)
        shown.update(listed)
    figures = mean("ndcg", ndcgs) | mean("recall", recalls) | mean(f"precision_at_{PRECISION_AT}", precisions)
    return Report(figures | {"items_shown": len(shown)})


def train_recommend(store: Store, given: Given) -> Report:
    if given.method == "default":
        raise InputError(message("recommend.default_is_built"))
    method, split = given.choose("irgan", "irgan-pairwise"), split_of(store)
    _, interactions = training_data(store)
    generator, ndcgs = irgan.fit(split, interactions, method)
    rounds = irgan.best_round(ndcgs)
    figures, statements = compare_with_default(store, split, ndcgs[rounds], method)
    data = {"method": method, "ids": split.catalogue.ids, "users": split.users[: len(generator.users)]}
    history_sizes = np.bincount(interactions.users, minlength=len(generator.users))
    with writing(store) as writer:
        writer.write(models.save("irgan", models.Model(data, vars(generator) | {"sizes": history_sizes})), *statements)
    return Report({"rounds": rounds, "pretrained_ndcg": round(float(np.mean(ndcgs[0])), 3)} | figures)
