"""IRGAN for ranking (Wang and others, 2017): two small networks over a query's documents, one fooling the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from kgneo.maths.arrays import Floats
from kgneo.maths.lambdamart import Judged
from kgneo.maths.metrics import ndcg

HIDDEN = 32
PRETRAINING, ROUNDS = 15, 20
TEMPERATURE = 0.2


@dataclass
class Network:
    """One hidden layer of tanh, on standardised features. It corrects a starting score, as LambdaMART's trees do."""

    means: Floats
    spreads: Floats
    inner: Floats
    offsets: Floats
    outer: Floats

    @property
    def width(self) -> int:
        return len(self.means)

    def copy(self) -> "Network":
        return Network(*(one.copy() for one in vars(self).values()))

    def scores(self, features: Floats) -> Floats:
        return np.asarray(np.tanh((features - self.means) / self.spreads @ self.inner + self.offsets) @ self.outer)

    def contributions(self, features: Floats) -> Floats:
        """Each unit's change from the mean document, shared among the features as they moved its input."""
        inputs = (features - self.means) / self.spreads
        moved = inputs @ self.inner
        slopes = (np.tanh(moved + self.offsets) - np.tanh(self.offsets)) / np.where(moved == 0, 1, moved)
        return np.asarray(inputs * ((slopes * self.outer) @ self.inner.T))

    def climb(self, features: Floats, gains: Floats, rate: float) -> None:
        """A step up the gradient of gains·scores."""
        inputs = (features - self.means) / self.spreads
        hidden = np.tanh(inputs @ self.inner + self.offsets)
        back = gains[:, None] * (1 - hidden**2) * self.outer
        self.outer += rate * (gains @ hidden - 1e-3 * self.outer)
        self.inner += rate * (inputs.T @ back - 1e-3 * self.inner)
        self.offsets += rate * back.sum(0)


def _mean_ndcg(network: Network, queries: Sequence[Judged]) -> float:
    rankings = (query.grades[np.argsort(-(query.start + network.scores(query.features)))].tolist() for query in queries)
    return float(np.mean([ndcg(grades, grades) for grades in rankings]))


def fit(train: Sequence[Judged], validation: Sequence[Judged], pairwise: bool) -> Network:
    """The generator is pretrained by maximum likelihood; the round is chosen on the validation queries."""
    rng, train = np.random.default_rng(0), [one for one in train if one.grades.any()]
    rows = np.vstack([one.features for one in train])
    inner = rng.normal(0, rows.shape[1] ** -0.5, (rows.shape[1], HIDDEN))
    generator = Network(
        rows.mean(0), np.maximum(rows.std(0), 1e-3), inner, rng.normal(0, 0.3, HIDDEN), np.zeros(HIDDEN)
    )
    found = []
    for _ in range(PRETRAINING):
        for one in (train[at] for at in rng.permutation(len(train))):
            wanted = (2.0**one.grades - 1) / (2.0**one.grades - 1).sum()
            generator.climb(one.features, wanted - softmax(one.start + generator.scores(one.features)), 0.01)
        found.append(generator.copy())
    generator = max(found, key=lambda one: _mean_ndcg(one, validation)).copy()
    found, discriminator = [generator.copy()], generator.copy()
    for _ in range(ROUNDS):
        for one in (train[at] for at in rng.permutation(len(train))):
            true, own = np.flatnonzero(one.grades), one.start + generator.scores(one.features)
            drawn = rng.choice(len(own), len(true), p=softmax(own / TEMPERATURE))
            judged = one.start + discriminator.scores(one.features)
            judged -= judged.mean()
            up = expit(judged[drawn] - judged[true]) if pairwise else expit(-judged[true])
            down = up if pairwise else expit(judged[drawn])
            discriminator.climb(one.features[np.append(true, drawn)], np.append(up, -down) / len(true), 0.003)
            # The documents are few, so the policy gradient is its exact expectation, and not a sample.
            chances, rewards = softmax(own), np.tanh((judged - (judged[true].mean() if pairwise else 0)) / 2)
            generator.climb(one.features, chances * (rewards - chances @ rewards), 0.003)
        found.append(generator.copy())
    return max(found, key=lambda one: _mean_ndcg(one, validation))
