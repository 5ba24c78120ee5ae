"""Which tasks can be trained, and which measured."""

from collections.abc import Mapping
from importlib import import_module

from kgneo.errors import InputError
from kgneo.ingest.labels import Given
from kgneo.language.messages import message
from kgneo.results import Report
from kgneo.store.connection import Store

# Each task's module, which has the function train_TASK or evaluate_TASK.
TRAIN = {
    "search": "search.evaluation",
    "rank": "search.rank_evaluation",
    "concept": "trends.evaluation",
    "recommend": "recommend.evaluation",
    "embed": "recommend.embed_evaluation",
    "push": "recommend.push_evaluation",
    "attach": "ontology.evaluation",
    "describe": "describe.evaluation",
}
EVALUATE = TRAIN | {
    "link": "search.evaluation",
    "similar": "explore.evaluation",
    "suggest": "explore.evaluation",
    "check": "audit.evaluation",
}


def _run(tasks: Mapping[str, str], verb: str, task: str, store: Store, given: Given) -> Report:
    if task not in tasks:
        raise InputError(message("pipeline.unknown_task", verb=verb, task=task, tasks=", ".join(tasks)))
    report: Report = getattr(import_module(f"kgneo.{tasks[task]}"), f"{verb}_{task}")(store, given)
    return report


def train(store: Store, task: str, given: Given) -> Report:
    return _run(TRAIN, "train", task, store, given)


def evaluate(store: Store, task: str, given: Given) -> Report:
    return _run(EVALUATE, "evaluate", task, store, given)
