"""Association between a head's traits and its triple: is it like the tail's other heads, and the relation's at all?

For each trait t of the head h of (h, r, v), with h left out of every count:

    lift        P(v | t, r) / P(v | r)
    confidence  P(v | t, r)
    fit         P(t | r) / P(t)

The measures summarise these over the head's traits.
"""

from typing import Any

import numpy as np

from kgneo.maths import compiled
from kgneo.maths.arrays import Column
from kgneo.maths.triples import Facts, Triples, inverted
from kgneo.maths.vectors import Matrix

LIKENESS = ("lift", "least lift", "most lift", "confidence", "mean confidence", "seen")
FIT = ("fit", "least fit")
# Pseudo-counts. No script fits them.
LIFT_SMOOTHING, FIT_SMOOTHING, CONFIDENCE_SMOOTHING = 0.3, 0.5, 2


def associations(
    facts: Facts, traits: Matrix, base_rates: Column, triples: Triples, leaking_traits: Column, hidden: Column
) -> dict[str, Column]:
    """Each measure of LIKENESS and FIT, in shape (triples,). They are NaN for a head with no traits.

    `leaking_traits` would give each triple away. `hidden` is a head that the triple is taken to have replaced, or -1.
    """
    by_tail, inverse = facts.reversed, inverted(triples)
    order = np.argsort(by_tail.keys(inverse))
    measures = np.full((len(triples), len(LIKENESS) + len(FIT)), np.nan, np.float32)
    _fill(
        triples,
        order,
        facts.holds(triples),
        facts.tail_counts(triples),
        leaking_traits,
        hidden,
        *by_tail.slots(inverse),
        by_tail.relation_starts,
        by_tail.sorted_tails,
        traits.indptr,
        traits.indices,
        base_rates,
        measures,
    )
    return dict(zip(LIKENESS + FIT, measures.T, strict=True))


@compiled.fast
def _count(counts: Any, heads: Any, starts: Any, traits: Any, change: int) -> None:
    for head in heads:
        for trait in traits[starts[head] : starts[head + 1]]:
            counts[trait] += change


@compiled.fast
def _fill(
    triples: Any,
    order: Any,
    is_fact: Any,
    values: Any,
    leaking_traits: Any,
    hidden: Any,
    lows: Any,
    highs: Any,
    relation_starts: Any,
    heads: Any,
    starts: Any,
    traits: Any,
    base_rates: Any,
    measures: Any,
) -> None:
    """Triples come in order of relation and tail, so the counts of traits are kept as those change."""
    in_relation, in_slot = np.zeros(len(base_rates), np.int32), np.zeros(len(base_rates), np.int32)
    relation, slot = heads[:0], heads[:0]
    last_relation_id, last_low, last_high = -1, -1, -1
    for row in order:
        head, relation_id = triples[row, 0], triples[row, 1]
        if relation_id != last_relation_id:
            _count(in_relation, relation, starts, traits, -1)
            relation, last_relation_id = (
                heads[relation_starts[relation_id] : relation_starts[relation_id + 1]],
                relation_id,
            )
            _count(in_relation, relation, starts, traits, 1)
        if lows[row] != last_low or highs[row] != last_high:
            _count(in_slot, slot, starts, traits, -1)
            slot, last_low, last_high = heads[lows[row] : highs[row]], lows[row], highs[row]
            _count(in_slot, slot, starts, traits, 1)
        others = len(relation) - values[row] - (hidden[row] >= 0)
        hidden_head = hidden[row : row + (hidden[row] >= 0)]
        _count(in_slot, hidden_head, starts, traits, -1)
        _count(in_relation, hidden_head, starts, traits, -1)
        share = (len(slot) - is_fact[row] - len(hidden_head)) / max(others, 1)
        count = seen = 0
        lifts = confidences = max_confidence = fits = 0.0
        min_lift, max_lift, min_fit = 1e9, -1e9, 1e9
        for trait in traits[starts[head] : starts[head + 1]]:
            if trait != leaking_traits[row]:
                with_relation, with_tail = in_relation[trait] - values[row], in_slot[trait] - is_fact[row]
                lift = (with_tail + LIFT_SMOOTHING) / (with_relation * share + LIFT_SMOOTHING)
                fit = (with_relation + FIT_SMOOTHING) / (others * base_rates[trait] + FIT_SMOOTHING)
                confidence = with_tail / (with_relation + CONFIDENCE_SMOOTHING)
                count, seen = count + 1, seen + (with_tail > 0)
                lifts, min_lift, max_lift = lifts + np.log(np.float32(lift)), min(min_lift, lift), max(max_lift, lift)
                confidences, max_confidence = confidences + confidence, max(max_confidence, confidence)
                fits, min_fit = fits + np.log(np.float32(fit)), min(min_fit, fit)
        _count(in_slot, hidden_head, starts, traits, 1)
        _count(in_relation, hidden_head, starts, traits, 1)
        if count:
            measures[row] = (
                lifts / count,
                min_lift,
                max_lift,
                max_confidence,
                confidences / count,
                seen / count,
                fits / count,
                min_fit,
            )
