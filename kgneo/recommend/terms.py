"""A score as its terms, each with the liked item and the shared value behind it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix
from kgneo.recommend import blend as signals
from kgneo.recommend.blend import ALL, BEHAVIOUR, DISLIKED, RECENT, STANDING, Blend, History
from kgneo.recommend.catalogue import Catalogue, Value

FACTS_NAMED = 3


class Term(NamedTuple):
    """`source` is a place in the history, or -1."""

    kind: str
    value: float
    source: int = -1
    shared: Value | None = None


_KINDS = [
    *("dislike" if view == DISLIKED else "order" if name == "order" else "behaviour" for name, view, _ in BEHAVIOUR),
    "popularity",
    *("recency" if name.startswith("hot") else "popularity" for name in STANDING),
]


def fact_terms(catalogue: Catalogue, history: History, values: Column, amounts: Column) -> list[Term]:
    """The largest terms among an item's values, each with the liked or disliked item that does most for it."""
    telling = abs(amounts) * catalogue.telling[values]
    order = np.argsort(-telling, kind="stable")[: min(FACTS_NAMED, np.count_nonzero(telling))]
    found = []
    for value, amount in zip(values[order].tolist(), amounts[order].tolist(), strict=True):
        holders = history.by_value.indices[history.by_value.indptr[value] : history.by_value.indptr[value + 1]]
        weights = history.views[holders, :DISLIKED].sum(1) if amount > 0 else history.views[holders, DISLIKED]
        found.append(
            Term("fact" if amount > 0 else "dislike", amount, int(holders[weights.argmax()]), catalogue.value(value))
        )
    rest = float(np.delete(amounts, order).sum())
    return found + [Term("other facts", rest)] * bool(rest)


def sources(history: History, matrices: Sequence[Matrix], view: int, items: Column) -> Column:
    """For each item, the place in the history of the one that points to it most."""
    known = np.flatnonzero((history.items >= 0) & (history.views[:, view] > 0))
    if not len(known):
        return np.full(len(items), -1)
    sums = np.sum([rows[history.items[known]][:, np.maximum(items, 0)].toarray() for rows in matrices], axis=0)
    return np.asarray(known[(sums * history.views[known, view, None]).argmax(0)])


def blend_terms(blend: Blend, history: History, behaviour: Column, items: Column, facts: Matrix) -> list[list[Term]]:
    new = blend.is_new(items)
    parts = blend.signals(history, behaviour, items, facts) * blend.weights[blend.rows_for(history)][new]
    sums = {kind: parts[:, np.flatnonzero(np.equal(_KINDS, kind))].sum(1) for kind in dict.fromkeys(_KINDS)}
    sums["taste"] = parts[:, signals.BY_TASTE].sum(1)
    behind = {"behaviour": (("cosine", "met"), ALL), "order": (("order",), RECENT), "dislike": (("cosine",), DISLIKED)}
    pointers = {
        kind: sources(history, [blend.matrices[name] for name in names], view, items)
        for kind, (names, view) in behind.items()
        if sums[kind].any()
    }
    amounts = (
        facts.data * blend.pull(history, facts.indices)[np.arange(facts.nnz), np.repeat(new, np.diff(facts.indptr))]
    )
    found = []
    for at in range(len(items)):
        own = slice(facts.indptr[at], facts.indptr[at + 1])
        found.append(fact_terms(blend.catalogue, history, facts.indices[own], amounts[own]))
        found[-1] += [
            Term(kind, float(values[at]), int(pointers[kind][at]) if kind in pointers else -1)
            for kind, values in sums.items()
            if values[at]
        ]
    return found
