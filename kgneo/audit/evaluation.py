"""Measure `check` on facts that are labelled right or wrong."""

import numpy as np

from kgneo.audit import judgements
from kgneo.audit.check import check
from kgneo.errors import InputError
from kgneo.ingest.labels import Given, each
from kgneo.maths.metrics import roc_auc, share
from kgneo.results import Report
from kgneo.store.connection import Store


def evaluate_check(store: Store, given: Given) -> Report:
    """A fact that cannot be judged counts as a toss of a coin. The labels are not stored."""
    if given.labels is None:
        raise InputError("This needs --labels FILE, with the columns head, relation, tail, label.")
    labelled = judgements.read(given.labels, given.options)
    found = [check(store, *fact, explain=False).probability for fact in each(list(labelled), "Checking")]
    chances, right = np.array([0.5 if one is None else one for one in found]), np.array(list(labelled.values()))
    figures = share("accuracy", ((chances > 0.5) == right).tolist()) | {"unjudged": found.count(None)}
    return Report(figures | ({"roc_auc": round(roc_auc(chances, right), 3)} if 0 < right.mean() < 1 else {}))
