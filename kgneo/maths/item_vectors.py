"""Item embeddings from walks on the click graph: BGE, GES and EGES (Wang and others, 2018), and M2GRL (2020)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from kgneo.language.vectors import unit
from kgneo.maths.skipgram import END, SkipGram, walks
from kgneo.maths.vectors import Matrix, matrix

Table = NDArray[np.float32]
METHODS = ("eges", "ges", "bge", "m2grl")
DIMENSIONS = 64
WALKS, LENGTH, WINDOW = 5, 10, 5
EPOCHS = 8
RATE = 0.03
VIEWS = 2
LEAST_VARIANCE = 0.05


def epochs(clicks: Matrix, sides: Matrix, groups: NDArray[np.int32], method: str) -> Iterator[Table]:
    """The items' unit vectors after each epoch. `sides` has their values, and `groups` each value's property."""
    rng, size = np.random.default_rng(0), clicks.shape[0]
    graph = Matrix(clicks + clicks.T)
    clicked = np.diff(graph.indptr) > 0
    if method == "m2grl":
        yield from _m2grl(graph, clicked, sides, groups, rng)
        return
    # Each property has one share, as the id has, however many values it has. An unclicked item's id says nothing.
    owners, values = sides.nonzero()
    _, part = np.unique(owners.astype(np.int64) << 32 | groups[values], return_inverse=True)
    shares = matrix(owners, values, 1 / np.bincount(part)[part], sides.shape)
    ids = sparse.diags_array(np.where(clicked, 1, 1e-6).astype(np.float32))
    model = SkipGram.start(
        Matrix(sparse.hstack([ids] if method == "bge" else [ids, shares], format="csr")), size, DIMENSIONS, rng
    )
    for epoch in range(EPOCHS):
        model.train(walks(graph, WALKS, LENGTH, rng), WINDOW, _rates(epoch), rng, attend=method == "eges")
        yield _centred(model.vectors(), clicked)


def _rates(epoch: int, scale: float = 1) -> tuple[float, float]:
    return scale * RATE * (1 - epoch / EPOCHS), scale * RATE * (1 - (epoch + 1) / EPOCHS)


def _centred(table: Table, clicked: NDArray[np.bool_]) -> Table:
    return unit(table - table[clicked].mean(0)) if clicked.any() else unit(table)


def _m2grl(
    graph: Matrix, clicked: NDArray[np.bool_], sides: Matrix, groups: NDArray[np.int32], rng: np.random.Generator
) -> Iterator[Table]:
    """The other views are the properties that most items have, an item standing for its commonest value in each.

    Each task's rate is divided by its variance, which the uncertainty weighting sets to half of its loss.
    """
    size, counts = graph.shape[0], np.bincount(sides.indices, minlength=sides.shape[1])
    owners, values = sides.nonzero()
    holders = np.bincount(np.unique(groups[values].astype(np.int64) << 32 | owners) >> 32)
    views = []
    for group in np.argsort(-holders, kind="stable")[:VIEWS]:
        own = np.flatnonzero(groups[values] == group)
        own = own[np.argsort(counts[values[own]], kind="stable")]
        views.append(np.full(size + 1, END, np.int32))
        views[-1][owners[own]] = values[own]
    models = [SkipGram.start(count, count, DIMENSIONS, rng) for count in (size, *[sides.shape[1]] * len(views))]
    turns = [np.eye(DIMENSIONS, dtype=np.float32) for _ in views]
    variances = np.ones(1 + 2 * len(views))
    for epoch in range(EPOCHS):
        tokens, weights = walks(graph, WALKS, LENGTH, rng), np.minimum(variances[0] / variances, 2)
        losses = [
            model.train(own, WINDOW, _rates(epoch, weight), rng)
            for model, own, weight in zip(models, [tokens, *(view[tokens] for view in views)], weights, strict=False)
        ]
        for view, model, turn, weight in zip(views, models[1:], turns, weights[len(models) :], strict=True):
            losses.append(_align(models[0].table, model.table, turn, view[:-1], _rates(epoch, weight)[0], rng))
        variances = np.maximum(np.divide(losses, 2), LEAST_VARIANCE)
        yield _centred(models[0].table, clicked) * clicked[:, None]


def _align(
    items: Table, others: Table, turn: Table, view: NDArray[np.int32], rate: float, rng: np.random.Generator
) -> float:
    """Passes on (W·item)·(W·value), for each item's own value against another item's. Returns the mean loss."""
    known, losses = np.flatnonzero(view != END), []
    for batch in np.array_split(rng.permutation(np.tile(known, 10)), 1 + len(known) // 25):
        rows, values = np.tile(batch, 2), np.append(view[batch], view[rng.choice(known, len(batch))])
        first, second = items[rows] @ turn, others[values] @ turn
        signs, scores = np.repeat(np.array([1, -1], np.float32), len(batch)), (first * second).sum(1)
        steps = (rate * signs * expit(-signs * scores))[:, None]
        change = (items[rows].T @ (steps * second) + others[values].T @ (steps * first)) / len(rows)
        np.add.at(items, rows, np.clip(steps * second @ turn.T, -1, 1))
        np.add.at(others, values, np.clip(steps * first @ turn.T, -1, 1) / 4)
        turn += np.clip(change, -1, 1)
        losses.append(np.logaddexp(0, -signs * scores).mean())
    return float(np.mean(losses))
