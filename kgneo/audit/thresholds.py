"""The published thresholds between right and wrong facts (Zhang and others, 2025), on any method's scores."""

import math

import numpy as np
from scipy import special

from kgneo.maths.arrays import Column

THRESHOLDS = ("mixture", "lambda0", "lambda1", "lambda1-prime", "z-score", "globalopt")
# The z-score rule calls a fact wrong this many deviations below the mean.
Z_SCORE = 1.5
EM_ITERATIONS, CUTS_TRIED = 200, 2_000


def best_cut(above: Column, below: Column) -> float:
    """The lowest λ that maximises #(above ≥ λ) + #(below < λ): λ1 for facts and corruptions, λ_opt for labels."""
    cuts = np.unique(np.append(above, below))
    return float(cuts[np.argmax(np.searchsorted(np.sort(below), cuts) - np.searchsorted(np.sort(above), cuts))])


class Mixture:
    """Two Gaussians fitted by EM to the facts' scores, the false one held at the corruptions' mean and deviation."""

    def __init__(self, scores: Column, corrupted: Column) -> None:
        self.false = float(corrupted.mean()), max(float(corrupted.std()), 1e-6)
        responsibilities = (scores >= best_cut(scores, corrupted)).astype(float)
        for _ in range(EM_ITERATIONS):
            self.share = float(np.clip(responsibilities.mean(), 1e-6, 1 - 1e-6))
            mean = float(np.average(scores, weights=responsibilities + 1e-12))
            self.true = mean, max(math.sqrt(np.average((scores - mean) ** 2, weights=responsibilities + 1e-12)), 1e-6)
            responsibilities = self.posterior(scores)
            if abs(responsibilities.mean() - self.share) < 1e-6:
                break

    @property
    def separates(self) -> bool:
        return self.true[0] > self.false[0]

    def posterior(self, scores: Column) -> Column:
        true, false = (
            -(((scores - mean) / deviation) ** 2) / 2 - math.log(deviation)
            for mean, deviation in (self.true, self.false)
        )
        return np.asarray(special.expit(true - false + special.logit(self.share)))

    def cut(self, scores: Column) -> float:
        """λ1′: the cut with the most right labels if the mixture is right."""
        cuts = np.linspace(scores.min(), scores.max(), CUTS_TRIED)
        true, false = (special.ndtr((cuts - mean) / deviation) for mean, deviation in (self.true, self.false))
        return float(cuts[np.argmax(self.share * (1 - true) + (1 - self.share) * false)])


def threshold(name: str, scores: Column, corrupted: Column, judged: tuple[Column, Column] | None = None) -> float:
    """`judged` are the scores of the facts that people found right, and of those that they found wrong."""
    if name == "globalopt" and judged:
        return best_cut(*judged)
    if name == "z-score":
        return float(scores.mean() - Z_SCORE * scores.std())
    if name == "lambda0":
        return 0.0
    return best_cut(scores, corrupted) if name == "lambda1" else Mixture(scores, corrupted).cut(scores)
