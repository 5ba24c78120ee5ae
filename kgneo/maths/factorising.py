"""User and item factors: by BPR (Rendle and others, 2009), and by IRGAN's game (Wang and others, 2017)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.maths import compiled
from kgneo.maths.arrays import Dense
from kgneo.maths.vectors import Matrix

# IRGAN's settings: the temperature at which the generator draws the
# discriminator's negatives, the discriminator's regularisation, and the share of the generator's own draws that come
# from the user's likes.
TEMPERATURE = 0.2
DISCRIMINATOR_L2 = 0.1
LIKED_SHARE = 0.2


@dataclass
class Factors:
    """A score is user·item + the item's bias."""

    users: Dense
    items: Dense
    biases: Dense

    @classmethod
    def start(cls, likes: Matrix, factors: int, items: Dense | None = None, seed: int = 0) -> "Factors":
        rng = np.random.default_rng(seed)
        users, drawn = (0.1 * (rng.random((size, factors), np.float32) - 0.5) for size in likes.shape)
        return cls(users, drawn if items is None else items.copy(), np.zeros(likes.shape[1], np.float32))

    def copy(self) -> "Factors":
        return Factors(self.users.copy(), self.items.copy(), self.biases.copy())

    @property
    def _tables(self) -> tuple[Dense, Dense, Dense]:
        return self.users, self.items, self.biases

    def bpr(self, likes: Matrix, rate: float, l2: float, tries: int, seed: int, anchors: Dense | None = None) -> None:
        """One pass. The negative is the hardest of `tries` random items. `l2` pulls items towards their `anchors`."""
        anchors = np.zeros_like(self.items) if anchors is None else anchors
        _bpr(*self._tables, likes.indptr, likes.indices, anchors, rate, l2, tries, seed)

    def discriminate(
        self, generator: "Factors", likes: Matrix, passes: int, rate: float, pairwise: bool, seed: int
    ) -> None:
        """Learn to tell likes from what the generator draws at TEMPERATURE."""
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
def _sgd_step(users: Any, items: Any, biases: Any, user: int, item: int, step: float, shrink: float) -> None:
    for at in range(users.shape[1]):
        before = users[user, at]
        users[user, at] += step * items[item, at] - shrink * before
        items[item, at] += step * before - shrink * items[item, at]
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
    l2: float,
    tries: int,
    seed: int,
) -> None:
    np.random.seed(seed)
    for at in np.random.permutation(len(liked)):
        user = np.searchsorted(starts, at, "right") - 1
        positives, hardest, highest = liked[starts[user] : starts[user + 1]], -1, -1e30
        for _ in range(tries):
            item = np.random.randint(len(items))
            score = _score(users, items, biases, user, item)
            if score > highest and positives[min(np.searchsorted(positives, item), len(positives) - 1)] != item:
                hardest, highest = item, score
        if hardest >= 0:
            step = rate / (1 + np.exp(min(_score(users, items, biases, user, liked[at]) - highest, 30)))
            for item, sign in ((int(np.int64(liked[at])), 1), (hardest, -1)):
                _sgd_step(users, items, biases, user, item, sign * step, rate * l2)
                for i in range(items.shape[1]):
                    items[item, i] += rate * l2 * anchors[item, i]


@compiled.fast
def _softmax(users: Any, items: Any, biases: Any, user: int, temperature: float) -> Any:
    scores = np.empty(len(items), np.float32)
    for item in range(len(items)):
        scores[item] = _score(users, items, biases, user, item)
    probabilities = np.exp(np.maximum((scores - scores.max()) / np.float32(temperature), np.float32(-30)))
    return probabilities / probabilities.sum()


@compiled.fast
def _draw(cumulative: Any) -> int:
    return min(np.searchsorted(cumulative, np.random.random() * cumulative[-1]), len(cumulative) - 1)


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
        cumulative = np.cumsum(_softmax(g_users, g_items, g_biases, user, TEMPERATURE))
        for at in range(starts[user], starts[user + 1]):
            drawn[at], owners[at] = _draw(cumulative), user
    for _ in range(passes):
        for at in np.random.permutation(len(liked)):
            true = _score(users, items, biases, owners[at], liked[at])
            false = _score(users, items, biases, owners[at], drawn[at])
            up = 1 / (1 + np.exp(min(true - false if pairwise else true, 30)))
            down = up if pairwise else 1 / (1 + np.exp(min(-false, 30)))
            _sgd_step(users, items, biases, owners[at], liked[at], rate * up, rate * DISCRIMINATOR_L2)
            _sgd_step(users, items, biases, owners[at], drawn[at], -rate * down, rate * DISCRIMINATOR_L2)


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
    """LIKED_SHARE of the draws are from the user's likes, and each reward is weighed by p / p' for that."""
    np.random.seed(seed)
    for user in np.random.permutation(len(users)):
        positives = liked[starts[user] : starts[user + 1]]
        if not len(positives):
            continue
        probabilities = _softmax(users, items, biases, user, 1.0)
        mixed = (1 - LIKED_SHARE) * probabilities
        mixed[positives] += LIKED_SHARE / len(positives)
        cumulative, gradient = np.cumsum(mixed), np.zeros(len(items), np.float32)
        for _ in range(2 * len(positives)):
            item = _draw(cumulative)
            margin = _score(d_users, d_items, d_biases, user, item)
            if pairwise:
                margin -= _score(d_users, d_items, d_biases, user, positives[np.random.randint(len(positives))])
            gradient[item] += np.tanh(margin / 2) * probabilities[item] / mixed[item] / (2 * len(positives))
        gradient -= gradient.sum() * probabilities
        for item in range(len(items)):
            _sgd_step(users, items, biases, user, item, rate * gradient[item], 0.0)
