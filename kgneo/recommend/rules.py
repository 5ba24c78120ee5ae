"""The simple rules that tuned weights must beat. Each is a choice of weights, so it is served and explained alike."""

from dataclasses import replace

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.recommend.blend import REPEAT, WARM, Blend
from kgneo.recommend.signal_kinds import NEGATIVE
from kgneo.recommend.signals import COLUMNS, HOT_SIGNALS, SIGNALS
from kgneo.recommend.task import Task

# The first puts the user's own items above all others, and the second only orders what a rule leaves tied.
DECISIVE, TIE_BREAK = 20.0, 1e-3


def _row(**weights: float) -> Column:
    """What the user has said counts under any rule: their dislikes, and the values that they like."""
    row = np.array([signal.prior if signal.bounds in (None, NEGATIVE) else 0 for signal in SIGNALS], float)
    row[COLUMNS["popularity"]] = TIE_BREAK
    for name, weight in weights.items():
        row[COLUMNS[name]] = weight
    return row


def rules(repeats: bool) -> dict[str, Column]:
    """By name, the weights (2, signals) for the items that are new to the user, and for their own."""
    most_chosen = _row(had_before=DECISIVE, own_count=1, own_120_days=10 * TIE_BREAK, popularity=0)
    latest = _row(had_before=DECISIVE, own_120_days=DECISIVE, own_count=TIE_BREAK, popularity=0)
    hottest = {name.replace("popularity", "hottest"): _row(**{name: 1}) for name in HOT_SIGNALS}
    if not repeats:
        return {name: np.array([row, most_chosen]) for name, row in hottest.items()}
    filler = hottest["hottest_7_days"]
    own = {"own_most_chosen": np.array([filler, most_chosen]), "own_latest": np.array([filler, latest])}
    return own | {name: np.array([row, row]) for name, row in hottest.items()}


def as_rule(model: Blend, task: Task, name: str) -> Blend:
    """The model with a rule's weights."""
    weights = model.weights.copy()
    weights[[WARM, REPEAT]] = rules(task.repeats)[name]
    return replace(model, weights=weights, task=replace(task, rule=name))
