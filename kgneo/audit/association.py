"""Is a head like the other heads that have this tail, and like the relation's heads at all?

An entity has traits: its facts, its types and relations, or its words. Each triple is left out of its own counts.
"""

from typing import Any

import numpy as np

from kgneo.maths import compiled
from kgneo.maths.arrays import Column
from kgneo.maths.triples import Facts, Triples
from kgneo.maths.vectors import Matrix

LIKENESS = ("lift", "least lift", "most lift", "confidence", "mean confidence", "seen")
FIT = ("fit", "least fit")


def associations(
    facts: Facts, traits: Matrix, commonness: Column, triples: Triples, own_traits: Column, hidden: Column
) -> Column:
    """A column for each of LIKENESS and FIT, NaN for a head with no traits.

    `own_traits` would give each triple away. `hidden` is a head that the triple is taken to have replaced, or -1.
    """
    by_tail, asked = facts.reversed, np.ascontiguousarray(triples[:, ::-1])
    order = np.argsort(by_tail.keys(asked))
    start, end = facts.slots(triples)
    found = np.full((len(triples), len(LIKENESS) + len(FIT)), np.nan, np.float32)
    _fill(
        triples,
        order,
        facts.holds(triples),
        end - start,
        own_traits,
        hidden,
        *by_tail.slots(asked),
        by_tail.relation_starts,
        by_tail.sorted_tails,
        traits.indptr,
        traits.indices,
        commonness,
        found,
    )
    return found


@compiled.fast
def _count(counts: Any, heads: Any, starts: Any, traits: Any, change: int) -> None:
    for head in heads:
        for trait in traits[starts[head] : starts[head + 1]]:
            counts[trait] += change


@compiled.fast
def _fill(
    triples: Any,
    order: Any,
    held: Any,
    values: Any,
    own_traits: Any,
    hidden: Any,
    lows: Any,
    highs: Any,
    relation_starts: Any,
    heads: Any,
    starts: Any,
    traits: Any,
    commonness: Any,
    found: Any,
) -> None:
    in_relation, in_slot = np.zeros(len(commonness), np.int32), np.zeros(len(commonness), np.int32)
    relation, slot = heads[:0], heads[:0]
    last_kind, last_low, last_high = -1, -1, -1
    for row in order:
        head, kind = triples[row, 0], triples[row, 1]
        if kind != last_kind:
            _count(in_relation, relation, starts, traits, -1)
            relation, last_kind = heads[relation_starts[kind] : relation_starts[kind + 1]], kind
            _count(in_relation, relation, starts, traits, 1)
        if lows[row] != last_low or highs[row] != last_high:
            _count(in_slot, slot, starts, traits, -1)
            slot, last_low, last_high = heads[lows[row] : highs[row]], lows[row], highs[row]
            _count(in_slot, slot, starts, traits, 1)
        others = len(relation) - values[row] - (hidden[row] >= 0)
        gone = hidden[row : row + (hidden[row] >= 0)]
        _count(in_slot, gone, starts, traits, -1)
        _count(in_relation, gone, starts, traits, -1)
        share = (len(slot) - held[row] - len(gone)) / max(others, 1)
        count = seen = 0
        lifts = confidences = best = fits = 0.0
        least, most, worst = 1e9, -1e9, 1e9
        for trait in traits[starts[head] : starts[head + 1]]:
            if trait != own_traits[row]:
                rivals, alike = in_relation[trait] - values[row], in_slot[trait] - held[row]
                lift = (alike + 0.3) / (rivals * share + 0.3)
                fit = (rivals + 0.5) / (others * commonness[trait] + 0.5)
                confidence = alike / (rivals + 2)
                count, seen = count + 1, seen + (alike > 0)
                lifts, least, most = lifts + np.log(np.float32(lift)), min(least, lift), max(most, lift)
                confidences, best = confidences + confidence, max(best, confidence)
                fits, worst = fits + np.log(np.float32(fit)), min(worst, fit)
        _count(in_slot, gone, starts, traits, 1)
        _count(in_relation, gone, starts, traits, 1)
        if count:
            found[row] = lifts / count, least, most, best, confidences / count, seen / count, fits / count, worst
