"""The kinds of signal that the blend can weigh. `signals.py` lists the signals themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import TYPE_CHECKING

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix

if TYPE_CHECKING:
    from kgneo.recommend.blend import Candidates, Query

# Bounds on a tuned weight. The margin keeps a signal in use where the log says nothing of it.
MARGIN = 0.02
FREE = (-np.inf, np.inf)
NON_NEGATIVE = (0.0, np.inf)
NON_POSITIVE = (-np.inf, 0.0)
POSITIVE = (MARGIN, np.inf)
NEGATIVE = (-np.inf, -MARGIN)


class Group(Flag):
    """What a signal rests on. Some lists are scored by only some of the groups."""

    COLLABORATIVE = auto()  # Other users' behaviour, and this user's.
    CONTENT = auto()  # The item's facts, and this user's history.
    ITEM = auto()  # The item alone: it is the same for every user.
    REPEAT = auto()  # What this user did with this very item.
    ALL = COLLABORATIVE | CONTENT | ITEM | REPEAT


@dataclass(frozen=True, kw_only=True)
class Signal:
    """One term of the score.

    prior:  the weight before tuning, and the one that tuning shrinks towards.
    bounds: of the tuned weight; None keeps the weight at its prior.
    reason: the kind of reason that the term is added to. Its text is `reason_KIND` in catalogue/recommend.toml.
    by_time_only: it keeps its prior unless the log is cut by time. In any other split, it would see the future.
    """

    name: str
    prior: float
    bounds: tuple[float, float] | None
    reason: str
    group: Group
    by_time_only: bool = False


@dataclass(frozen=True, kw_only=True)
class NeighbourSignal(Signal):
    """The history's sum over an item-to-item matrix, damped by a logarithm.

    `matrix` fits the (items, items) weights from the interactions and the number of items. It is stored under the
    function's name, once for all the signals that share it. With `names_source`, it helps to choose the history's
    item that the reason names.
    """

    matrix: Callable[[Interactions, int], Matrix]
    view: int
    names_source: bool = False
    group: Group = Group.COLLABORATIVE


@dataclass(frozen=True, kw_only=True)
class StatisticSignal(Signal):
    """A number for each item, measured on the log by every build. It is 0 for an item that is newer.

    `measure` gives an array (items,) from the interactions and the number of items.
    """

    measure: Callable[[Interactions, int], Column]
    group: Group = Group.ITEM


@dataclass(frozen=True, kw_only=True)
class FactSignal(Signal):
    """The dot product of an item's TF-IDF row with the user's `affinity` for each of `history.values`.

    It is explained value by value, each with the facts behind it.
    """

    affinity: Callable[["Query"], Column]
    reason: str = "fact"
    group: Group = Group.CONTENT


@dataclass(frozen=True, kw_only=True)
class ComputedSignal(Signal):
    """Any other function of the user and the candidates. `compute` gives an array (candidates,)."""

    compute: Callable[["Query", "Candidates"], Column]


@dataclass(frozen=True, kw_only=True)
class RepeatSignal(Signal):
    """A number for each item of the history, from `compute`. It is 0 for a candidate that the user has not had."""

    compute: Callable[["Query"], Column]
    reason: str = "repeat"
    group: Group = Group.REPEAT
    by_time_only: bool = True
