"""The recommenders that `train` stores: item embeddings, and IRGAN's generator."""

import numpy as np

from kgneo.maths.arrays import Column
from kgneo.recommend.blend import History
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.methods import Scored, Scorer, of_vectors, signed
from kgneo.recommend.terms import Term
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement


def model_name(method: str) -> str:
    return "irgan" if method.startswith("irgan") else "embed"


def trained(store: Store, method: str) -> models.Model:
    name = model_name(method)
    return models.trained(store, name, method, "embed" if name == "embed" else "recommend")


def scorer(store: Store, catalogue: Catalogue, method: str) -> Scorer:
    """Items that are newer than the model have vectors of zero."""
    model = trained(store, method)
    numbers = {one: at for at, one in enumerate(model.data["ids"])}
    rows = np.array([numbers.get(one, -1) for one in catalogue.ids])
    table = model.arrays["items"][rows].astype(np.float32) * (rows >= 0)[:, None]
    if model_name(method) == "embed":
        return of_vectors(table)
    biases = np.where(rows >= 0, model.arrays["biases"][rows], model.arrays["biases"].min())
    users, sizes = (dict(zip(model.data["users"], model.arrays[one], strict=True)) for one in ("users", "sizes"))
    return of_factors(users, table, biases, sizes)


def of_factors(users: dict[str, Column], items: Column, biases: Column, sizes: dict[str, int]) -> Scorer:
    """`sizes` are how many items each user had when the model learnt their vector.

    Those that came since point the way too, and all of a new user's do, as far as the usual user's vector reaches.
    """
    length = float(np.median([np.linalg.norm(one) for one in users.values()]))

    def score(history: History) -> Scored:
        learnt, (known, own) = users.get(history.user or ""), signed(history)
        size = 0 if learnt is None else sizes.get(history.user or "", len(history.items))
        vector = own[known >= size] @ items[history.items[known[known >= size]]]
        share = max(len(history.items) - size, 0) / max(len(history.items), 1)
        vector = share * vector * length / max(float(np.linalg.norm(vector)), 1e-9)
        vector = vector if learnt is None else vector + (1 - share) * learnt
        taste = items @ vector
        return Scored(
            taste + biases, lambda item: [Term("factors", float(taste[item])), Term("popularity", float(biases[item]))]
        )

    return score


def write_vectors(writer: Writer, model: models.Model) -> None:
    """An item with no clicks and no facts has no vector."""
    rows = np.flatnonzero(model.arrays["items"].any(1))
    for start in range(0, len(rows), 5_000):
        part = rows[start : start + 5_000]
        ids = [model.data["ids"][at] for at in part.tolist()]
        writer.submit(
            statement("recommend/write_vectors", ids=ids, vectors=model.arrays["items"][part].astype(float).tolist())
        )
    writer.wait()
