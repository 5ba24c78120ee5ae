"""The evidence for and against a triple, as features. None of them sees the triple itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kgneo.audit.association import FIT, LIKENESS, associations
from kgneo.language.fold import HAN, fold, has_han
from kgneo.language.words import terms
from kgneo.maths import compiled, vectors
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import Embedding
from kgneo.maths.hashing import mix
from kgneo.maths.top import best_in_groups
from kgneo.maths.triples import Facts, Paths, Triples
from kgneo.maths.vectors import Matrix

TRAITS = 64
PEERS = 30
RULE_SLOTS = 1 << 21
_SIDES, _FAMILIES = ("head", "tail"), ("facts", "types", "words")
# Each feature, with the kind of reason that it counts towards.
FEATURES = {
    "relation": "relation",
    **{
        name: kind
        for side in _SIDES
        for name, kind in (
            (f"{side} values", "conflict"),
            (f"{side} usual values", "conflict"),
            (f"{side} one-valued", "conflict"),
            (f"{side} degree", "degrees"),
        )
    },
    **{
        f"{side} {family} {measure}": "type" if measure in FIT else "text" if family == "words" else "peers"
        for side in _SIDES
        for family in _FAMILIES
        for measure in LIKENESS + FIT
    },
    **dict.fromkeys(("name overlap", "tail in head's text", "head in tail's text", "text overlap"), "text"),
    "loop": "type",
    **dict.fromkeys(("direct", "paths", "resource", "closeness"), "paths"),
    **dict.fromkeys(("direct rule", "best rule", "mean rule", "rules"), "paths"),
    **dict.fromkeys(("score", "cosine", "head peer", "head lead", "tail peer", "tail lead"), "embedding"),
}


@dataclass
class Described:
    """What is known of an entity besides its facts."""

    name: str
    text: str
    types: Sequence[str]


def shape(name: str) -> str:
    """`10-30天` has the shape `0-0字`, and `Heat 2` the shape `a 0`."""
    plain = re.sub(r"\d[\d.,]*", "0", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", name))
    return (plain.replace("a", "字") if re.search(f"[{HAN}]", name) else plain)[:6]


def _pruned(rows: Matrix) -> Matrix:
    """Only traits that several entities have; a hub keeps an arbitrary few."""
    owners, traits = rows.nonzero()
    shared = np.bincount(traits)[traits] > 1 if len(traits) else np.zeros(0, bool)
    owners, traits = owners[shared], traits[shared]
    kept = best_in_groups(owners, (mix([traits]) >> np.uint64(40)).astype(np.int64), TRAITS)
    return vectors.matrix(owners[kept], traits[kept], 1, rows.shape)


class Evidence:
    def __init__(self, facts: Facts, described: Sequence[Described]) -> None:
        self.facts, self.described = facts, described
        starts, _, neighbours, steps = facts.adjacency
        owners = np.repeat(np.arange(facts.size), np.diff(starts))
        self._values, traits = np.unique(steps.astype(np.int64) * facts.size + neighbours, return_inverse=True)
        vocabulary: dict[Any, int] = {step: step for step in range(2 * facts.relations)}
        kinds = vectors.presence(([*one.types, (shape(one.name),)] for one in described), vocabulary)
        vocabulary = {}
        words = vectors.presence((terms(f"{one.name} {one.text}") for one in described), vocabulary)
        self._names = vectors.tf_idf(vectors.presence((terms(one.name) for one in described), vocabulary, grow=False))
        self._words, self._squares, self._texts = words, self._names.power(2), vectors.tf_idf(words)
        self._traits = [
            _pruned(vectors.matrix(owners, traits, 1, (facts.size, len(self._values)))),
            _pruned(Matrix(kinds + vectors.matrix(owners, steps, 1, kinds.shape))),
            _pruned(words),
        ]
        self._commonness = [(one.T @ facts.degrees / facts.degrees.sum()).astype(np.float32) for one in self._traits]

    @cached_property
    def _sides(self) -> list[tuple[Facts, Column, Column]]:
        """For heads and then tails: how many values each relation gives one on average, and how often just one."""
        found = []
        for side in (self.facts, self.facts.reversed):
            counts = np.subtract(*side.slots(side.sorted)[::-1])
            holders = np.maximum(np.bincount(side.sorted[:, 1], 1 / counts, side.relations), 1e-9)
            single = np.bincount(side.sorted[:, 1], counts == 1, side.relations)
            found.append((side, np.diff(side.relation_starts) / holders, single / holders))
        return found

    def namesakes(self) -> Column:
        """A number for each entity, shared by those with the same last word, or the same two last Han characters."""
        names = (fold(one.name) for one in self.described)
        return np.unique(
            [one[-2:] if has_han(one[-1:]) else one.rpartition(" ")[2] for one in names], return_inverse=True
        )[1]

    def own(self, triples: Triples, hidden: Column) -> tuple[Column, Paths]:
        """The features that nothing is fitted for, and the paths.

        A row of `hidden` has the head or the tail that the triple is taken to have replaced, and else -1.
        """
        held, kinds = self.facts.holds(triples), triples[:, 1]
        # A hub's count is one less for its facts than for other triples, which trees would learn if it were exact.
        blur = np.exp(0.4 * ((mix(list(triples.T)) >> np.uint64(8) & np.uint64(1023)) / 1023 - 0.5))
        counts: list[Column] = [kinds]
        likeness = []
        for inverse, (side, usual, single) in enumerate(self._sides):
            turned = np.ascontiguousarray(triples[:, ::-1]) if inverse else triples
            start, end = side.slots(turned)
            lost = hidden[:, 1 - inverse]
            out = held | (lost >= 0)
            counts += [
                (end - start - out) * blur,
                usual[kinds],
                single[kinds],
                (side.degrees[turned[:, 0]] - out) * blur,
            ]
            step = 2 * kinds.astype(np.int64) + inverse
            trait = np.searchsorted(self._values, step * side.size + np.where(held, turned[:, 2], lost))
            own_traits = np.where(out, trait, -1), step, np.full(len(step), -1)
            for traits, common, own in zip(self._traits, self._commonness, own_traits, strict=True):
                likeness.append(associations(side, traits, common, turned, own, hidden[:, inverse].copy()))
        heads, tails = triples[:, 0], triples[:, 2]
        squares = self._squares
        pairs = ((self._names, self._names), (self._words, squares), (squares, self._words), (self._texts, self._texts))
        more = [_row_products(first[heads], second[tails]) for first, second in pairs] + [heads == tails]
        paths = self.facts.paths(triples, hidden)
        rows, direct = paths.rows, paths.middle < 0
        closeness = ~direct / np.log(2 + self.facts.degrees[paths.middle])
        more += [
            np.bincount(rows, one, len(triples)) for one in (direct, ~direct, paths.resource * blur[rows], closeness)
        ]
        return np.column_stack([one.astype(np.float32, copy=False) for one in (*counts, *likeness, *more)]), paths

    def embedded(self, embedding: Embedding, triples: Triples, hidden: Column) -> Column:
        """The score; the ends' cosine; and for each end, its nearest peer and its lead over the best rival."""
        units, scores = embedding.units, embedding.scores(triples)
        columns = [scores, np.einsum("ij,ij->i", units[triples[:, 0]], units[triples[:, 2]])]
        for side, end in ((self.facts.reversed, 0), (self.facts, 2)):
            turned = triples if end else np.ascontiguousarray(triples[:, ::-1])
            peers = _nearest_peers(
                triples[:, end].copy(), hidden[:, end // 2].copy(), *side.slots(turned), side.sorted, units
            )
            rival = triples.copy()
            rival[:, end] = peers[1]
            columns += [peers[0], np.where(peers[1] >= 0, scores - embedding.scores(rival), np.nan)]
        return np.column_stack(columns).astype(np.float32)


def _row_products(first: Matrix, second: Matrix) -> Column:
    return np.asarray(first.multiply(second).sum(1))


@compiled.fast
def _nearest_peers(ends: Any, hidden: Any, lows: Any, highs: Any, facts: Any, units: Any) -> Any:
    """For each entity, the cosine with the nearest other in its slot, and which that is."""
    cosines, nearest = np.full(len(ends), -2, np.float32), np.full(len(ends), -1, np.int32)
    for row in range(len(ends)):
        own = units[ends[row]]
        for at in range(lows[row], highs[row], 1 + (highs[row] - lows[row]) // PEERS):
            other, cosine = units[facts[at, 2]], np.float32(0)
            for i in range(len(own)):
                cosine += own[i] * other[i]
            if facts[at, 2] != ends[row] and facts[at, 2] != hidden[row] and cosine > cosines[row]:
                cosines[row], nearest[row] = cosine, facts[at, 2]
    return cosines, nearest


def rule_keys(triples: Triples, paths: Paths) -> tuple[Column, Column]:
    """(row, rule) for each distinct shape of path that joins a triple's ends. A rule is hashed with the relation."""
    rows = paths.rows
    rules = (mix([triples[rows, 1], paths.first, paths.second + 1]) >> np.uint64(20)).astype(np.int64) % (
        RULE_SLOTS // 2
    )
    # Direct facts have the upper half of the slots.
    keys = np.unique(rows.astype(np.int64) * RULE_SLOTS + rules + (paths.middle < 0) * (RULE_SLOTS // 2))
    return keys // RULE_SLOTS, keys % RULE_SLOTS


def rule_weights(rules: Column, real: Column, odds: float) -> Column:
    """For each rule, the log of how much likelier it joins the ends of a fact than of an error."""
    facts, errors = (np.bincount(rules[side], minlength=RULE_SLOTS) for side in (real, ~real))
    return np.asarray(np.log((facts + 1.0) / (errors * odds + 1.0)), np.float32)


def ruled(rows: Column, rules: Column, weights: Column, count: int) -> Column:
    """The best direct rule; and the best, mean and sum of all rules."""
    found, direct = np.full((count, 4), np.nan, np.float32), rules >= RULE_SLOTS // 2
    np.fmax.at(found[:, 0], rows[direct], weights[direct])
    np.fmax.at(found[:, 1], rows, weights)
    found[:, 3] = np.bincount(rows, weights, count)
    found[:, 2] = found[:, 3] / np.maximum(np.bincount(rows, minlength=count), 1)
    return found
