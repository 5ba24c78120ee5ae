"""A graph's accuracy without labels: mixture proportion estimation from generated errors.

Where only errors score, the number of facts that score there tells how many errors there are in all.

MASKING_CORRECTION and the interval's margins were set on graphs that docs/figures.md reports on, so those figures
flatter them. No script fits the other constants.
"""

import math

import numpy as np
from scipy import optimize

from kgneo.audit.classifier import ERROR_KINDS
from kgneo.maths.arrays import Column
from kgneo.maths.intervals import Z95
from kgneo.maths.pagerank import pagerank
from kgneo.maths.triples import Facts

IMPORTANCES = ("uniform", "structure", "relation")
MIN_ERROR_SHARE, MAX_ERROR_SHARE = 0.002, 0.9
# The size of graph at which the count of errors is halved.
SMALL_GRAPH = 500
# Many errors vouch for one another, so a share s of errors is taken to be s · (1 + this · s²).
MASKING_CORRECTION = 0.3
# An error made from a wrong fact is wrong twice over, and so too easy. It weighs P(its source is right) ** this.
SOURCE_WEIGHT_EXPONENT, REWEIGHTING_ROUNDS = 1.5, 5
# The cap on the estimate is this many times a strict one, which reads only the most obvious errors of each kind.
CAP_FACTOR = 2
STRICT_DEVIATIONS, STRICT_TOLERANCE = 1.5, 0.2
# Its quantile is fixed for a kind that is mostly subtle, and else is lower than the usual one by a margin.
STRICT_SUBTLE_QUANTILE, STRICT_QUANTILE_MARGIN = 0.1, 0.15
# What the interval needed besides sampling error to hold the truth: a constant, and a share of the errors.
INTERVAL_MARGIN, INTERVAL_MARGIN_PER_ERROR = 0.018, 0.065


def error_probability(odds: Column) -> Column:
    """The probability of being wrong: the ratio of errors to facts with such evidence, squashed to stay below 1."""
    return np.asarray(odds / np.sqrt(1 + odds * odds))


def error_log_odds(probability: float) -> float:
    """The log of the inverse of `error_probability`."""
    probability = float(np.clip(probability, 1e-12, 1 - 1e-12))
    return math.log(probability / math.sqrt(1 - probability**2))


def small_graph_discount(facts: float) -> float:
    """In a small graph, a true fact is often unlike all the others, so the count of errors is multiplied by this."""
    return facts**2 / (facts**2 + SMALL_GRAPH**2)


def effective_size(weights: Column) -> float:
    """Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def error_shares(fact_scores: Column, error_scores: Column, kinds: Column, sources: Column) -> Column:
    """The share of the facts that is each kind of error.

    The scores have shapes (facts, kinds) and (errors, kinds). Each error has its kind and the row of its source fact.
    Among subtle errors true facts are counted too, so a stricter estimate caps the result.
    """
    obvious = np.array([kind.obvious_share for kind in ERROR_KINDS])
    strict_quantiles = np.where(obvious < 0.5, STRICT_SUBTLE_QUANTILE, obvious - STRICT_QUANTILE_MARGIN)
    shares = _proportions(fact_scores, error_scores, kinds, sources, obvious, deviations=0, tolerance=0)
    strict = _proportions(
        fact_scores, error_scores, kinds, sources, strict_quantiles, STRICT_DEVIATIONS, STRICT_TOLERANCE
    )
    shares *= min(1, CAP_FACTOR * strict.sum() / max(shares.sum(), 1e-9))
    shares *= small_graph_discount(len(fact_scores))
    correction = 1 + MASKING_CORRECTION * shares.sum() ** 2
    return np.asarray(shares * min(correction, MAX_ERROR_SHARE / max(shares.sum(), 1e-9)))


def _proportions(
    fact_scores: Column,
    error_scores: Column,
    kinds: Column,
    sources: Column,
    quantiles: Column,
    deviations: float,
    tolerance: float,
) -> Column:
    """Cut each kind's score at a quantile of its errors, and solve for the shares that give the facts below the cuts.

    So many Poisson `deviations` are taken off each count of facts: in a small graph, a few land anywhere by chance.
    Scores within `tolerance` of a cut count as below it: where all errors are obvious, their order is noise.
    """
    present, shares = np.unique(kinds), np.zeros(fact_scores.shape[1])
    if not len(present):
        return shares
    likelihood_ratios, weights = np.exp(-fact_scores), np.ones(len(error_scores))
    for _ in range(REWEIGHTING_ROUNDS):
        cuts = []
        for kind in present:
            scores, kind_weights = error_scores[kinds == kind, kind], weights[kinds == kind]
            cuts.append(tolerance + np.quantile(scores, quantiles[kind], weights=kind_weights, method="inverted_cdf"))
        # In shape (cuts, kinds): the share of each kind of error that lies below each cut.
        errors_below = error_scores[:, present] <= cuts
        rates = np.transpose([np.average(errors_below[kinds == kind], 0, weights[kinds == kind]) for kind in present])
        facts_below = (fact_scores[:, present] <= cuts).sum(0)
        facts_below = np.maximum(facts_below - deviations * np.sqrt(facts_below + 1), 0)
        shares[present] = optimize.nnls(rates, facts_below / len(fact_scores))[0]
        weights = (1 - error_probability(likelihood_ratios @ shares))[sources] ** SOURCE_WEIGHT_EXPONENT + 1e-6
    return shares


def calibrated_priors(fact_scores: Column, shares: Column) -> Column:
    """The priors with which the facts' mean probability of being wrong is the share of errors."""
    priors, target = shares + MIN_ERROR_SHARE, max(shares.sum(), MIN_ERROR_SHARE)
    odds = np.exp(-fact_scores) @ priors
    log_scale = optimize.brentq(lambda shift: error_probability(odds * math.exp(shift)).mean() - target, -40, 40)
    return np.asarray(priors * math.exp(log_scale))


def interval(accuracy: float, count: float, graph_size: int, judged_wrong: float = 0) -> list[float]:
    """The interval of an estimate from `count` facts, of which people found the share `judged_wrong` wrong."""
    errors = 1 - accuracy
    sampling_error = math.sqrt((errors + 1 / count) / (ERROR_KINDS[0].obvious_share * count))
    half_width = INTERVAL_MARGIN + INTERVAL_MARGIN_PER_ERROR * errors + Z95 * sampling_error
    undiscounted = 1 - judged_wrong - (errors - judged_wrong) / small_graph_discount(graph_size)
    return [max(0.0, undiscounted - half_width), min(1.0, accuracy + half_width)]


def importance(facts: Facts, kind: str) -> Column:
    """Each fact's weight: its ends' mean PageRank, or their mean degree for each value of the relation, or 1."""
    heads, _, tails = facts.triples.T
    if kind == "structure":
        ranks = pagerank(np.append(heads, tails), np.append(tails, heads), facts.size)
        return np.asarray((ranks[heads] + ranks[tails]) / 2)
    if kind == "relation":
        tail_counts, head_counts = (side.tail_counts(side.triples) for side in (facts, facts.reversed))
        return np.asarray((facts.degrees[heads] / tail_counts + facts.degrees[tails] / head_counts) / 2)
    return np.ones(len(heads))
