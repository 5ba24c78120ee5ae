"""Fit and measure the click model of `push` on past pushes: user, item, and whether it was clicked."""

from collections import defaultdict
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.labels import Given, each, number, read_rows
from kgneo.ingest.tables import Table, checked
from kgneo.maths import click_mixture
from kgneo.maths.arrays import Column
from kgneo.maths.click_mixture import ClickMixture
from kgneo.maths.metrics import roc_auc
from kgneo.plans.selection import Selection
from kgneo.recommend import push
from kgneo.recommend.model import stored
from kgneo.recommend.person import person
from kgneo.recommend.push import FEATURES, PROFILE
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing

LEAST_ROWS = 50
MOST_CLASSES = 4


def _examples(store: Store, given: Given) -> tuple[Column, Column]:
    """The pushed items are taken out of the user's history: a click on one would give its label away."""

    def row(_: Table, cells: dict[str, Any]) -> tuple[str, str, str, float]:
        if (label := number({"true": 1, "false": 0}.get(str(cells["label"]).lower(), cells["label"]))) not in (0, 1):
            raise InputError(f"the label is {cells['label']}, and must be 1 for a click or 0 for none.")
        return checked(cells["user"], "user"), checked(cells["item"], "item"), cells["purchase"], label

    if (model := stored(store)) is None:
        raise InputError("The click model builds on the recommender. Run `kgneo load --events FILE` and `kgneo build`.")
    by_user: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    for user, item, purchase, label in read_rows(given, ("user", "item", "label"), ("purchase",), row):
        by_user[user, purchase].append((item, label))
    rows = []
    labels: list[float] = []
    for user, purchase in each(list(by_user), "Reading pushes"):
        ids, own = zip(*by_user[user, purchase], strict=True)
        found = person(store, user).without(set(ids))
        partners = push.partners(store, [purchase] if purchase else push.purchases(found), Selection())
        rows.append(push.features(store, model, found, list(ids), [partners.get(one, (0, ""))[0] for one in ids]))
        labels += own
    if len(labels) < LEAST_ROWS or len(set(labels)) < 2:
        raise InputError(f"This needs {LEAST_ROWS} pushes or more, some clicked and some not.")
    return np.vstack(rows), np.array(labels)


def _best_fit(rows: Column, labels: Column, classes: int) -> ClickMixture:
    tries = [click_mixture.fit(rows[:, : len(PROFILE)], rows, labels, classes, seed) for seed in range(min(classes, 2))]
    return max(tries, key=lambda one: one[1][-1])[0]


def train_push(store: Store, given: Given) -> Report:
    """A quarter of the pushes choose the number of classes: one more must be clearly likelier."""
    rows, labels = _examples(store, given)
    means, spreads = np.append(0, rows.mean(0)[1:]), np.append(1, np.maximum(rows.std(0), 1e-6)[1:])
    rows, held = (rows - means) / spreads, np.random.default_rng(0).random(len(rows)) < 0.25
    likelihoods = [
        _best_fit(rows[~held], labels[~held], classes).likelihood(rows[held, : len(PROFILE)], rows[held], labels[held])
        for classes in range(1, MOST_CLASSES + 1)
    ]
    found = _best_fit(rows, labels, 1 + int(np.argmax(np.subtract(likelihoods, 3 * np.arange(MOST_CLASSES)))))
    shares = found.classes(rows[:, : len(PROFILE)])
    cares = [FEATURES[len(PROFILE) + at] for at in found.weights[len(PROFILE) :].argmax(0)]
    arrays = {"means": means, "spreads": spreads, "gates": found.gates, "weights": found.weights}
    with writing(store) as writer:
        writer.write(models.save("push", models.Model({"cares about": cares}, arrays)))
    classes = {
        f"class {at + 1}": {
            "share": round(float(shares[:, at].mean()), 3),
            "cares about": cares[at],
            "usual items seen": round(
                float(np.expm1(np.average(rows[:, 1], weights=shares[:, at]) * spreads[1] + means[1])), 1
            ),
            **dict(zip(FEATURES[1:], found.weights[1:, at].round(2).tolist(), strict=True)),
        }
        for at in range(len(cares))
    }
    return Report(
        {"pushes": len(labels), "classes": len(cares), "held_out_likelihoods": np.round(likelihoods, 1).tolist()}
        | classes
    )


def evaluate_push(store: Store, given: Given) -> Report:
    rows, labels = _examples(store, given)
    figures = {"pushes": len(labels), "untrained_roc_auc": round(roc_auc(rows @ push.UNTRAINED, labels > 0), 3)}
    if trained := models.load(store, "push"):
        rows = (rows - trained.arrays["means"]) / trained.arrays["spreads"]
        chances = ClickMixture(trained.arrays["gates"], trained.arrays["weights"]).chances(
            rows[:, : len(PROFILE)], rows
        )
        figures["roc_auc"] = round(roc_auc(chances.sum(1), labels > 0), 3)
    return Report(figures)
