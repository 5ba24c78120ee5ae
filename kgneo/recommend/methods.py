"""The published recommenders. Each is fitted to the same items and tastes, and scores a history."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from kgneo.events.interactions import Interactions
from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.top import best
from kgneo.maths.vectors import Matrix, binary, matrix, scaled
from kgneo.recommend import blend, tuning
from kgneo.recommend.blend import ALL, DISLIKED, History
from kgneo.recommend.catalogue import PROPERTIES, Catalogue
from kgneo.recommend.terms import Term, fact_terms

RANK = 32
SOURCES_NAMED = 2


@dataclass
class Scored:
    """Every item's score, and a function that gives one item's terms."""

    scores: Column
    terms: Callable[[int], list[Term]]


Scorer = Callable[[History], Scored]


def signed(history: History) -> tuple[Column, Column]:
    """The places of the history's known items, and their weights: below 0 for a dislike."""
    known = np.flatnonzero(history.items >= 0)
    return known, history.views[known, ALL] - history.views[known, DISLIKED]


def by_sources(kind: str, known: Column, own: Column, amounts: Column) -> list[Term]:
    """A score that is a sum over the history, whose items weigh `own`: its largest terms, and the rest."""
    order = np.argsort(-abs(amounts), kind="stable")[: np.count_nonzero(amounts)]
    kinds = np.where(own > 0, np.where(amounts > 0, kind, "rest"), np.where(amounts > 0, "unlike", "dislike"))
    found = [Term(str(kinds[at]), float(amounts[at]), int(known[at])) for at in order[:SOURCES_NAMED]]
    return found + [Term("rest", float(amounts[order[SOURCES_NAMED:]].sum()))] * (len(order) > SOURCES_NAMED)


def of_matrix(weights: Matrix, kind: str = "behaviour") -> Scorer:
    def score(history: History) -> Scored:
        known, own = signed(history)
        rows = weights[history.items[known]]
        return Scored(rows.T @ own, lambda item: by_sources(kind, known, own, own * rows[:, [item]].toarray()[:, 0]))

    return score


def of_vectors(table: Column, fold_in: Callable[[Column, Column], Column] | None = None) -> Scorer:
    """`fold_in` gives each item of the history its part of the user's vector; by default, its own vector."""

    def score(history: History) -> Scored:
        known, own = signed(history)
        rows = table[history.items[known]]
        parts = fold_in(rows, own) if fold_in else rows * own[:, None]
        return Scored(table @ parts.sum(0), lambda item: by_sources("similar", known, own, parts @ table[item]))

    return score


def _learnt(
    catalogue: Catalogue, tastes: Interactions, parts: Callable[[Interactions], Callable[[History], Column]], size: int
) -> Column:
    """Non-negative weights for the parts of a score, by BPR on held-out likes, which are in no history."""
    held, rng = tuning.cut(tastes, 500, 10), np.random.default_rng(0)
    if len(np.unique(tastes.users[held])) < tuning.LEAST_USERS:
        return np.ones(size)
    scorer, leads = parts(tastes[~held]), []
    for history, _, future in tuning.histories(catalogue, tastes[~held], tastes[held & (tastes.weights > 0)]):
        scores, wanted = scorer(history), np.repeat(future.items, 5)
        leads.append(scores[wanted] - scores[rng.integers(len(scores), size=len(wanted))])
    lead = np.vstack(leads)
    scale = 1 / np.maximum(lead.std(0), 1e-9)

    def loss(weights: Column) -> tuple[float, Column]:
        margins = lead @ (weights * scale)
        return np.logaddexp(0, -margins).sum() + weights @ weights, 2 * weights - special.expit(-margins) @ lead * scale

    found = optimize.minimize(loss, np.zeros(size), jac=True, bounds=[(0, None)] * size).x * scale
    return np.asarray(found / found.max()) if found.any() else np.ones(size)


def vsm(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    """The mean, over the profile and the properties, of ±α·cosine (Di Noia and others, 2012)."""

    def pull(history: History) -> Column:
        signs = np.sign(history.views[:, ALL] - history.views[:, DISLIKED])
        return np.asarray(history.facts.T @ signs / max(np.count_nonzero(signs) * len(catalogue.properties), 1))

    def by_property(history: History) -> Column:
        shape = len(catalogue.values), PROPERTIES
        return np.asarray(
            (catalogue.rows @ matrix(np.arange(shape[0]), catalogue.slots, pull(history), shape)).toarray()
        )

    alphas = _learnt(catalogue, tastes, lambda _: by_property, PROPERTIES)

    def score(history: History) -> Scored:
        own, rows = pull(history) * alphas[catalogue.slots], catalogue.rows

        def terms(item: int) -> list[Term]:
            part = slice(rows.indptr[item], rows.indptr[item + 1])
            return fact_terms(catalogue, history, rows.indices[part], rows.data[part] * own[rows.indices[part]])

        return Scored(rows @ own, terms)

    return score


def path_sim(instances: Matrix, keep: int) -> Matrix:
    """2·C(i,j) / (C(i,i) + C(j,j)), where C counts the paths item - middle - item (Sun and others, 2011)."""
    counts, turned = np.diff(instances.indptr), Matrix(instances.T)

    def block(rows: slice) -> Matrix:
        found = Matrix(instances[rows] @ turned)
        found.data *= 2 / (np.repeat(counts[rows], np.diff(found.indptr)) + counts[found.indices])
        return found

    return neighbours.pruned((len(counts),) * 2, block, keep)


def metapath(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    """A path through each of the commonest properties, and one through users (Yu and others, 2014)."""
    size, held = len(catalogue.ids), binary(catalogue.rows)
    keep = blend.keep_for(8 * size)
    paths = [
        path_sim(held[:, np.flatnonzero(catalogue.groups == at)], keep)
        for at in range(min(12, len(catalogue.properties)))
    ]

    def with_users(known: Interactions) -> list[Matrix]:
        return [*paths, path_sim(binary(blend.likes_of(known, size).T), keep)]

    def parts(known: Interactions) -> Callable[[History], Column]:
        scorers = list(map(of_matrix, with_users(known)))
        return lambda history: np.column_stack([one(history).scores for one in scorers])

    weights = _learnt(catalogue, tastes, parts, len(paths) + 1)
    first, *rest = (Matrix(one * weight) for one, weight in zip(with_users(tastes), weights, strict=True))
    return of_matrix(Matrix(sum(rest, first)), "similar")


def pagerank(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    """Personalised PageRank over items, their values and their users, restarting at the likes half of the time."""
    edges = Matrix(sparse.hstack([catalogue.rows, blend.likes_of(tastes, len(catalogue.ids)).T], format="csr"))
    out, back = (Matrix(scaled(rows, 1 / np.maximum(rows.sum(1), 1e-9)).T) for rows in (edges, Matrix(edges.T)))

    def score(history: History) -> Scored:
        known, own = signed(history)
        start = ranks = np.bincount(history.items[known], own, len(catalogue.ids)) / max(abs(own).sum(), 1e-9)
        for _ in range(12):
            ranks = 0.5 * start + 0.25 * (back @ (out @ ranks))
        return Scored(ranks, lambda item: [Term("walk", float(ranks[item]))])

    return score


def item_knn(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    return of_matrix(neighbours.cosines(blend.likes_of(tastes, len(catalogue.ids)), blend.keep_for(len(catalogue.ids))))


def _best_of(
    catalogue: Catalogue, tastes: Interactions, make: Callable[[Matrix, float], Scorer], scales: tuple[float, ...]
) -> Scorer:
    """The scale of the penalty that puts most held-out likes in the top ten."""
    held, size = tuning.cut(tastes, 500, 10), len(catalogue.ids)
    cases = list(tuning.histories(catalogue, tastes[~held], tastes[held & (tastes.weights > 0)]))

    def hits(scale: float) -> int:
        scorer, found = make(blend.likes_of(tastes[~held], size), scale), 0
        for history, seen, future in cases:
            scores = scorer(history).scores
            scores[seen] = -np.inf
            found += int(np.isin(best(scores, 10), future.items).sum())
        return found

    return make(blend.likes_of(tastes, size), max(scales, key=hits) if len(cases) >= tuning.LEAST_USERS else 1)


def ease(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    def make(likes: Matrix, scale: float) -> Scorer:
        keep = 4 * blend.CELLS // len(catalogue.ids)
        return of_matrix(neighbours.ease(likes, scale * blend.penalty_for(likes), keep))

    return _best_of(catalogue, tastes, make, (1, 0.3, 2.5))


def mf(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    """Implicit matrix factorisation by alternating least squares (Hu, Koren and Volinsky, 2008)."""
    from kgneo.maths.factorising import CONFIDENCE, als

    def make(likes: Matrix, scale: float) -> Scorer:
        penalty = scale * blend.penalty_for(likes) / 10
        table = als(likes, RANK, penalty)
        gram = table.T @ table + penalty * np.eye(RANK)

        def fold_in(rows: Column, own: Column) -> Column:
            return np.linalg.solve(gram + CONFIDENCE * rows.T @ rows, (1 + CONFIDENCE) * rows.T * np.sign(own)).T

        return of_vectors(table, fold_in)

    return _best_of(catalogue, tastes, make, (1, 0.3, 2.5))


def embedding(catalogue: Catalogue, tastes: Interactions) -> Scorer:
    """An item is its TransE vector plus an offset that BPR learns (Zhang and others, 2016); a new one has no offset."""
    from kgneo.maths import embedding as graph_embedding
    from kgneo.maths.factorising import Factors
    from kgneo.maths.triples import Facts

    size, (items, values) = len(catalogue.ids), catalogue.rows.nonzero()
    triples = np.column_stack([items, catalogue.groups[values], size + values]).astype(np.int32)
    facts = Facts(triples, size + len(catalogue.values), max(len(catalogue.properties), 1))
    anchors = graph_embedding.train(facts, graph_embedding.Recipe("transe", RANK, 30, 2, 0.08, 2)).entities[:size]
    likes, anchors = blend.likes_of(tastes, size), anchors - anchors.mean(0)
    found = Factors.start(likes, RANK, anchors)
    for epoch in range(20):
        found.bpr(likes, 0.03, 0.03, 1, epoch, anchors)
    return of_vectors(found.items / np.maximum(np.linalg.norm(found.items, axis=1, keepdims=True), 1e-9) ** 0.5)


METHODS = {
    "vsm": vsm,
    "metapath": metapath,
    "pagerank": pagerank,
    "embedding": embedding,
    "itemknn": item_knn,
    "mf": mf,
    "ease": ease,
}
