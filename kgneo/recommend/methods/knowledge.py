"""The published methods that read the items' facts, and so also work without a log."""

from collections.abc import Callable

import numpy as np
from scipy import optimize, sparse, special

from kgneo.events.interactions import Interactions
from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix, binary, matrix, scaled
from kgneo.recommend import splitting
from kgneo.recommend.catalogue import PROPERTY_SLOTS, Catalogue
from kgneo.recommend.history import DISLIKES, LIKES, History
from kgneo.recommend.matrices import like_matrix, neighbour_count
from kgneo.recommend.methods.scoring import (
    FACTORS,
    VALIDATION_LIKES,
    VALIDATION_USERS,
    Scored,
    Scorer,
    factor_scorer,
    matrix_scorer,
    signed_weights,
)
from kgneo.recommend.terms import Term, fact_terms

# These were set by hand, and measured on MovieLens.
BPR_NEGATIVES = 5
MAX_METAPATHS = 12
# Each path keeps this many times fewer neighbours than a matrix of the default, since their sum is one matrix.
METAPATH_THINNING = 8
RESTART = 0.5
WALK_ITERATIONS = 12
TRANSE_EPOCHS, TRANSE_NEGATIVES, TRANSE_RATE, TRANSE_MARGIN = 30, 2, 0.08, 2
OFFSET_EPOCHS, OFFSET_LEARNING_RATE, OFFSET_L2 = 20, 0.03, 0.03

# From a history, the parts (items, parts) of each item's score.
Parts = Callable[[History], Column]


def vsm(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """The mean, over the profile and the properties, of ±α·cosine (Di Noia and others, 2012)."""
    rows, n_values = catalogue.rows, len(catalogue.values)

    def profile(history: History) -> Column:
        signs = np.sign(history.views[:, LIKES] - history.views[:, DISLIKES])
        return np.asarray(history.facts.T @ signs / max(np.count_nonzero(signs) * len(catalogue.properties), 1))

    def cosines_by_property(history: History) -> Column:
        by_slot = matrix(np.arange(n_values), catalogue.slots, profile(history), (n_values, PROPERTY_SLOTS))
        return np.asarray((rows @ by_slot).toarray())

    alphas = _bpr_weights(catalogue, interactions, lambda _: cosines_by_property, PROPERTY_SLOTS)

    def score(history: History) -> Scored:
        affinities = profile(history) * alphas[catalogue.slots]

        def terms(item: int) -> list[Term]:
            entries = slice(rows.indptr[item], rows.indptr[item + 1])
            values = rows.indices[entries]
            return fact_terms(catalogue, history, values, rows.data[entries] * affinities[values])

        return Scored(rows @ affinities, terms)

    return score


def path_sim(adjacency: Matrix, keep: int) -> Matrix:
    """2·C(i,j) / (C(i,i) + C(j,j)), where C counts the paths item - middle - item (Sun and others, 2011)."""
    degrees, transposed = np.diff(adjacency.indptr), Matrix(adjacency.T)

    def block(rows: slice) -> Matrix:
        paths = Matrix(adjacency[rows] @ transposed)
        paths.data *= 2 / (np.repeat(degrees[rows], np.diff(paths.indptr)) + degrees[paths.indices])
        return paths

    return neighbours.pruned((len(degrees), len(degrees)), block, keep)


def metapath(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """A path through each of the commonest properties, and one through users (Yu and others, 2014)."""
    n_items, presence = len(catalogue.ids), binary(catalogue.rows)
    keep = neighbour_count(METAPATH_THINNING * n_items)
    through_properties = [
        path_sim(presence[:, np.flatnonzero(catalogue.groups == group)], keep)
        for group in range(min(MAX_METAPATHS, len(catalogue.properties)))
    ]

    def paths(train: Interactions) -> list[Matrix]:
        return [*through_properties, path_sim(binary(like_matrix(train, n_items).T), keep)]

    def fit_parts(train: Interactions) -> Parts:
        scorers = [matrix_scorer(path) for path in paths(train)]
        return lambda history: np.column_stack([scorer(history).scores for scorer in scorers])

    weights = _bpr_weights(catalogue, interactions, fit_parts, len(through_properties) + 1)
    first, *rest = (Matrix(path * weight) for path, weight in zip(paths(interactions), weights, strict=True))
    return matrix_scorer(Matrix(sum(rest, first)), "similar")


def pagerank(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """Personalised PageRank over items, their values and their users, restarting at the history."""
    n_items = len(catalogue.ids)
    edges = Matrix(sparse.hstack([catalogue.rows, like_matrix(interactions, n_items).T], format="csr"))
    from_items, to_items = _transitions(edges), _transitions(Matrix(edges.T))

    def score(history: History) -> Scored:
        positions, weights = signed_weights(history)
        restart = np.bincount(history.items[positions], weights, n_items) / max(abs(weights).sum(), 1e-9)
        ranks = restart
        for _ in range(WALK_ITERATIONS):
            # The graph is bipartite, so it takes two steps to come back to the items.
            ranks = RESTART * restart + (1 - RESTART) ** 2 * (to_items @ (from_items @ ranks))
        return Scored(ranks, lambda item: [Term("walk", float(ranks[item]))])

    return score


def _transitions(adjacency: Matrix) -> Matrix:
    """(columns, rows) the column-stochastic matrix of a step from the rows."""
    return Matrix(scaled(adjacency, 1 / np.maximum(adjacency.sum(1), 1e-9)).T)


def embedding(catalogue: Catalogue, interactions: Interactions) -> Scorer:
    """An item is its TransE vector plus an offset that BPR learns (Zhang and others, 2016); a new one has no offset."""
    from kgneo.maths import embedding as graph_embedding
    from kgneo.maths.factorising import Factors
    from kgneo.maths.triples import Facts

    n_items, (items, values) = len(catalogue.ids), catalogue.rows.nonzero()
    triples = np.column_stack([items, catalogue.groups[values], n_items + values]).astype(np.int32)
    facts = Facts(triples, n_items + len(catalogue.values), max(len(catalogue.properties), 1))
    recipe = graph_embedding.Recipe("transe", FACTORS, TRANSE_EPOCHS, TRANSE_NEGATIVES, TRANSE_RATE, TRANSE_MARGIN)
    anchors = graph_embedding.train(facts, recipe).entities[:n_items]
    anchors = anchors - anchors.mean(0)
    likes = like_matrix(interactions, n_items)
    factors = Factors.start(likes, FACTORS, anchors)
    for epoch in range(OFFSET_EPOCHS):
        factors.bpr(likes, OFFSET_LEARNING_RATE, OFFSET_L2, tries=1, seed=epoch, anchors=anchors)
    # Halfway between the dot product, which favours popular items, and the cosine.
    norms = np.maximum(np.linalg.norm(factors.items, axis=1, keepdims=True), 1e-9)
    return factor_scorer(factors.items / np.sqrt(norms))


def _bpr_weights(
    catalogue: Catalogue, interactions: Interactions, fit_parts: Callable[[Interactions], Parts], n_parts: int
) -> Column:
    """Non-negative weights for the parts of a score, by BPR on held-out likes. The largest is 1."""
    train, test = splitting.hold_out(interactions, VALIDATION_USERS, VALIDATION_LIKES)
    if not splitting.enough_to_tune(test):
        return np.ones(n_parts)
    parts_of, rng, pairs = fit_parts(train), np.random.default_rng(0), []
    for case in splitting.cases(catalogue, train, test):
        parts, positives = parts_of(case.history), np.repeat(case.test.items, BPR_NEGATIVES)
        pairs.append(parts[positives] - parts[rng.integers(len(parts), size=len(positives))])
    differences = np.vstack(pairs)
    scale = 1 / np.maximum(differences.std(0), 1e-9)

    def loss_and_gradient(weights: Column) -> tuple[float, Column]:
        margins = differences @ (weights * scale)
        loss = np.logaddexp(0, -margins).sum() + weights @ weights
        return loss, 2 * weights - special.expit(-margins) @ differences * scale

    weights = optimize.minimize(loss_and_gradient, np.zeros(n_parts), jac=True, bounds=[(0, None)] * n_parts).x * scale
    return np.asarray(weights / weights.max()) if weights.any() else np.ones(n_parts)
