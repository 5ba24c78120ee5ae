"""Measure `check` on facts that are labelled right or wrong."""

import numpy as np

from kgneo.audit import judgements
from kgneo.audit.check import check
from kgneo.errors import InputError
from kgneo.ingest.labels import Given, each
from kgneo.language.messages import message
from kgneo.maths.metrics import roc_auc, share
from kgneo.results import Report
from kgneo.store.connection import Store


def evaluate_check(store: Store, given: Given) -> Report:
    """A fact that cannot be judged counts as a toss of a coin. The labels are not stored."""
    if given.labels is None:
        raise InputError(message("audit.needs_labels"))
    labelled = judgements.read(given.labels, given.options)
    answers = [
        check(store, *fact, explain=False).probability for fact in each(list(labelled), message("progress.checking"))
    ]
    probabilities, right = (
        np.array([0.5 if answer is None else answer for answer in answers]),
        np.array(list(labelled.values())),
    )
    figures = share("accuracy", ((probabilities > 0.5) == right).tolist()) | {"unjudged": answers.count(None)}
    return Report(figures | ({"roc_auc": round(roc_auc(probabilities, right), 3)} if 0 < right.mean() < 1 else {}))
