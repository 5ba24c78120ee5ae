"""User and item factors: by alternating least squares, by BPR, and by IRGAN's game."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.maths import compiled
from kgneo.maths.arrays import Dense
from kgneo.maths.vectors import Matrix, scaled

CONFIDENCE = 2.0


def als(likes: Matrix, rank: int, penalty: float, rounds: int = 10) -> Dense:
    """The item factors. Each round takes three conjugate-gradient steps for all rows at once."""
    rng = np.random.default_rng(0)
    tables = [0.01 * rng.standard_normal((size, rank), np.float32) for size in likes.shape]
    sides = likes, Matrix(likes.T)
    for step in range(2 * rounds):
        _improve(sides[step % 2], tables[step % 2], tables[1 - step % 2], penalty)
    return tables[1]


def _improve(likes: Matrix, own: Dense, other: Dense, penalty: float) -> None:
    gram, (rows, columns) = other.T @ other + penalty * np.eye(own.shape[1], dtype=np.float32), likes.nonzero()

    def times(table: Dense) -> Dense:
        products = likes.data * np.einsum("ij,ij->i", table[rows], other[columns])
        return np.asarray(
            table @ gram + CONFIDENCE * (Matrix((products, likes.indices, likes.indptr), likes.shape) @ other)
        )

    residual = (1 + CONFIDENCE) * (scaled(likes) @ other) - times(own)
    direction, size = residual.copy(), (residual**2).sum(1, keepdims=True)
    for _ in range(3):
        pushed = times(direction)
        step = size / np.maximum((direction * pushed).sum(1, keepdims=True), 1e-20)
        own += step * direction
        residual -= step * pushed
        size, before = (residual**2).sum(1, keepdims=True), size
        direction = residual + size / np.maximum(before, 1e-20) * direction


@dataclass
class Factors:
    """A score is user·item + the item's bias."""

    users: Dense
    items: Dense
    biases: Dense

    @classmethod
    def start(cls, likes: Matrix, rank: int, items: Dense | None = None, seed: int = 0) -> "Factors":
        rng = np.random.default_rng(seed)
        users, drawn = (0.1 * (rng.random((size, rank), np.float32) - 0.5) for size in likes.shape)
        return cls(users, drawn if items is None else items.copy(), np.zeros(likes.shape[1], np.float32))

    def copy(self) -> "Factors":
        return Factors(self.users.copy(), self.items.copy(), self.biases.copy())

    @property
    def _tables(self) -> tuple[Dense, Dense, Dense]:
        return self.users, self.items, self.biases

    def bpr(
        self, likes: Matrix, rate: float, decay: float, tries: int, seed: int, anchors: Dense | None = None
    ) -> None:
        """One pass. The negative is the hardest of `tries` random items; items decay towards their `anchors`."""
        anchors = np.zeros_like(self.items) if anchors is None else anchors
        _bpr(*self._tables, likes.indptr, likes.indices, anchors, rate, decay, tries, seed)

    def discriminate(
        self, generator: "Factors", likes: Matrix, passes: int, rate: float, pairwise: bool, seed: int
    ) -> None:
        """Learn to tell likes from what the generator draws at temperature 0.2."""
        _discriminate(*self._tables, *generator._tables, likes.indptr, likes.indices, passes, rate, pairwise, seed)

    def generate(self, discriminator: "Factors", likes: Matrix, rate: float, pairwise: bool, seed: int) -> None:
        """One pass of policy gradient, with the reward 2·D - 1."""
        _generate(*self._tables, *discriminator._tables, likes.indptr, likes.indices, rate, pairwise, seed)


@compiled.fast
def _score(users: Any, items: Any, biases: Any, user: int, item: int) -> Any:
    score = biases[item]
    for at in range(users.shape[1]):
        score += users[user, at] * items[item, at]
    return score


@compiled.fast
def _push(users: Any, items: Any, biases: Any, user: int, item: int, step: float, shrink: float) -> None:
    for at in range(users.shape[1]):
        own = users[user, at]
        users[user, at] += step * items[item, at] - shrink * own
        items[item, at] += step * own - shrink * items[item, at]
    biases[item] += step - shrink * biases[item]


@compiled.fast
def _bpr(
    users: Any,
    items: Any,
    biases: Any,
    starts: Any,
    liked: Any,
    anchors: Any,
    rate: float,
    decay: float,
    tries: int,
    seed: int,
) -> None:
    np.random.seed(seed)
    for at in np.random.permutation(len(liked)):
        user = np.searchsorted(starts, at, "right") - 1
        own, hardest, highest = liked[starts[user] : starts[user + 1]], -1, -1e30
        for _ in range(tries):
            item = np.random.randint(len(items))
            score = _score(users, items, biases, user, item)
            if score > highest and own[min(np.searchsorted(own, item), len(own) - 1)] != item:
                hardest, highest = item, score
        if hardest >= 0:
            step = rate / (1 + np.exp(min(_score(users, items, biases, user, liked[at]) - highest, 30)))
            for item, sign in ((int(np.int64(liked[at])), 1), (hardest, -1)):
                _push(users, items, biases, user, item, sign * step, rate * decay)
                for i in range(items.shape[1]):
                    items[item, i] += rate * decay * anchors[item, i]


@compiled.fast
def _softmax(users: Any, items: Any, biases: Any, user: int, temperature: float) -> Any:
    scores = np.empty(len(items), np.float32)
    for item in range(len(items)):
        scores[item] = _score(users, items, biases, user, item)
    chances = np.exp(np.maximum((scores - scores.max()) / np.float32(temperature), np.float32(-30)))
    return chances / chances.sum()


@compiled.fast
def _draw(totals: Any) -> int:
    return min(np.searchsorted(totals, np.random.random() * totals[-1]), len(totals) - 1)


@compiled.fast
def _discriminate(
    users: Any,
    items: Any,
    biases: Any,
    g_users: Any,
    g_items: Any,
    g_biases: Any,
    starts: Any,
    liked: Any,
    passes: int,
    rate: float,
    pairwise: bool,
    seed: int,
) -> None:
    np.random.seed(seed)
    drawn, owners = np.empty_like(liked), np.empty_like(liked)
    for user in range(len(users)):
        totals = np.cumsum(_softmax(g_users, g_items, g_biases, user, 0.2))
        for at in range(starts[user], starts[user + 1]):
            drawn[at], owners[at] = _draw(totals), user
    for _ in range(passes):
        for at in np.random.permutation(len(liked)):
            true = _score(users, items, biases, owners[at], liked[at])
            false = _score(users, items, biases, owners[at], drawn[at])
            up = 1 / (1 + np.exp(min(true - false if pairwise else true, 30)))
            down = up if pairwise else 1 / (1 + np.exp(min(-false, 30)))
            _push(users, items, biases, owners[at], liked[at], rate * up, rate * 0.1)
            _push(users, items, biases, owners[at], drawn[at], -rate * down, rate * 0.1)


@compiled.fast
def _generate(
    users: Any,
    items: Any,
    biases: Any,
    d_users: Any,
    d_items: Any,
    d_biases: Any,
    starts: Any,
    liked: Any,
    rate: float,
    pairwise: bool,
    seed: int,
) -> None:
    """A fifth of the draws are from the user's likes, and each reward is weighed by p / p' for that."""
    np.random.seed(seed)
    for user in np.random.permutation(len(users)):
        own = liked[starts[user] : starts[user + 1]]
        if not len(own):
            continue
        chances = _softmax(users, items, biases, user, 1.0)
        mixed = 0.8 * chances
        mixed[own] += 0.2 / len(own)
        totals, gains = np.cumsum(mixed), np.zeros(len(items), np.float32)
        for _ in range(2 * len(own)):
            item = _draw(totals)
            lead = _score(d_users, d_items, d_biases, user, item)
            if pairwise:
                lead -= _score(d_users, d_items, d_biases, user, own[np.random.randint(len(own))])
            gains[item] += np.tanh(lead / 2) * chances[item] / mixed[item] / (2 * len(own))
        gains -= gains.sum() * chances
        for item in range(len(items)):
            _push(users, items, biases, user, item, rate * gains[item], 0.0)
