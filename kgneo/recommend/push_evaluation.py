"""Fit and measure the click model of `push` on past pushes: user, item, and whether it was clicked."""

from collections import defaultdict
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.cells import checked
from kgneo.ingest.labels import Given, each, number, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.messages import message
from kgneo.maths import click_mixture
from kgneo.maths.arrays import Column
from kgneo.maths.click_mixture import ClickMixture
from kgneo.maths.metrics import roc_auc
from kgneo.plans.selection import Selection
from kgneo.recommend import push
from kgneo.recommend.model import stored
from kgneo.recommend.person import read_person
from kgneo.recommend.push import FEATURES, MOTIVES, PROFILE, Pairing
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing

# Rules of thumb, tried on generated pushes only. One more class must add CLASS_PENALTY to the held-out log-likelihood.
MIN_PUSHES = 50
MAX_CLASSES = 4
VALIDATION_SHARE = 0.25
CLASS_PENALTY = 3
EM_RESTARTS = 2

_COLUMNS = {feature.name: column for column, feature in enumerate(FEATURES)}


def _examples(store: Store, given: Given) -> tuple[Column, Column]:
    """Features and labels. The pushed items are taken out of the user's history: a click would give its label away."""

    def parse(_: Table, cells: dict[str, Any]) -> tuple[str, str, str, float]:
        if (label := number({"true": 1, "false": 0}.get(str(cells["label"]).lower(), cells["label"]))) not in (0, 1):
            raise InputError(message("recommend.bad_push_label", label=cells["label"]))
        return checked(cells["user"], "user"), checked(cells["item"], "item"), cells["purchase"], label

    if (model := stored(store)) is None:
        raise InputError(message("recommend.click_model_needs_build"))
    pushes: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    for user, item, purchase, label in read_rows(given, ("user", "item", "label"), ("purchase",), parse):
        pushes[user, purchase].append((item, label))
    tables, labels = [], []
    for user, purchase in each(list(pushes), message("progress.reading_pushes")):
        ids = [item for item, _ in pushes[user, purchase]]
        person = read_person(store, user).without(set(ids))
        pairings = push.pairings(store, [purchase] if purchase else push.purchases(person), Selection())
        tables.append(push.features(store, model, person, ids, [pairings.get(item, Pairing()).score for item in ids]))
        labels += [label for _, label in pushes[user, purchase]]
    if len(labels) < MIN_PUSHES or len(set(labels)) < 2:
        raise InputError(message("recommend.too_few_pushes", needed=MIN_PUSHES))
    return np.vstack(tables), np.array(labels)


def _fit(rows: Column, labels: Column, classes: int) -> ClickMixture:
    """The likeliest of a few runs of EM. One class has one optimum."""
    seeds = range(EM_RESTARTS if classes > 1 else 1)
    runs = [click_mixture.fit(rows[:, : len(PROFILE)], rows, labels, classes, seed) for seed in seeds]
    mixture, _ = max(runs, key=lambda run: run[1][-1])
    return mixture


def train_push(store: Store, given: Given) -> Report:
    """Held-out pushes choose the number of classes, and the model is then fitted to all."""
    raw, labels = _examples(store, given)
    means, spreads = raw.mean(0), np.maximum(raw.std(0), 1e-6)
    means[_COLUMNS["base"]], spreads[_COLUMNS["base"]] = 0, 1
    rows = (raw - means) / spreads
    held = np.random.default_rng(0).random(len(rows)) < VALIDATION_SHARE
    likelihoods = [
        _fit(rows[~held], labels[~held], classes).likelihood(rows[held, : len(PROFILE)], rows[held], labels[held])
        for classes in range(1, MAX_CLASSES + 1)
    ]
    classes = 1 + int(np.argmax(np.subtract(likelihoods, CLASS_PENALTY * np.arange(MAX_CLASSES))))
    mixture = _fit(rows, labels, classes)
    motives = [MOTIVES[strongest].name for strongest in mixture.weights[len(PROFILE) :].argmax(0)]
    arrays = {"means": means, "spreads": spreads, "gates": mixture.gates, "weights": mixture.weights}
    with writing(store) as writer:
        writer.write(models.save("push", models.Model({"cares about": motives}, arrays)))

    report = {"pushes": len(labels), "classes": classes, "held_out_likelihoods": np.round(likelihoods, 1).tolist()}
    memberships = mixture.classes(rows[:, : len(PROFILE)])
    for position, motive in enumerate(motives):
        activity = np.average(raw[:, _COLUMNS["activity"]], weights=memberships[:, position])
        weights = mixture.weights[:, position].round(2).tolist()
        report[f"class {position + 1}"] = {
            "share": round(float(memberships[:, position].mean()), 3),
            "cares about": motive,
            "usual items seen": round(float(np.expm1(activity)), 1),
            **{name: weights[column] for name, column in _COLUMNS.items() if name != "base"},
        }
    return Report(report)


def evaluate_push(store: Store, given: Given) -> Report:
    rows, labels = _examples(store, given)
    untrained = roc_auc(push.untrained_terms(rows).sum(1), labels > 0)
    figures = {"pushes": len(labels), "untrained_roc_auc": round(untrained, 3)}
    if trained := models.load(store, "push"):
        figures["roc_auc"] = round(roc_auc(push.trained_terms(trained, rows).sum(1), labels > 0), 3)
    return Report(figures)
