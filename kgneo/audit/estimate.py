"""A graph's accuracy: without labels, from generated errors; by the paper's thresholds; and from judged samples."""

import math

import numpy as np
from scipy import optimize, special

from kgneo.audit.classifier import ERRORS
from kgneo.maths.arrays import Column
from kgneo.maths.intervals import Z95, wilson
from kgneo.maths.pagerank import pagerank
from kgneo.maths.triples import Facts

IMPORTANCES = ("uniform", "structure", "relation")
THRESHOLDS = ("mixture", "lambda0", "lambda1", "lambda1-prime", "z-score", "globalopt")
LEAST_SHARE = 0.002
SMALL = 500


def wrongness(odds: Column) -> Column:
    """The chance of being wrong: the ratio of errors to facts with such evidence, bent so that it stays below 1."""
    return np.asarray(odds / np.sqrt(1 + odds * odds))


def credence(count: float) -> float:
    """In a small graph, a true fact is often unlike all the others, so the count of errors is discounted."""
    return count**2 / (count**2 + SMALL**2)


def error_shares(scores: Column, errors: Column, kinds: Column, sources: Column) -> Column:
    """The share of the facts that is each kind of error.

    Where only errors score, the facts found there tell how many errors there are in all. Among errors that are
    hard to tell, true facts are counted too, so the figure is capped by twice that from the plainest errors.
    """
    plain = np.array([error.plain for error in ERRORS])
    found = _shares(scores, errors, kinds, sources, plain, doubt=0, tie=0)
    plainest = _shares(scores, errors, kinds, sources, np.where(plain < 0.5, 0.1, plain - 0.15), doubt=1.5, tie=0.2)
    found *= min(1, 2 * plainest.sum() / max(found.sum(), 1e-9))
    found *= credence(len(scores))
    # Many errors vouch for one another, which hid about this much of them on the development graph.
    return np.asarray(found * min(1 + 0.3 * found.sum() ** 2, 0.9 / max(found.sum(), 1e-9)))


def _shares(
    scores: Column, errors: Column, kinds: Column, sources: Column, depths: Column, doubt: float, tie: float
) -> Column:
    """`doubt` takes so many deviations off each count of facts: in a small graph, a few land anywhere by chance.

    Scores within `tie` of a cut count as below it: where all errors are plain, their order among themselves is noise.
    """
    present, shares, weights = np.unique(kinds), np.zeros(scores.shape[1]), np.ones(len(errors))
    ratios = np.exp(-scores)
    for _ in range(5 if len(present) else 0):
        own = [(errors[kinds == kind][:, present], weights[kinds == kind]) for kind in present]
        cuts = [
            tie + np.quantile(rows[:, at], depths[present[at]], weights=weight, method="inverted_cdf")
            for at, (rows, weight) in enumerate(own)
        ]
        found = np.transpose([np.average(rows <= cuts, 0, weight) for rows, weight in own])
        counts = (scores[:, present] <= cuts).sum(0)
        shares[present] = optimize.nnls(found, np.maximum(counts - doubt * np.sqrt(counts + 1), 0) / len(scores))[0]
        # An error that was made from a wrong fact is wrong twice over, and so too easy.
        weights = (1 - wrongness(ratios @ shares))[sources] ** 1.5 + 1e-6
    return shares


def calibrated(scores: Column, shares: Column) -> Column:
    """The priors with which the facts' mean chance of being wrong is the share of errors."""
    priors, wanted = shares + LEAST_SHARE, max(shares.sum(), LEAST_SHARE)
    odds = np.exp(-scores) @ priors
    return np.asarray(
        priors * math.exp(optimize.brentq(lambda by: wrongness(odds * math.exp(by)).mean() - wanted, -40, 40))
    )


def interval(accuracy: float, count: float, size: int, judged_wrong: float = 0) -> list[float]:
    """Sampling error, and the margin that other kinds and rates of error needed on the development graphs.

    The estimate is of `count` facts of a graph of `size`, and people found the share `judged_wrong` of them wrong.
    """
    errors = 1 - accuracy
    half = 0.018 + 0.065 * errors + Z95 * math.sqrt((errors + 1 / count) / (ERRORS[0].plain * count))
    return [max(0.0, 1 - judged_wrong - (errors - judged_wrong) / credence(size) - half), min(1.0, accuracy + half)]


def importance(facts: Facts, kind: str) -> Column:
    heads, _, tails = facts.triples.T
    if kind == "structure":
        ranks = pagerank(np.append(heads, tails), np.append(tails, heads), facts.size)
        return np.asarray((ranks[heads] + ranks[tails]) / 2)
    if kind == "relation":
        sizes = [np.subtract(*side.slots(side.triples)[::-1]) for side in (facts, facts.reversed)]
        return np.asarray((facts.degrees[heads] / sizes[0] + facts.degrees[tails] / sizes[1]) / 2)
    return np.ones(len(heads))


def best_cut(above: Column, below: Column) -> float:
    """The lowest λ that maximises #(above ≥ λ) + #(below < λ): λ1 for facts and corruptions, λ_opt for labels."""
    cuts = np.unique(np.append(above, below))
    return float(cuts[np.argmax(np.searchsorted(np.sort(below), cuts) - np.searchsorted(np.sort(above), cuts))])


class Mixture:
    """Two Gaussians fitted by EM to the facts' scores, the false one held at the corruptions' mean and deviation."""

    def __init__(self, scores: Column, corrupted: Column) -> None:
        self.false = float(corrupted.mean()), max(float(corrupted.std()), 1e-6)
        chances = (scores >= best_cut(scores, corrupted)).astype(float)
        for _ in range(200):
            self.share = float(np.clip(chances.mean(), 1e-6, 1 - 1e-6))
            mean = float(np.average(scores, weights=chances + 1e-12))
            self.true = mean, max(math.sqrt(np.average((scores - mean) ** 2, weights=chances + 1e-12)), 1e-6)
            chances = self.chances(scores)
            if abs(chances.mean() - self.share) < 1e-6:
                break

    @property
    def separates(self) -> bool:
        return self.true[0] > self.false[0]

    def chances(self, scores: Column) -> Column:
        true, false = (
            -(((scores - mean) / spread) ** 2) / 2 - math.log(spread) for mean, spread in (self.true, self.false)
        )
        return np.asarray(special.expit(true - false + special.logit(self.share)))

    def cut(self, scores: Column) -> float:
        """λ1′: the cut with the most right labels if the mixture is right."""
        cuts = np.linspace(scores.min(), scores.max(), 2_000)
        true, false = (special.ndtr((cuts - mean) / spread) for mean, spread in (self.true, self.false))
        return float(cuts[np.argmax(self.share * (1 - true) + (1 - self.share) * false)])


def threshold(name: str, scores: Column, corrupted: Column, judged: tuple[Column, Column] | None = None) -> float:
    """`judged` are the scores of the facts that people found right, and of those that they found wrong."""
    if name == "globalopt" and judged:
        return best_cut(*judged)
    if name == "z-score":
        return float(scores.mean() - 1.5 * scores.std())
    if name == "lambda0":
        return 0.0
    return best_cut(scores, corrupted) if name == "lambda1" else Mixture(scores, corrupted).cut(scores)


def strata(chances: Column) -> Column:
    """Facts grouped by their chance of being right. Those that cannot be judged, with NaN, are a group too."""
    return np.where(np.isnan(chances), 5, np.digitize(chances, [0.3, 0.7, 0.93, 0.985]))


def allocation(groups: Column, chances: Column, weights: Column, count: int) -> Column:
    """How many to draw from each stratum: Neyman's share, with a floor on the variance in case the audit is wrong."""
    sizes, mass = np.bincount(groups, minlength=6), np.bincount(groups, weights, 6)
    means = np.clip(np.bincount(groups, np.nan_to_num(chances, nan=0.9), 6) / np.maximum(sizes, 1), 0.03, 0.97)
    merit, drawn = mass * np.sqrt(means * (1 - means)), np.zeros(6, np.int64)
    for _ in range(min(count, len(groups))):
        drawn[np.argmax(np.where(drawn < sizes, merit / (drawn + 0.01), -1))] += 1
    return drawn


def stratified(groups: Column, right: Column, weights: Column, shares: dict[int, float]) -> tuple[float, list[float]]:
    """The mean of the strata's means, and a Wilson interval at the sample's effective size."""
    accuracy = variance = 0.0
    for group, share in shares.items():
        own = weights[groups == group]
        size = own.sum() ** 2 / (own**2).sum()
        mean = float(np.average(right[groups == group], weights=own))
        # A stratum in which all agreed is not therefore certain.
        smooth = (mean * size + 0.25) / (size + 0.5)
        accuracy, variance = accuracy + share * mean, variance + share**2 * smooth * (1 - smooth) / size
    count = max(accuracy * (1 - accuracy) / variance, 1) if 0 < accuracy < 1 - 1e-9 else len(groups)
    return accuracy, wilson(min(accuracy, 1), count)
