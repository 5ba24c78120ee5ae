"""Weighted random walks, and skip-gram with negative sampling: the core of word, document and item vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgneo.maths import compiled
from kgneo.maths.vectors import Matrix

Ints = NDArray[np.int32]
NEGATIVES = 5
END = -1
# The sigmoid is read from a table with this many slots to the unit, up to this score.
SLOTS, EDGE = np.float32(64), np.float32(8)


def walks(graph: Matrix, count: int, length: int, rng: np.random.Generator) -> Ints:
    """`count` walks from each node that has a way out, each followed by END. A walk stops at a sink."""
    degrees = np.diff(graph.indptr)
    at = rng.permutation(np.repeat(np.flatnonzero(degrees), count))
    found = np.full((len(at), length + 1), END, np.int32)
    totals = np.append(0, np.cumsum(graph.data, dtype=np.float64))
    walkers = np.arange(len(at))
    for step in range(length):
        found[walkers, step] = at
        walkers, at = walkers[degrees[at] > 0], at[degrees[at] > 0]
        low, high = totals[graph.indptr[at]], totals[graph.indptr[at + 1]]
        edges = np.searchsorted(totals, low + rng.random(len(at)) * (high - low), "right") - 1
        at = graph.indices[np.minimum(edges, graph.indptr[at + 1] - 1)]
    flat = found.ravel()
    return np.asarray(flat[(flat != END) | (np.roll(flat, 1) != END)])


@dataclass
class SkipGram:
    """A centre's vector is a weighted mean of the rows of `table` that its row of `parts` names.

    The weights are the softmax of `attention`, which has a value for each entry of `parts`.
    """

    parts: Matrix
    table: NDArray[np.float32]
    context: NDArray[np.float32]
    attention: NDArray[np.float32]

    @classmethod
    def start(cls, parts: Matrix | int, contexts: int, dimensions: int, rng: np.random.Generator) -> "SkipGram":
        rows = Matrix(sparse.eye_array(parts, format="csr")) if isinstance(parts, int) else parts
        table = (rng.random((rows.shape[1], dimensions), np.float32) - 0.5) / dimensions
        return cls(rows, table, np.zeros((contexts, dimensions), np.float32), np.log(rows.data).astype(np.float32))

    def train(
        self,
        tokens: Ints,
        window: int,
        rates: tuple[float, float],
        rng: np.random.Generator,
        centres: Ints | None = None,
        attend: bool = False,
    ) -> float:
        """One pass, at a rate that moves from the first to the second. Returns the mean loss of a pair.

        Each token predicts its neighbours. With `centres`, each of those predicts its own token instead.
        """
        counts = np.bincount(tokens[tokens != END], minlength=len(self.context)) ** 0.75
        if not counts.any():
            return 0.0
        noise = rng.permutation(
            np.repeat(
                np.arange(len(counts)),
                rng.multinomial(min(1 << 19, NEGATIVES * len(tokens)) + 7, counts / counts.sum()),
            )
        )
        reach = rng.integers(1, window + 1, len(tokens), np.int32) if centres is None else np.zeros_like(tokens)
        arrays = (self.parts.indptr.astype(np.int32), self.parts.indices.astype(np.int32), self.attention)
        own = tokens if centres is None else centres
        return float(
            _train(own, tokens, reach, noise.astype(np.int32), *arrays, self.table, self.context, *rates, attend)
        )

    def vectors(self) -> NDArray[np.float32]:
        weights = Matrix((np.exp(self.attention), self.parts.indices, self.parts.indptr), shape=self.parts.shape)
        return np.asarray((weights @ self.table) / np.maximum(weights.sum(1), 1e-30)[:, None], np.float32)


@compiled.fast
def _train(
    centres: Any,
    tokens: Any,
    reach: Any,
    noise: Any,
    starts: Any,
    rows: Any,
    attention: Any,
    table: Any,
    context: Any,
    first_rate: float,
    last_rate: float,
    attend: bool,
) -> float:
    """All of a centre's neighbours share its negatives, which weigh as many times more: a third of the work."""
    size = table.shape[1]
    hidden, gradient = np.zeros(size, np.float32), np.zeros(size, np.float32)
    shares = np.zeros(np.max(starts[1:] - starts[:-1]), np.float32)
    targets, steps = (
        np.zeros(2 * reach.max() + NEGATIVES + 2, np.uint32),
        np.zeros(2 * reach.max() + NEGATIVES + 2, np.float32),
    )
    sigmoid = (1 / (1 + np.exp(EDGE - np.arange(2 * EDGE * SLOTS + 1) / SLOTS))).astype(np.float32)
    loss, pairs, drawn = 0.0, 1e-9, 0
    for place in range(len(tokens)):
        if tokens[place] == END:
            continue
        rate = np.float32(first_rate + (last_rate - first_rate) * place / len(tokens))
        low = high = place
        while place - low < reach[place] and low > 0 and tokens[low - 1] != END:
            low -= 1
        while high - place < reach[place] and high + 1 < len(tokens) and tokens[high + 1] != END:
            high += 1
        count = high - low if reach[place] else 1
        first, parts = starts[centres[place]], starts[centres[place] + 1] - starts[centres[place]]
        total = np.float32(0)
        for part in range(parts):
            shares[part] = np.exp(attention[first + part]) if parts > 1 else 1
            total += shares[part]
        for at in range(size):
            hidden[at] = gradient[at] = 0
        for part in range(parts):
            shares[part] /= total
            row, share = rows[first + part], shares[part]
            for at in range(size):
                hidden[at] += share * table[row, at]
        # All scores, then all sigmoids, then all steps: each loop runs on whole vectors.
        found = 0
        for other in range(low, high + 1):
            targets[found] = tokens[other]
            found += other != place or not reach[place]
        for _ in range(NEGATIVES):
            drawn = drawn + 1 if drawn + 1 < len(noise) else 0
            targets[found] = noise[drawn]
            found += 1
        for pair in range(found):
            target, score = targets[pair], np.float32(0)
            for at in range(size):
                score += hidden[at] * context[target, at]
            steps[pair] = score
        liked = unliked = 1.0
        for pair in range(found):
            chance = sigmoid[np.uint32((min(max(steps[pair], -EDGE), EDGE) + EDGE) * SLOTS)]
            if pair < count:
                steps[pair], liked = (1 - chance) * rate, liked * chance
            else:
                steps[pair], unliked = -chance * rate * count, unliked * (1 - chance)
        for pair in range(found):
            target, step = targets[pair], steps[pair]
            for at in range(size):
                gradient[at] += step * context[target, at]
                context[target, at] += step * hidden[at]
        if place % 16 == 0:
            loss, pairs = loss - np.log(liked) - count * np.log(unliked), pairs + count
        for part in range(parts):
            row, share = rows[first + part], shares[part]
            if attend:
                gain = np.float32(0)
                for at in range(size):
                    gain += gradient[at] * (table[row, at] - hidden[at])
                attention[first + part] = min(max(attention[first + part] + share * gain, -8), 8)
            # A row's step is scaled up by the root of the number of parts, or many parts would learn too slowly.
            step = share * np.float32(np.sqrt(parts))
            for at in range(size):
                table[row, at] += step * gradient[at]
    return loss / pairs
