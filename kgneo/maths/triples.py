"""Facts as numbers: look-ups, corruptions, and the paths of up to two hops between a head and a tail."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgneo.maths import compiled
from kgneo.maths.arrays import Column

# Rows of (head, relation, tail).
Triples = NDArray[np.int32]
MAX_PATHS = 40


def inverted(triples: Triples) -> Triples:
    """Heads and tails exchanged."""
    return np.ascontiguousarray(triples[:, ::-1])


def step_of(relations: Column, inverse: bool) -> Column:
    """Directed relations as numbers, which is the form that a `Slot` takes in arrays: 2·relation, plus 1 if inverse."""
    return 2 * relations + 1 if inverse else 2 * relations


def triple_of(starts: Column, steps: Column, ends: Column) -> Triples:
    """The facts that some steps follow, in shape (..., 3)."""
    triples = np.stack([starts, steps // 2, ends], -1)
    return np.where((steps % 2 == 1)[..., None], triples[..., ::-1], triples)


class Paths(NamedTuple):
    """The paths of row i are those from `starts[i]`. `first` and `second` are steps; see `step_of`.

    A direct fact has -1 as its `middle` and `second`. `resource` is what reaches the tail by even splits.
    """

    starts: Column
    first: Column
    middle: Column
    second: Column
    resource: Column

    @property
    def is_direct(self) -> Column:
        return self.middle < 0

    @property
    def rows(self) -> Column:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


@dataclass
class Facts:
    """Distinct triples over `size` entities and `relations` relations."""

    triples: Triples
    size: int
    relations: int

    def keys(self, triples: Triples) -> Column:
        """Sorting by these sorts by relation, head and tail."""
        return (triples[:, 1].astype(np.int64) * self.size + triples[:, 0]) * self.size + triples[:, 2]

    @cached_property
    def _order(self) -> Column:
        return np.argsort(self.keys(self.triples))

    @cached_property
    def _keys(self) -> Column:
        return self.keys(self.triples)[self._order]

    @cached_property
    def reversed(self) -> "Facts":
        return Facts(inverted(self.triples), self.size, self.relations)

    @cached_property
    def sorted(self) -> Triples:
        return self.triples[self._order]

    @cached_property
    def sorted_tails(self) -> Column:
        return self.sorted[:, 2].copy()

    def rows(self, triples: Triples) -> Column:
        """Each triple's row among the facts, or -1."""
        keys = self.keys(triples)
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._order[places], -1)

    def holds(self, triples: Triples) -> Column:
        return self.rows(triples) >= 0

    def slots(self, triples: Triples) -> tuple[Column, Column]:
        """Where in `sorted` the facts with each triple's head and relation start and end."""
        low = self.keys(triples) - triples[:, 2]
        return np.searchsorted(self._keys, low), np.searchsorted(self._keys, low + self.size)

    def tail_counts(self, triples: Triples) -> Column:
        """How many tails each triple's head has by its relation."""
        start, end = self.slots(triples)
        return np.asarray(end - start)

    @cached_property
    def relation_starts(self) -> Column:
        return np.searchsorted(self.sorted[:, 1], np.arange(self.relations + 1))

    @cached_property
    def degrees(self) -> Column:
        return np.bincount(self.triples[:, [0, 2]].ravel(), minlength=self.size)

    def corrupt(
        self, triples: Triples, kind: str, rng: np.random.Generator, names: Column | None = None
    ) -> tuple[Triples, Column]:
        """An error of one kind from each triple, and its source's row; those that are facts are left out.

        A look-alike error has a head or tail drawn, by frequency, from that slot of that relation. Namesakes are
        entities with one number in `names`.
        """
        corrupted, rows = triples.copy(), np.arange(len(triples))
        ends = 2 * rng.integers(2, size=len(corrupted))
        if kind == "look-alike":
            low, high = self.relation_starts[corrupted[:, 1]], self.relation_starts[corrupted[:, 1] + 1]
            corrupted[rows, ends] = self.sorted[rng.integers(low, high), ends]
        elif kind == "uniform":
            corrupted[rows, ends] = rng.choice(np.flatnonzero(self.degrees), len(corrupted))
        elif kind == "neighbour":
            starts, _, neighbours, _ = self.adjacency
            corrupted[:, 2] = neighbours[rng.integers(starts[corrupted[:, 0]], starts[corrupted[:, 0] + 1])]
        elif kind == "namesake":
            assert names is not None
            order = np.argsort(names, kind="stable")
            low, high = (
                np.searchsorted(names[order], names[corrupted[rows, ends]], side) for side in ("left", "right")
            )
            corrupted[rows, ends] = order[rng.integers(low, high)]
        elif kind == "swapped":
            corrupted = inverted(corrupted)
        else:
            corrupted[:, 1] = rng.choice(self.triples[:, 1], len(corrupted))
        new = ~self.holds(corrupted)
        return corrupted[new], rows[new]

    @cached_property
    def adjacency(self) -> tuple[Column, Column, Column, Column]:
        """(starts, ranks, neighbours, steps): each entity's facts, its least connected neighbours first."""
        heads, relations, tails = self.triples.T
        nodes, others = np.append(heads, tails), np.append(tails, heads)
        ranks = np.argsort(np.argsort(self.degrees, kind="stable")).astype(np.int32)[others]
        order = np.argsort(nodes.astype(np.int64) * self.size + ranks, kind="stable")
        steps = np.append(step_of(relations, inverse=False), step_of(relations, inverse=True))
        starts = np.append(0, np.cumsum(self.degrees))
        return starts, ranks[order], others[order], steps[order]

    def paths(self, triples: Triples, hidden: Column | None = None) -> Paths:
        """Up to MAX_PATHS for each triple, through the least connected middles first.

        No path uses the triple itself, nor the fact that it replaced, whose head or tail is in its row of `hidden`.
        """
        hidden = nothing_hidden(triples) if hidden is None else hidden
        return Paths(*_paths(triples, hidden, *self.adjacency, self.holds(triples) | (hidden[:, 1] >= 0)))


def nothing_hidden(triples: Triples) -> Column:
    return np.full((len(triples), 2), -1, np.int32)


@compiled.exact
def _paths(triples: Any, hidden: Any, starts: Any, ranks: Any, neighbours: Any, steps: Any, held: Any) -> Any:
    bounds, count = np.zeros(len(triples) + 1, np.int64), 0
    table = np.empty((3, 4 * len(triples) + MAX_PATHS), np.int32)
    for row in range(len(triples)):
        if count + MAX_PATHS > table.shape[1]:
            table = np.concatenate((table, table), axis=1)
        head, relation, tail = triples[row]
        flip = starts[tail + 1] - starts[tail] < starts[head + 1] - starts[head]
        near, far = (tail, head) if flip else (head, tail)
        limit, cursor = count + MAX_PATHS, starts[far]
        for edge in range(starts[near], starts[near + 1]):
            if neighbours[edge] == far and steps[edge] ^ flip != 2 * relation and near != far and count < limit:
                table[0, count], table[1, count], table[2, count] = steps[edge] ^ flip, -1, -1
                count += 1
        for edge in range(starts[near], starts[near + 1]):
            if count == limit:
                break
            if neighbours[edge] == far or neighbours[edge] == near:
                continue
            cursor += np.searchsorted(ranks[cursor : starts[far + 1]], ranks[edge])
            other = cursor
            while other < starts[far + 1] and ranks[other] == ranks[edge] and count < limit:
                first, second = (steps[other], steps[edge]) if flip else (steps[edge], steps[other])
                table[0, count], table[1, count], table[2, count] = first, neighbours[edge], second ^ 1
                count += not (
                    (first == 2 * relation and neighbours[edge] == hidden[row, 1])
                    or (second ^ 1 == 2 * relation and neighbours[edge] == hidden[row, 0])
                )
                other += 1
        bounds[row + 1] = count
    resource = np.empty(count, np.float32)
    for row in range(len(triples)):
        share = 1 / max(starts[triples[row, 0] + 1] - starts[triples[row, 0]] - held[row], 1)
        for edge in range(bounds[row], bounds[row + 1]):
            middle = table[1, edge]
            resource[edge] = share if middle < 0 else share / (starts[middle + 1] - starts[middle])
    return bounds, table[0, :count].copy(), table[1, :count].copy(), table[2, :count].copy(), resource
