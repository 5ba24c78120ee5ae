"""Path rules: how much each shape of path between a triple's ends speaks for its relation, as in path ranking."""

from typing import NamedTuple

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.hashing import mix
from kgneo.maths.triples import Paths, Triples

# Rules are hashed into this many buckets. Those of direct facts have the upper half.
BUCKETS = 1 << 21
FIRST_DIRECT_BUCKET = BUCKETS // 2


class RuleMatches(NamedTuple):
    """The triple in `rows[i]` matches the rule in the bucket `rules[i]`."""

    rows: Column
    rules: Column


class RuleScores(NamedTuple):
    """Summaries of the weights of the rules that each triple matches. A best is NaN where there is none."""

    best_direct: Column
    best: Column
    mean: Column
    total: Column


def rule_matches(triples: Triples, paths: Paths) -> RuleMatches:
    """A rule is a relation together with the steps of a path."""
    rows = paths.rows
    hashed = (mix([triples[rows, 1], paths.first, paths.second + 1]) >> np.uint64(20)).astype(np.int64)
    rules = hashed % FIRST_DIRECT_BUCKET + np.where(paths.is_direct, FIRST_DIRECT_BUCKET, 0)
    distinct = np.unique(rows.astype(np.int64) * BUCKETS + rules)
    return RuleMatches(distinct // BUCKETS, distinct % BUCKETS)


def rule_weights(rules: Column, is_fact: Column, facts_per_error: float) -> Column:
    """For each bucket, the add-one log ratio of how often its rule matches a fact to how often an error."""
    facts = np.bincount(rules[is_fact], minlength=BUCKETS)
    errors = np.bincount(rules[~is_fact], minlength=BUCKETS)
    return np.asarray(np.log((facts + 1.0) / (errors * facts_per_error + 1.0)), np.float32)


def rule_scores(matches: RuleMatches, weights: Column, count: int) -> RuleScores:
    """The scores of `count` triples, given the weight of each match."""
    is_direct = matches.rules >= FIRST_DIRECT_BUCKET
    best_direct, best = np.full((2, count), np.nan, np.float32)
    np.fmax.at(best_direct, matches.rows[is_direct], weights[is_direct])
    np.fmax.at(best, matches.rows, weights)
    total = np.bincount(matches.rows, weights, count).astype(np.float32)
    mean = total / np.maximum(np.bincount(matches.rows, minlength=count), 1)
    return RuleScores(best_direct, best, mean.astype(np.float32), total)
