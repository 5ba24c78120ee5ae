"""Fitted models, each one node: JSON beside plain arrays, never a pickle."""

import hashlib
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray
from safetensors import numpy as tensors

from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement


@dataclass
class Model:
    data: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)


def save(name: str, model: Model | None = None, fingerprint: str | None = None) -> Statement:
    """Switch a model in whole. One with a fingerprint of its inputs is derived: `build` can make it again."""
    model = model or Model()
    return statement(
        "store/save_model",
        name=name,
        data=zlib.compress(json.dumps(model.data, sort_keys=True).encode()),
        arrays=tensors.save({key: array.copy(order="C") for key, array in model.arrays.items()}),
        fingerprint=fingerprint,
    )


def load(store: Store, name: str) -> Model | None:
    for data, arrays in store.read(query("store/model"), name=name):
        return Model(json.loads(zlib.decompress(data)), tensors.load(bytes(arrays)))
    return None


def trained(store: Store, name: str, method: str, task: str) -> Model:
    """The model that `train TASK --method METHOD` stored."""
    model = store.cached(name, lambda: load(store, name))
    if model is None or model.data["method"] != method:
        raise InputError(message("pipeline.not_trained", method=method, task=task))
    return model


def load_together(store: Store, *names: str) -> list[Model | None]:
    """Models that were saved in one transaction. They are read again if a writer came between them."""
    while True:
        before = store.read(query("store/graph/header"))
        loaded = [load(store, name) for name in names]
        if store.read(query("store/graph/header")) == before or not all(loaded):
            return loaded


def fingerprints(store: Store) -> dict[str, str | None]:
    """Every stored model, with the fingerprint of the inputs that it was built from."""
    return {name: fingerprint for name, fingerprint in store.read(query("store/fingerprints"))}  # noqa: C416


def digest(*inputs: str) -> str:
    return hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:32]
