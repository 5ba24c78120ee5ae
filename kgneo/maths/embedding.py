"""One training loop for all knowledge graph embeddings, and CKRL's confidences on top of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.maths import compiled
from kgneo.maths.arrays import Column
from kgneo.maths.scoring import MODELS, ONE, ZERO, score
from kgneo.maths.triples import Facts, Paths, Triples

Table = NDArray[np.float32]


@dataclass(frozen=True)
class Recipe:
    """With a `margin`, the loss is a hinge and vectors have length 1; with none, it is logistic.

    `look_alike` is the share of negatives drawn from the relation's own slot, and not from all entities.
    """

    model: str
    width: int = 96
    epochs: int = 12
    negatives: int = 4
    rate: float = 0.1
    margin: float = 0.0
    decay: float = 0.0
    look_alike: float = 0.5


RECIPES = {
    "transe": Recipe("transe", rate=0.08, margin=4),
    "transh": Recipe("transh", rate=0.08, margin=4),
    "transd": Recipe("transd", 192, rate=0.08, margin=4),
    "distmult": Recipe("distmult", rate=0.3, decay=0.01),
    "complex": Recipe("complex", 128, rate=0.3, decay=0.01),
    "simple": Recipe("simple", 128, rate=0.3, decay=0.01),
    "rotate": Recipe("rotate", 128, rate=0.1),
    "ckrl": Recipe("transe", rate=0.08, margin=4),
}


@dataclass
class Embedding:
    model: str
    entities: Table
    relations: Table

    @cached_property
    def units(self) -> Table:
        return np.asarray(self.entities / np.maximum(np.linalg.norm(self.entities, axis=1, keepdims=True), 1e-9))

    def scores(self, triples: Triples) -> Table:
        return np.asarray(_scores(MODELS.index(self.model), self.entities, self.relations, triples))


def train(facts: Facts, recipe: Recipe, seed: int = 0, confident: bool = False) -> Embedding:
    """With `confident`, each fact's loss is weighed by CKRL's confidence in it (Xie and others, 2018)."""
    rng, count = np.random.default_rng(seed), len(facts.triples)
    # A small graph needs more passes to take as many steps.
    recipe = replace(recipe, epochs=max(recipe.epochs, min(200, 200_000 // max(count, 1))))
    shapes = (facts.size, recipe.width), (facts.relations, recipe.width * (2 if recipe.model == "transh" else 1))
    tables = [(rng.random(shape, np.float32) - 0.5) * np.float32(2 / recipe.width**0.5) for shape in shapes]
    found, squares = Embedding(recipe.model, *tables), [np.full(shape[0], 1e-6, np.float32) for shape in shapes]
    local, other = np.ones(count, np.float32), np.zeros(count, np.float32)
    paths = facts.paths(facts.triples) if confident else None
    prior = _prior_confidence(facts, paths) if paths else other
    settings = MODELS.index(recipe.model), recipe.negatives, recipe.look_alike, recipe.rate, recipe.margin, recipe.decay
    for _ in range(recipe.epochs):
        if paths:
            other = (0.1 * prior + 0.4 * _path_confidence(facts, paths, found.relations)).astype(np.float32)
        _epoch(
            *settings,
            facts.triples,
            facts.sorted,
            facts.relation_starts,
            rng.permutation(count),
            rng.integers(2**32),
            *tables,
            *squares,
            local,
            other,
            confident,
        )
    return found


def _prior_confidence(facts: Facts, paths: Paths) -> Column:
    """PP: each path's resource, times how often facts that such a path joins have this relation."""
    shapes = paths.first.astype(np.int64) * (2 * facts.relations + 1) + paths.second + 1
    _, shape = np.unique(shapes, return_inverse=True)
    _, joint = np.unique(shape * facts.relations + facts.triples[paths.rows, 1], return_inverse=True)
    chances = np.bincount(joint)[joint] / np.bincount(shape)[shape]
    return np.bincount(paths.rows, paths.resource * chances, len(facts.triples))


def _path_confidence(facts: Facts, paths: Paths, relations: Table) -> Column:
    """AP: each path's resource, over how far its relations' sum is from this relation."""
    steps = np.vstack([np.stack([relations, -relations], 1).reshape(2 * len(relations), -1), 0 * relations[:1]])
    sums = _nearness(facts.triples[:, 1].copy(), *paths, steps)
    return np.where(np.diff(paths.starts) > 0, 1 / (1 + np.exp(-sums)), 0)


@compiled.fast
def _nearness(kinds: Any, starts: Any, first: Any, _: Any, second: Any, resource: Any, steps: Any) -> Any:
    sums = np.zeros(len(kinds))
    for row in range(len(kinds)):
        for at in range(starts[row], starts[row + 1]):
            own, one, two, distance = steps[2 * kinds[row]], steps[first[at]], steps[second[at]], np.float32(1e-6)
            for i in range(len(own)):
                distance += abs(own[i] - one[i] - two[i])
            sums[row] += resource[at] / distance
    return sums


@compiled.fast
def _scores(model: int, entities: Any, relations: Any, triples: Any) -> Any:
    found = np.empty(len(triples), np.float32)
    for row in range(len(triples)):
        h, r, t = entities[triples[row, 0]], relations[triples[row, 1]], entities[triples[row, 2]]
        found[row] = score(model, h, r, t, ZERO, h, r, t)
    return found


@compiled.fast
def _step(table: Any, squares: Any, row: Any, gradient: Any, rate: Any, decay: Any, bounded: bool) -> None:
    """Adagrad with one sum for the whole row. The gradient is used up."""
    vector, total, length = table[row], ZERO, ZERO
    for i in range(len(vector)):
        gradient[i] -= decay * vector[i]
        total += gradient[i] * gradient[i]
    squares[row] += total / np.float32(len(vector))
    step = rate / np.sqrt(squares[row])
    for i in range(len(vector)):
        vector[i] += step * gradient[i]
        gradient[i] = 0
        length += vector[i] * vector[i]
    if bounded:
        shrink = ONE / np.sqrt(length + np.float32(1e-12))
        for i in range(len(vector)):
            vector[i] *= shrink


@compiled.fast
def _constrain(model: int, r: Any) -> None:
    """TransH's two vectors have length 1, and so has each of RotatE's complex numbers."""
    first, second = r[: len(r) // 2], r[len(r) // 2 :]
    if model == 1:
        first /= np.sqrt(np.sum(first * first))
        second /= np.sqrt(np.sum(second * second))
    elif model == 6:
        for i in range(len(first)):
            shrink = ONE / np.sqrt(first[i] * first[i] + second[i] * second[i] + np.float32(1e-12))
            first[i] *= shrink
            second[i] *= shrink


@compiled.fast
def _epoch(
    model: int,
    negatives: int,
    look_alike: float,
    rate: float,
    margin: float,
    decay: float,
    triples: Any,
    by_relation: Any,
    relation_starts: Any,
    order: Any,
    seed: int,
    entities: Any,
    relations: Any,
    entity_squares: Any,
    relation_squares: Any,
    local: Any,
    other: Any,
    confident: bool,
) -> None:
    size, width = entities.shape
    dh, dt, dn = np.zeros(width, np.float32), np.zeros(width, np.float32), np.zeros(width, np.float32)
    dr = np.zeros(relations.shape[1], np.float32)
    pace, pull, bounded, state = np.float32(rate), np.float32(decay), margin > 0, np.uint64(seed)
    for row in order:
        head, kind, tail = triples[row, 0], triples[row, 1], triples[row, 2]
        h, r, t = entities[head], relations[kind], entities[tail]
        trust = np.float32(1.5 * local[row] + other[row]) if confident else ONE
        true, weight = score(model, h, r, t, ZERO, dh, dr, dt), ZERO
        for _ in range(negatives):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            draw, end = np.int64(state >> np.uint64(32)), 2 * np.int64(state >> np.uint64(31) & np.uint64(1))
            wrong = draw * size >> 32
            if np.int64(state >> np.uint64(23) & np.uint64(255)) < 256 * look_alike:
                start = relation_starts[kind]
                wrong = by_relation[start + (draw * (relation_starts[kind + 1] - start) >> 32), end]
            if wrong == triples[row, end]:
                continue
            a, da, b, db = (h, dh, entities[wrong], dn) if end else (entities[wrong], dn, t, dt)
            false = score(model, a, r, b, ZERO, da, dr, db)
            push = trust * (np.float32(false + margin > true) if bounded else ONE / (ONE + np.exp(-false)))
            if push > 0.01:
                weight += push
                score(model, a, r, b, -push, da, dr, db)
                _step(entities, entity_squares, wrong, dn, pace, pull, bounded)
        if confident:
            local[row] = 0.9 * local[row] if 2 * weight > trust * negatives else min(1.0, local[row] + 0.0001)
        if not bounded:
            weight = np.float32(negatives) / (ONE + np.exp(true))
        if weight:
            score(model, h, r, t, weight, dh, dr, dt)
            _step(entities, entity_squares, head, dh, pace, pull, bounded)
            _step(entities, entity_squares, tail, dt, pace, pull, bounded)
            _step(relations, relation_squares, kind, dr, pace, pull, bounded and model != 1)
            _constrain(model, r)
