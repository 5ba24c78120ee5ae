"""A score as its terms, each with the history's item and the shared value behind it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix
from kgneo.recommend.blend import FACT_COLUMNS, Candidates, Query
from kgneo.recommend.catalogue import Catalogue, Value
from kgneo.recommend.history import DISLIKES, LIKES, RECENT_LIKES, History
from kgneo.recommend.signal_kinds import FactSignal, Group, NeighbourSignal
from kgneo.recommend.signals import SIGNALS

# So many shared values get a reason of their own. The rest are summed in one.
FACTS_NAMED = 3
NO_SOURCE = -1
POPULARITY_KINDS = ("popularity", "recency")
# Two names are called similar from this cosine. Below it, they mostly share one word by chance. Set by hand.
SIMILAR_NAMES = 0.45


class Term(NamedTuple):
    """A part of a score. `source` is the position in the history of the item behind it."""

    kind: str
    value: float
    source: int = NO_SOURCE
    shared: Value | None = None


class Explained(NamedTuple):
    """An item of a list, with the terms of its score."""

    id: str
    terms: list[Term]

    @property
    def score(self) -> float:
        return sum(term.value for term in self.terms)


def explain(query: Query, candidates: Candidates, groups: Group = Group.ALL) -> list[list[Term]]:
    """For each candidate, the terms of its score: its shared values, then one for each kind of reason.

    Popularity counts by how far it exceeds the average item's, since what all items get is no cause of a rank. So the
    terms add up to `query.scores()`, less a number that is the same for all candidates.
    """
    weights = query.weights(candidates)
    contributions = query.features(candidates, groups) * weights - _baseline(query, groups)
    explanations = _explain_facts(query, candidates, weights[:, FACT_COLUMNS])
    columns_by_reason = defaultdict(list)
    for column, signal in enumerate(SIGNALS):
        if not isinstance(signal, FactSignal):
            columns_by_reason[signal.reason].append(column)
    for reason, columns in columns_by_reason.items():
        amounts = contributions[:, columns].sum(1)
        if not amounts.any():
            continue
        sources = _sources(query, candidates, reason)
        for terms, amount, source in zip(explanations, amounts.tolist(), sources.tolist(), strict=True):
            if amount:
                terms.append(Term(reason, amount, source))
    is_cold = candidates.is_cold.tolist()
    return [_net(_untried(terms) if cold else terms) for terms, cold in zip(explanations, is_cold, strict=True)]


def _untried(terms: list[Term]) -> list[Term]:
    """A cold item may gain on the average one, which has gone stale, but it must not be called popular for that."""
    gain = sum(term.value for term in terms if term.kind in POPULARITY_KINDS)
    others = [term for term in terms if term.kind not in POPULARITY_KINDS]
    if gain > 0:
        return [*others, Term("untried", gain)]
    return [*others, Term("popularity", gain)] if gain else others


def _net(terms: list[Term]) -> list[Term]:
    """Join two terms that are one cause, under the kind of the larger.

    Popularity and recency rise together, so where tuning set one against the other, only their sum is real. Items
    that are chosen with a source, and after the same source, need not say so twice.
    """
    by_kind = {term.kind: term for term in terms}
    for kinds in (POPULARITY_KINDS, ("behaviour", "order")):
        if not by_kind.keys() >= set(kinds):
            continue
        smaller, larger = sorted((by_kind[kind] for kind in kinds), key=lambda term: abs(term.value))
        if smaller.value * larger.value < 0 or smaller.source == larger.source != NO_SOURCE:
            terms = [term for term in terms if term.kind not in kinds]
            terms.append(larger._replace(value=larger.value + smaller.value))
    return terms


def _baseline(query: Query, groups: Group) -> Column:
    """(signals,) what popularity and recency give to the average warm item that is new to the user."""
    typical = query.blend.typical_items
    if not len(typical):
        return np.zeros(len(SIGNALS))
    contributions = query.features(typical, groups).mean(0) * query.blend.weights[query.warm_row]
    return np.where([signal.reason in POPULARITY_KINDS for signal in SIGNALS], contributions, 0)


def _explain_facts(query: Query, candidates: Candidates, weights: Column) -> list[list[Term]]:
    """Split the fact signals' part of each score by value. `weights` are (candidates, fact signals)."""
    history = query.history
    shared = candidates.facts[:, history.values]
    shared.sort_indices()
    is_word = query.blend.catalogue.is_word[history.values]
    namesakes, own = _namesakes(history, shared, is_word), set(query.own(candidates)[0].tolist())
    explanations = []
    for row in range(len(candidates)):
        entries = slice(shared.indptr[row], shared.indptr[row + 1])
        positions = shared.indices[entries]
        amounts = shared.data[entries] * (weights[row] @ query.affinities[:, positions])
        if row in own:
            # It shares its facts with itself, which is no reason to give.
            explanations.append([Term("other facts", float(amounts.sum()))] if amounts.sum() else [])
            continue
        terms, by_name = [], float(amounts[is_word[positions]].sum())
        if namesakes[row] != NO_SOURCE and by_name > 0:
            terms.append(Term("name", by_name, int(namesakes[row])))
            positions, amounts = positions[~is_word[positions]], amounts[~is_word[positions]]
        explanations.append(terms + fact_terms(query.blend.catalogue, history, history.values[positions], amounts))
    return explanations


def _namesakes(history: History, shared: Matrix, is_word: Column) -> Column:
    """(candidates,) the position of the like whose name is most similar, or NO_SOURCE if none is similar."""
    if not is_word.any():
        return np.full(shared.shape[0], NO_SOURCE)
    words = np.flatnonzero(is_word)
    cosines = (shared[:, words] @ history.by_value[history.values[words]]).toarray() * (history.views[:, LIKES] > 0)
    return np.where(cosines.max(1) >= SIMILAR_NAMES, cosines.argmax(1), NO_SOURCE)


def fact_terms(catalogue: Catalogue, history: History, values: Column, amounts: Column) -> list[Term]:
    """The largest terms among an item's values, each with the liked or disliked item that does most for it.

    One word of a name is never a term of its own.
    """
    salience = abs(amounts) * catalogue.salience[values] * ~catalogue.is_word[values]
    named = np.argsort(-salience, kind="stable")[: min(FACTS_NAMED, np.count_nonzero(salience))]
    terms = []
    for value, amount in zip(values[named].tolist(), amounts[named].tolist(), strict=True):
        holders = history.by_value.indices[history.by_value.indptr[value] : history.by_value.indptr[value + 1]]
        views = history.views[holders]
        if amount > 0:
            kind, strengths = "fact", views[:, LIKES] + views[:, RECENT_LIKES]
        else:
            kind, strengths = "dislike", views[:, DISLIKES]
        terms.append(Term(kind, amount, int(holders[strengths.argmax()]), catalogue.value(value)))
    if rest := float(np.delete(amounts, named).sum()):
        terms.append(Term("other facts", rest))
    return terms


def _sources(query: Query, candidates: Candidates, reason: str) -> Column:
    """(candidates,) the position in the history of the item that adds most to a reason, or NO_SOURCE."""
    history = query.history
    signals = [
        signal for signal in SIGNALS if isinstance(signal, NeighbourSignal) and signal.names_source
        if signal.reason == reason
    ]  # fmt: skip
    in_view = (history.views[:, [signal.view for signal in signals]] > 0).any(1)
    positions = np.flatnonzero(history.known & in_view)
    if not len(positions):
        return np.full(len(candidates), NO_SOURCE)
    strengths = np.zeros((len(positions), len(candidates)))
    for signal in signals:
        rows = query.blend.matrices[signal.matrix.__name__][history.items[positions]]
        strengths += rows[:, np.maximum(candidates.items, 0)].toarray() * history.views[positions, signal.view, None]
    return np.asarray(positions[strengths.argmax(0)])
