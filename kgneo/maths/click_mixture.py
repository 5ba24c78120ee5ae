"""A mixture of logistic click models whose classes follow from a profile, fitted by EM (Zhao and others, 2017)."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import expit, log_expit, log_softmax, logsumexp

from kgneo.maths.arrays import Floats

PENALTY = 0.5


@dataclass
class ClickMixture:
    """A column for each class: of `gates` over the profile, and of `weights` over the features."""

    gates: Floats
    weights: Floats

    def classes(self, profiles: Floats) -> Floats:
        return np.asarray(np.exp(log_softmax(profiles @ self.gates, axis=1)))

    def chances(self, profiles: Floats, features: Floats) -> Floats:
        """Each class's part of the probability of a click."""
        return np.asarray(self.classes(profiles) * expit(features @ self.weights))

    def joint(self, profiles: Floats, features: Floats, clicked: Floats) -> Floats:
        signs = 2 * clicked[:, None] - 1
        return np.asarray(log_softmax(profiles @ self.gates, axis=1) + log_expit(signs * (features @ self.weights)))

    def likelihood(self, profiles: Floats, features: Floats, clicked: Floats) -> float:
        return float(logsumexp(self.joint(profiles, features, clicked), axis=1).sum())

    @property
    def penalty(self) -> float:
        return PENALTY * float((self.gates**2).sum() + (self.weights**2).sum()) / 2


def fit(
    profiles: Floats, features: Floats, clicked: Floats, classes: int, seed: int = 0
) -> tuple[ClickMixture, list[float]]:
    """The model, and its penalised log-likelihood after each round, which never falls."""
    rng, split = np.random.default_rng(seed), profiles.shape[1]
    flat, trace = rng.normal(0, 0.5, (split + features.shape[1]) * classes), []

    def model(values: Floats) -> ClickMixture:
        return ClickMixture(*np.split(values.reshape(-1, classes), [split]))

    def loss(values: Floats, shares: Floats) -> tuple[float, Floats]:
        found = model(values)
        gates = profiles.T @ (found.classes(profiles) - shares)
        weights = features.T @ (shares * (expit(features @ found.weights) - clicked[:, None]))
        value = found.penalty - (shares * found.joint(profiles, features, clicked)).sum()
        return value, np.vstack([gates, weights]).ravel() + PENALTY * values

    for _ in range(150):
        shares = np.exp(log_softmax(model(flat).joint(profiles, features, clicked), axis=1))
        flat = optimize.minimize(loss, flat, (shares,), "L-BFGS-B", jac=True, options={"maxiter": 4}).x
        trace.append(model(flat).likelihood(profiles, features, clicked) - model(flat).penalty)
        if len(trace) > 5 and trace[-1] - trace[-2] < 1e-5 * len(clicked):
            break
    return model(flat), trace
