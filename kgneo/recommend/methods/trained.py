"""The recommenders that `train` stores: item embeddings, and IRGAN's generator."""

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.history import History
from kgneo.recommend.methods.scoring import Scored, Scorer, factor_scorer, signed_weights
from kgneo.recommend.terms import Term
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement

VECTORS_PER_WRITE = 5_000


def model_name(method: str) -> str:
    return "irgan" if method.startswith("irgan") else "embed"


def load(store: Store, method: str) -> models.Model:
    name = model_name(method)
    return models.trained(store, name, method, "embed" if name == "embed" else "recommend")


def scorer(store: Store, catalogue: Catalogue, method: str) -> Scorer:
    """Items that are newer than the model have vectors of zero, and its lowest bias."""
    model = load(store, method)
    numbers = {item: row for row, item in enumerate(model.data["ids"])}
    rows = np.array([numbers.get(item, -1) for item in catalogue.ids])
    item_factors = np.where((rows >= 0)[:, None], model.arrays["items"][rows].astype(np.float32), 0)
    if model_name(method) == "embed":
        return factor_scorer(item_factors)
    biases = np.where(rows >= 0, model.arrays["biases"][rows], model.arrays["biases"].min())
    user_factors = dict(zip(model.data["users"], model.arrays["users"], strict=True))
    history_sizes = dict(zip(model.data["users"], model.arrays["sizes"], strict=True))
    return user_factor_scorer(user_factors, item_factors, biases, history_sizes)


def user_factor_scorer(
    user_factors: dict[str, Column], item_factors: Column, biases: Column, history_sizes: dict[str, int]
) -> Scorer:
    """user · item + the item's bias. `history_sizes` are how many items each user had at training.

    A user's later items, and all of a new user's, are folded in: their weighted sum is scaled to the length of the
    median user's factors, and mixed in by their share of the history.
    """
    usual_norm = float(np.median([np.linalg.norm(factors) for factors in user_factors.values()]))

    def score(history: History) -> Scored:
        user, size = history.user or "", len(history.items)
        trained_size = history_sizes.get(user, size) if user in user_factors else 0
        positions, weights = signed_weights(history)
        is_later = positions >= trained_size
        later = weights[is_later] @ item_factors[history.items[positions[is_later]]]
        later_share = max(size - trained_size, 0) / max(size, 1)
        factors = later_share * later * usual_norm / max(float(np.linalg.norm(later)), 1e-9)
        if user in user_factors:
            factors = factors + (1 - later_share) * user_factors[user]
        products = item_factors @ factors

        def terms(item: int) -> list[Term]:
            return [Term("factors", float(products[item])), Term("popularity", float(biases[item]))]

        return Scored(products + biases, terms)

    return score


def write_vectors(writer: Writer, model: models.Model) -> None:
    """An item with no clicks and no facts has no vector."""
    rows = np.flatnonzero(model.arrays["items"].any(1))
    for start in range(0, len(rows), VECTORS_PER_WRITE):
        batch = rows[start : start + VECTORS_PER_WRITE]
        ids = [model.data["ids"][row] for row in batch.tolist()]
        vectors = model.arrays["items"][batch].astype(float).tolist()
        writer.submit(statement("recommend/write_vectors", ids=ids, vectors=vectors))
    writer.wait()
