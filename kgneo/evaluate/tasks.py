"""Which tasks can be trained, and which measured."""

from collections.abc import Callable, Mapping
from typing import Any

from kgneo.errors import InputError
from kgneo.evaluate import explore, rank, search
from kgneo.ingest.options import ReadOptions
from kgneo.results import Report
from kgneo.store.connection import Store

Task = Callable[[Store, Any, ReadOptions], Report]
TRAIN: dict[str, Task] = {"search": search.train_search, "rank": rank.train_rank}
EVALUATE: dict[str, Task] = {
    "link": search.evaluate_link,
    "search": search.evaluate_search,
    "rank": rank.evaluate_rank,
    "similar": explore.evaluate_similar,
    "suggest": explore.evaluate_suggest,
}


def _task(tasks: Mapping[str, Task], verb: str, name: str) -> Task:
    if name not in tasks:
        raise InputError(f"Cannot {verb} {name!r}. Choose one of: {', '.join(tasks)}.")
    return tasks[name]


def train(store: Store, task: str, labels: Any, options: ReadOptions) -> Report:
    return _task(TRAIN, "train", task)(store, labels, options)


def evaluate(store: Store, task: str, labels: Any, options: ReadOptions) -> Report:
    return _task(EVALUATE, "evaluate", task)(store, labels, options)
