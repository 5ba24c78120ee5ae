"""`train embed` and `evaluate embed`: item embeddings, measured by link prediction on the click graph."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.interactions import Interactions
from kgneo.ingest.labels import Given
from kgneo.language.messages import message
from kgneo.maths import item_vectors
from kgneo.maths.arrays import Column
from kgneo.maths.metrics import roc_auc
from kgneo.maths.top import best_in_groups
from kgneo.maths.vectors import Matrix, matrix
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.methods import trained
from kgneo.recommend.methods.scoring import factor_scorer
from kgneo.recommend.model import renumbering, training_data
from kgneo.recommend.validation import compare_with_default, split_of
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import create_index, writing

# Sessions give the click graph if they have MIN_EDGES, and so many for each item. Rules of thumb.
MIN_EDGES = 20
MIN_EDGES_PER_ITEM = 0.1
# An item keeps so many values of each property, first those that WELL_SHARED items have. Set by hand.
SIDE_VALUES = 12
WELL_SHARED = 5
# The shares of the items that are made cold, and of the edges that are hidden to choose the epoch, or to evaluate.
COLD_SHARE = 0.1
VALIDATION_SHARE = 0.1
TEST_SHARE = 1 / 3


def side_information(catalogue: Catalogue) -> Matrix:
    """(items, values) of each property, an item's rarest values among those that a few items share."""
    items, values = catalogue.rows.nonzero()
    counts = catalogue.item_counts[values]
    priority = np.where(counts >= WELL_SHARED, 1 / counts, -1 / counts)
    kept = best_in_groups(items.astype(np.int64) << 32 | catalogue.groups[values], priority, SIDE_VALUES)
    kept = kept[counts[kept] > 1]
    return matrix(items[kept], values[kept], 1, catalogue.rows.shape)


def _consecutive_likes(interactions: Interactions, n_items: int) -> Matrix:
    likes = interactions.likes()
    rows = np.flatnonzero(likes.users[1:] == likes.users[:-1])
    return matrix(likes.items[rows], likes.items[rows + 1], 1, (n_items, n_items))


def _has_edges(clicks: Matrix) -> Column:
    return np.diff(Matrix(clicks + clicks.T).indptr) > 0


def click_graph(store: Store) -> tuple[Catalogue, Matrix]:
    """(items, items) consecutive clicks in a session; for a log with no sessions, a user's consecutive likes."""
    require_log(store)
    (items, interactions), whole_log = training_data(store), behaviour(store)
    rows, n_items = renumbering(whole_log, items.catalogue.ids), len(items.domains)
    first, second, counts = whole_log.steps()
    kept = (rows[first] >= 0) & (rows[second] >= 0)
    clicks = matrix(rows[first[kept]], rows[second[kept]], counts[kept], (n_items, n_items))
    if clicks.nnz < max(MIN_EDGES_PER_ITEM * n_items, MIN_EDGES):
        clicks = _consecutive_likes(interactions, n_items)
    if clicks.nnz < MIN_EDGES:
        raise InputError(message("recommend.too_few_clicks", needed=MIN_EDGES, count=clicks.nnz))
    return items.catalogue, clicks


class LinkTest(NamedTuple):
    """Pairs of items, and whether each is a hidden edge."""

    first: Column
    second: Column
    is_edge: Column


class EdgeSplit:
    """A share of the undirected edges is hidden, and all the edges of the cold items. `clicks` holds the rest."""

    def __init__(self, clicks: Matrix, share: float, seed: int) -> None:
        rng, undirected = np.random.default_rng(seed), Matrix(clicks + clicks.T)
        first, second = undirected.nonzero()
        first, second = first[first < second], second[first < second]
        is_cold = rng.random(clicks.shape[0]) < COLD_SHARE
        touches_cold, is_hidden = is_cold[first] | is_cold[second], rng.random(len(first)) < share
        kept = ~touches_cold & ~is_hidden
        self.clicks = matrix(first[kept], second[kept], undirected[first[kept], second[kept]], clicks.shape)
        is_warm = _has_edges(self.clicks)
        hidden_edges = {
            "warm": is_hidden & is_warm[first] & is_warm[second],
            "cold": touches_cold & (is_warm[first] | is_warm[second]),
        }
        self.tests: dict[str, LinkTest] = {}
        for name, edges in hidden_edges.items():
            if not edges.any():
                continue
            # A non-edge keeps the cold end, or either end, and has any warm item at the other.
            heads, tails = first[edges], second[edges]
            keeps_tail = is_cold[tails] | (~is_cold[heads] & (rng.random(len(heads)) < 0.5))
            anchors = np.where(keeps_tail, tails, heads)
            others = rng.choice(np.flatnonzero(is_warm), len(anchors))
            absent = (undirected[anchors, others] == 0) & (anchors != others)
            if absent.any():
                is_edge = np.repeat([True, False], [len(heads), absent.sum()])
                self.tests[name] = LinkTest(
                    np.append(heads, anchors[absent]), np.append(tails, others[absent]), is_edge
                )

    def aucs(self, embeddings: Column) -> dict[str, float]:
        return {
            name: roc_auc((embeddings[test.first] * embeddings[test.second]).sum(1), test.is_edge)
            for name, test in self.tests.items()
        }


def fit(catalogue: Catalogue, clicks: Matrix, method: str) -> tuple[Column, dict[str, Any]]:
    """The embeddings from all edges, after the last of the epochs that did best on hidden ones; and its figures."""
    split, sides = EdgeSplit(clicks, VALIDATION_SHARE, seed=1), side_information(catalogue)
    aucs = [split.aucs(embeddings) for embeddings in item_vectors.epochs(split.clicks, sides, catalogue.groups, method)]
    best_epoch = max(reversed(range(len(aucs))), key=lambda epoch: aucs[epoch].get("warm", 0))
    embeddings = next(islice(item_vectors.epochs(clicks, sides, catalogue.groups, method), best_epoch, None))
    is_learnt = _has_edges(clicks)
    if method in ("ges", "eges"):
        is_learnt |= np.diff(sides.indptr) > 0
    figures = {f"validation_{name}_auc": round(auc, 3) for name, auc in aucs[best_epoch].items()}
    return np.where(is_learnt[:, None], embeddings, 0), {"epochs": best_epoch + 1} | figures


def from_interactions(catalogue: Catalogue, interactions: Interactions, method: str) -> Column:
    """The embeddings from users' consecutive likes, after the last epoch."""
    clicks = _consecutive_likes(interactions, len(catalogue.ids))
    *_, embeddings = item_vectors.epochs(clicks, side_information(catalogue), catalogue.groups, method)
    return embeddings


def _method(given: Given) -> str:
    method = given.choose("default", *item_vectors.METHODS)
    return item_vectors.METHODS[0] if method == "default" else method


def train_embed(store: Store, given: Given) -> Report:
    method, (catalogue, clicks) = _method(given), click_graph(store)
    embeddings, figures = fit(catalogue, clicks, method)
    split = split_of(store)
    scorer = factor_scorer(from_interactions(catalogue, split.train, method))
    comparison, statements = compare_with_default(store, split, split.ndcgs(split.scorer_lists(scorer)), method)
    model = models.Model({"method": method, "ids": catalogue.ids}, {"items": embeddings.astype(np.float16)})
    with writing(store) as writer:
        trained.write_vectors(writer, model)
        create_index(store, "kg_vectors")
        writer.write(models.save("embed", model), *statements)
    return Report({"method": method, "items": int(embeddings.any(1).sum())} | figures | comparison)


def evaluate_embed(store: Store, given: Given) -> Report:
    """A third of the edges are hidden from a fresh model, and told from as many non-edges by the cosine."""
    method, (catalogue, clicks) = _method(given), click_graph(store)
    split = EdgeSplit(clicks, TEST_SHARE, seed=0)
    embeddings, _ = fit(catalogue, split.clicks, method)
    return Report({"method": method} | {f"{name}_auc": round(auc, 3) for name, auc in split.aucs(embeddings).items()})
