"""Entity suggestion with conceptual explanation (Zhang, Xiao, Hwang, Wang, Wang and Wang, 2017)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kgneo.maths.arrays import Floats

T = TypeVar("T", bound=Hashable)
# λ of the naive Bayes posterior.
SMOOTHING = 0.9
WALK_STEPS = 4
NEAREST_CONCEPTS = 10
# The default weighs a concept by (the share of the examples that it holds) ** 4 / (its size) ** 0.75.
# No script fits these; benchmarks/explore_quality.py measures them on EgoSet and DBpedia-Entity.
COVERAGE_EXPONENT, SIZE_EXPONENT = 4, 0.75


@dataclass(frozen=True)
class Counts:
    """isA counts n(e, c): one row to an entity, one column to a concept that holds at least one example.

    The totals n(e), n(c) and N are over the whole graph. What an entity's row lacks of its total lies in
    concepts that it shares with none of the others here.
    """

    examples: Floats
    example_totals: Floats
    concept_totals: Floats
    total: float

    def plus(self, row: Floats, row_total: float) -> "Counts":
        examples, totals = np.vstack([self.examples, row]), np.append(self.example_totals, row_total)
        return Counts(examples, totals, self.concept_totals, self.total)

    @property
    def elsewhere(self) -> Floats:
        return np.asarray(np.maximum(self.example_totals - self.examples.sum(1), 0))


def naive_bayes(counts: Counts) -> Floats:
    """P(c|q) ∝ P(c) · Π λ P(e|c) over the examples in c · Π (1 - λ) P(e) over the others."""
    absent = (1 - SMOOTHING) * counts.example_totals[:, None] / counts.total
    # Each factor is taken relative to its absent form, which is the same for every concept.
    ratios = np.where(counts.examples > 0, SMOOTHING * counts.examples / counts.concept_totals / absent, 1)
    logs = np.log(counts.concept_totals / counts.total) + np.log(ratios).sum(0)
    private = (SMOOTHING * counts.elsewhere / counts.total / absent[:, 0]).sum()
    odds = np.exp(logs - logs.max())
    return np.asarray(odds / (odds.sum() + private * np.exp(-logs.max())))


def noisy_or(counts: Counts) -> Floats:
    """P(c|q) ∝ 1 - Π (1 - P(c|e))."""
    probabilities = 1 - np.prod(1 - counts.examples / counts.example_totals[:, None], axis=0)
    return np.asarray(probabilities / (probabilities.sum() + (counts.elsewhere / counts.example_totals).sum()))


POSTERIORS = {"naive-bayes": naive_bayes, "noisy-or": noisy_or}


def entity_granularity(counts: Counts) -> Floats:
    """δ(c) = 1 / P(c), for concepts with a member outside the examples."""
    return np.where(counts.concept_totals > counts.examples.sum(0), counts.total / counts.concept_totals, 0)


def hitting_times(parents: Mapping[T, Mapping[T, float]], start: T, concepts: Sequence[T]) -> Floats:
    """The expected steps of an upward isA walk from `start` to each concept. A miss costs every step."""
    columns = {concept: column for column, concept in enumerate(concepts)}

    @cache
    def walk(node: T, steps: int) -> Floats:
        above = parents.get(node, {})
        if steps and above:
            total = sum(above.values())
            times = 1 + np.sum([weight / total * walk(parent, steps - 1) for parent, weight in above.items()], axis=0)
        else:
            times = np.full(len(concepts), float(steps))
        if node in columns:
            times[columns[node]] = 0
        return np.asarray(times)

    return walk(start, WALK_STEPS)


def hierarchy_granularity(counts: Counts, times: Floats) -> Floats:
    """1 for the concepts that the examples' walks reach soonest. `times` has a row for each example."""
    order = np.argsort(times.sum(0), kind="stable")
    granularity = np.zeros(times.shape[1])
    granularity[order[entity_granularity(counts)[order] > 0][:NEAREST_CONCEPTS]] = 1
    return granularity


def relevance_weights(counts: Counts, posterior: Floats, granularity: Floats) -> Floats:
    """rel(q, e) = Σ_c P(e|c) P(c|q) δ(c) is a candidate's row of counts times these."""
    return posterior * granularity / counts.concept_totals


def entropy_terms(posterior: Floats, with_candidate: Floats, granularity: Floats) -> Floats:
    """The terms of KL(q, e) = Σ_c δ(c) P(c|q) log(P(c|q) / P(c|q ∪ {e})). Their sum may be negative."""
    kept = posterior > 0
    return (
        granularity
        * posterior
        * np.log(np.where(kept, posterior, 1) / np.where(kept, np.maximum(with_candidate, 1e-300), 1))
    )


def shared_weights(counts: Counts, groups: NDArray[np.int64]) -> Floats:
    """The default: a concept counts for more the more examples it holds, and the smaller it is.

    Concepts of one group, such as the values of one relation, tend to say the same thing, so they share.
    """
    coverage = (counts.examples > 0).mean(0) ** COVERAGE_EXPONENT
    weights = np.where(entity_granularity(counts) > 0, coverage / counts.concept_totals**SIZE_EXPONENT, 0)
    group_coverage = np.bincount(groups, np.where(weights > 0, coverage, 0))
    return np.asarray(weights / np.sqrt(np.maximum(group_coverage[groups], 1)))


def explanatory_power(contributions: Floats, coverage: Floats) -> Floats:
    """How well each concept both holds the examples and accounts for the first results.

    `contributions` has shape (results, concepts), best result first; the result at rank r counts 1 / r².
    """
    rank_weights = 1 / np.arange(1, len(contributions) + 1) ** 2
    return np.asarray(rank_weights @ contributions * coverage**COVERAGE_EXPONENT)
