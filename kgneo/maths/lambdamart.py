"""LambdaMART (Burges, 2010), by LightGBM: trees that correct a starting score."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.errors import KgneoError
from kgneo.language.messages import message
from kgneo.maths import openmp
from kgneo.maths.arrays import Floats

PARAMETERS = {
    "objective": "lambdarank",
    "metric": "ndcg",
    "eval_at": [10],
    "learning_rate": 0.05,
    "num_leaves": 15,
    "min_data_in_leaf": 20,
    "feature_fraction": 0.8,
    "lambda_l2": 1.0,
    "deterministic": True,
    "num_threads": 1,
    "seed": 0,
    "verbosity": -1,
}
ROUNDS = 400
PATIENCE = 40


@dataclass
class Judged:
    """One query's documents: a row of features, a grade from 0 and a starting score for each."""

    features: Floats
    grades: NDArray[np.int64]
    start: Floats


def library() -> Any:
    """LightGBM, with the system's OpenMP or else with the one in scikit-learn's wheel."""
    with suppress(OSError):
        return import_module("lightgbm")
    try:
        openmp.load_bundled()
        return import_module("lightgbm")
    except OSError as error:
        raise KgneoError(message("install.no_openmp", cause=error)) from error


class Trees:
    """A fitted model. `text` is LightGBM's own text form."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._booster = library().Booster(model_str=text)
        self.count: int = self._booster.num_trees()
        self.width: int = self._booster.num_feature()

    def raw(self, features: NDArray[Any], parts: bool = False) -> Floats:
        """Scores before any link function; or each feature's part of them, with the constant last."""
        threads = 0 if len(features) > 10_000 else 1
        return np.asarray(self._booster.predict(features, raw_score=True, pred_contrib=parts, num_threads=threads))

    def scores(self, features: Floats) -> Floats:
        return self.raw(features)

    def contributions(self, features: Floats) -> Floats:
        """Each feature's part of each score, leaving out the constant, which changes no order."""
        return self.raw(features, parts=True)[:, :-1]


def fit(train: Sequence[Judged], validation: Sequence[Judged], rounds: int = ROUNDS) -> Trees:
    """The number of trees is chosen on the validation queries, if there are any."""
    lightgbm = library()

    def dataset(queries: Sequence[Judged]) -> Any:
        return lightgbm.Dataset(
            np.vstack([one.features for one in queries]),
            np.concatenate([one.grades for one in queries]),
            group=[len(one.grades) for one in queries],
            init_score=np.concatenate([one.start for one in queries]),
        )

    checks = (
        {"valid_sets": [dataset(validation)], "callbacks": [lightgbm.early_stopping(PATIENCE, verbose=False)]}
        if validation
        else {}
    )
    booster = lightgbm.train(PARAMETERS, dataset(train), rounds, **checks)
    return Trees(booster.model_to_string())
