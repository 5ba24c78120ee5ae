"""Train item embeddings, and measure them on hidden edges of the click graph."""

from itertools import islice
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.interactions import Interactions
from kgneo.ingest.labels import Given
from kgneo.maths import item_vectors
from kgneo.maths.arrays import Column
from kgneo.maths.metrics import roc_auc
from kgneo.maths.top import best_in_groups
from kgneo.maths.vectors import Matrix, matrix
from kgneo.recommend import evaluation as recommend
from kgneo.recommend import learned, methods
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.model import places_of, training_data
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import create_index, writing

LEAST_EDGES = 20
SIDE_VALUES, SHARED = 12, 5
COLD_SHARE = 0.1


def sides(catalogue: Catalogue) -> Matrix:
    """Of each property, an item's rarest values among those that a few items share."""
    counts, (owners, values) = np.diff(catalogue.by_value.indptr), catalogue.rows.nonzero()
    merit = np.where(counts[values] >= SHARED, 1 / counts[values], -1 / counts[values])
    kept = best_in_groups(owners.astype(np.int64) << 32 | catalogue.groups[values], merit, SIDE_VALUES)
    kept = kept[counts[values[kept]] > 1]
    return matrix(owners[kept], values[kept], 1, catalogue.rows.shape)


def _in_order(tastes: Interactions, size: int) -> Matrix:
    liked = tastes[tastes.weights > 0]
    same = np.flatnonzero(liked.users[1:] == liked.users[:-1])
    return matrix(liked.items[same], liked.items[same + 1], 1, (size, size))


def click_graph(store: Store) -> tuple[Catalogue, Matrix]:
    """Consecutive clicks in a session; for a log with no sessions, a user's consecutive likes."""
    require_log(store)
    (items, tastes), known = training_data(store), behaviour(store)
    places, (first, second, counts), size = places_of(known, items.catalogue.ids), known.steps(), len(items.domains)
    kept = (places[first] >= 0) & (places[second] >= 0)
    clicks = matrix(places[first[kept]], places[second[kept]], counts[kept], (size, size))
    clicks = clicks if clicks.nnz >= max(size / 10, LEAST_EDGES) else _in_order(tastes, size)
    if clicks.nnz < LEAST_EDGES:
        raise InputError(f"This needs {LEAST_EDGES} pairs of consecutive clicks, and the log has {clicks.nnz}.")
    return items.catalogue, clicks


class Hidden:
    """A share of the undirected edges is hidden, and all the edges of a tenth of the items."""

    def __init__(self, clicks: Matrix, share: float, seed: int) -> None:
        rng, both = np.random.default_rng(seed), Matrix(clicks + clicks.T)
        first, second = both.nonzero()
        first, second = first[first < second], second[first < second]
        cold = rng.random(clicks.shape[0]) < COLD_SHARE
        chilled, hidden = cold[first] | cold[second], rng.random(len(first)) < share
        kept = ~chilled & ~hidden
        self.clicks = matrix(first[kept], second[kept], both[first[kept], second[kept]], clicks.shape)
        warm = np.diff(Matrix(self.clicks + self.clicks.T).indptr) > 0
        self.tests = {}
        for name, rows in (
            ("warm", hidden & warm[first] & warm[second]),
            ("cold", chilled & (warm[first] | warm[second])),
        ):
            # A non-edge keeps the cold end, or either end, and has any warm item at the other.
            ends = np.where(
                cold[second[rows]] | (~cold[first[rows]] & (rng.random(rows.sum()) < 0.5)), second[rows], first[rows]
            )
            if rows.any() and warm.any():
                others = rng.choice(np.flatnonzero(warm), len(ends))
                absent = (both[ends, others] == 0) & (ends != others)
                if absent.any():
                    self.tests[name] = (
                        np.append(first[rows], ends[absent]),
                        np.append(second[rows], others[absent]),
                        rows.sum(),
                    )

    def scores(self, table: Column) -> dict[str, float]:
        return {
            name: roc_auc((table[first] * table[second]).sum(1), np.arange(len(first)) < count)
            for name, (first, second, count) in self.tests.items()
        }


def fitted(catalogue: Catalogue, clicks: Matrix, method: str) -> tuple[Column, dict[str, Any]]:
    """The vectors from all edges, after the number of epochs that did best on hidden ones."""
    hidden, side = Hidden(clicks, 0.1, 1), sides(catalogue)
    found = [hidden.scores(table) for table in item_vectors.epochs(hidden.clicks, side, catalogue.groups, method)]
    chosen = max(range(len(found))[::-1], key=lambda at: found[at].get("warm", 0))
    table = next(islice(item_vectors.epochs(clicks, side, catalogue.groups, method), chosen, None))
    known = (np.diff(Matrix(clicks + clicks.T).indptr) > 0) | ((np.diff(side.indptr) > 0) & method.endswith("ges"))
    figures = {f"validation_{name}_auc": round(value, 3) for name, value in found[chosen].items()}
    return table * known[:, None], {"epochs": chosen + 1} | figures


def from_tastes(catalogue: Catalogue, tastes: Interactions, method: str) -> Column:
    *_, table = item_vectors.epochs(_in_order(tastes, len(catalogue.ids)), sides(catalogue), catalogue.groups, method)
    return table


def _method(given: Given) -> str:
    return given.choose("default", *item_vectors.METHODS).replace("default", item_vectors.METHODS[0])


def train_embed(store: Store, given: Given) -> Report:
    method, (catalogue, clicks) = _method(given), click_graph(store)
    table, figures = fitted(catalogue, clicks, method)
    split = recommend.split_of(store)
    scorer = methods.of_vectors(from_tastes(catalogue, split.past, method))
    compared, statements = recommend.preference(
        store, split, split.gains(split.lists(lambda one: scorer(one).scores)), method
    )
    model = models.Model({"method": method, "ids": catalogue.ids}, {"items": table.astype(np.float16)})
    with writing(store) as writer:
        learned.write_vectors(writer, model)
        create_index(store, "kg_vectors")
        writer.write(models.save("embed", model), *statements)
    return Report({"method": method, "items": int(table.any(1).sum())} | figures | compared)


def evaluate_embed(store: Store, given: Given) -> Report:
    """A third of the edges are hidden from a fresh model, and told from as many non-edges by the cosine."""
    method, (catalogue, clicks) = _method(given), click_graph(store)
    hidden = Hidden(clicks, 1 / 3, 0)
    found = hidden.scores(fitted(catalogue, hidden.clicks, method)[0])
    return Report({"method": method} | {f"{name}_auc": round(value, 3) for name, value in found.items()})
