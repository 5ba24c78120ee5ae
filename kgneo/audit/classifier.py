"""The default audit: boosted trees that tell facts from each kind of generated error, fitted out of fold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgneo.audit.evidence import Evidence, rule_keys, rule_weights, ruled
from kgneo.maths import embedding, lambdamart
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import Embedding, Recipe
from kgneo.maths.hashing import mix
from kgneo.maths.lambdamart import Trees
from kgneo.maths.triples import Facts, Triples, nothing_hidden
from kgneo.parallel import Map

FOLDS = 4
RECIPE = Recipe("distmult", 64, 8, 2, 0.2, decay=0.01, look_alike=0.7)


class Error(NamedTuple):
    """A kind of error to learn from: how it is made, its share of the errors, and the most trees that it gets.

    `plain` is the share of its examples that are taken to be unlike any true fact.
    """

    name: str
    corruption: str
    share: float
    rounds: int
    plain: float


# A value that is "added" stands beside the right one; one that "replaces" stands in its place.
ERRORS = (
    Error("added look-alike", "look-alike", 0.45, 160, 0.38),
    Error("replacing look-alike", "look-alike", 0.22, 80, 0.38),
    Error("random entity", "uniform", 0.09, 40, 0.75),
    Error("swapped ends", "swapped", 0.05, 30, 0.75),
    Error("wrong relation", "wrong relation", 0.05, 30, 0.75),
    Error("wrong column", "neighbour", 0.07, 30, 0.25),
    Error("namesake", "namesake", 0.1, 30, 0.25),
)
LEAST_ERRORS, MOST_ERRORS = 60_000, 280_000
MOST_FACTS = 400_000
PAGE = 200_000
# A fact is left out of its own counts, and a generated error was never in them. With few different counts, trees
# would tell the two apart by that 1; so with fewer facts than this to learn from, they learn from blurred evidence.
FEW_FACTS, BLUR = 10_000, 0.15
PARAMETERS = {
    "objective": "binary",
    "num_leaves": 63,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "lambda_l2": 10,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 0,
    "verbosity": -1,
}


def folds_of(triples: Triples) -> Column:
    return (mix(list(triples.T)) >> np.uint64(33)).astype(np.int64) % FOLDS


@dataclass
class Classifier:
    """A triple is scored by its fold's embedding and rules, and its half's trees: none of them saw that fold.

    It has a score for each of ERRORS: the log of how much likelier its evidence is for a fact than for such an error.
    """

    embeddings: list[Embedding]
    rules: list[Column]
    trees: list[list[Trees]]

    def features(self, evidence: Evidence, triples: Triples, folds: Column) -> Column:
        hidden = nothing_hidden(triples)
        own, paths = evidence.own(triples, hidden)
        return self.completed(evidence, triples, hidden, folds, own, rule_keys(triples, paths))

    def completed(
        self,
        evidence: Evidence,
        triples: Triples,
        hidden: Column,
        folds: Column,
        own: Column,
        keys: tuple[Column, Column],
    ) -> Column:
        (rows, rules), embedded = keys, np.zeros((len(triples), 6), np.float32)
        weights = np.zeros(len(rules), np.float32)
        for fold in np.unique(folds).tolist():
            weights[folds[rows] == fold] = self.rules[fold][rules[folds[rows] == fold]]
            embedded[folds == fold] = evidence.embedded(
                self.embeddings[fold], triples[folds == fold], hidden[folds == fold]
            )
        return np.hstack([own, ruled(rows, rules, weights, len(triples)), embedded])

    def predict(self, features: Column, folds: Column, parts: bool = False) -> Column:
        """Scores; or, with `parts`, what each feature adds to each score, with the constant last."""
        found = np.zeros((len(folds), len(ERRORS), *[features.shape[1] + 1] * parts))
        for half in np.unique(folds % 2).tolist():
            rows = features[folds % 2 == half]
            found[folds % 2 == half] = np.stack([trees.raw(rows, parts) for trees in self.trees[half]], 1)
        return found

    def scores(self, evidence: Evidence, triples: Triples, folds: Column | None = None) -> Column:
        folds = folds_of(triples) if folds is None else folds
        pages = (slice(start, start + PAGE) for start in range(0, len(triples), PAGE))
        found = [self.predict(self.features(evidence, triples[page], folds[page]), folds[page]) for page in pages]
        return np.concatenate([np.zeros((0, len(ERRORS))), *found])


@dataclass
class Fitted:
    """`scores` are the facts'. Each generated error has a score, a place in ERRORS, and the row of its source."""

    classifier: Classifier
    scores: Column
    error_scores: Column
    error_kinds: Column
    error_sources: Column


def _errors(facts: Facts, names: Column, rng: np.random.Generator) -> tuple[Triples, Column, Column, Column]:
    """The errors, what each hides, its kind, and its source."""
    count, parts = np.clip(len(facts.triples), min(LEAST_ERRORS, 8 * len(facts.triples)), MOST_ERRORS), []
    for at, (name, kind, share, *_) in enumerate(ERRORS):
        sources = rng.integers(len(facts.triples), size=int(count * share))
        made, rows = facts.corrupt(facts.triples[sources], kind, rng, names)
        original = facts.triples[sources[rows]][:, [0, 2]]
        hidden = np.where(name.startswith("replacing") & (original != made[:, [0, 2]]), original, -1)
        parts.append((made, hidden, np.full(len(made), at), sources[rows]))
    made, hidden, kinds, sources = map(np.concatenate, zip(*parts, strict=True))
    return made, hidden.astype(np.int32), kinds, sources


def _embedding(facts: Facts, fold: int) -> Embedding:
    kept = Facts(facts.triples[folds_of(facts.triples) != fold], facts.size, facts.relations)
    found = embedding.train(kept, RECIPE, fold)
    # They are stored at half precision, and must score the same when they are read back.
    return Embedding(
        found.model, *(one.astype(np.float16).astype(np.float32) for one in (found.entities, found.relations))
    )


def _trees(features: Column, kinds: Column) -> list[str]:
    """`kinds` are places in ERRORS, and -1 for facts."""
    lightgbm, rng, found = lambdamart.library(), np.random.default_rng(0), []
    facts = rng.permutation(np.flatnonzero(kinds < 0))
    if len(facts) < FEW_FACTS:
        features = np.hstack([features[:, :1], features[:, 1:] * rng.lognormal(0, BLUR, features[:, 1:].shape)])
    for kind, error in enumerate(ERRORS):
        errors = np.flatnonzero(kinds == kind)
        rows = np.append(facts[: max(3 * len(errors), 1_000)], errors)
        real = kinds[rows] < 0
        weights = np.where(real, 1, real.sum() / max(len(errors), 1))
        data = lightgbm.Dataset(features[rows], real, weight=weights, categorical_feature=[0])
        parameters = PARAMETERS | {"min_data_in_leaf": int(np.clip(len(rows) // 200, 10, 100))}
        parameters |= {"learning_rate": 0.12 if error.rounds > 50 else 0.25}
        found.append(
            lightgbm.train(parameters, data, int(np.clip(real.sum() // 100, 20, error.rounds))).model_to_string()
        )
    return found


def fit(evidence: Evidence, each: Map = map, seed: int = 0) -> Fitted:
    """`each` is a `map` that may run its calls elsewhere."""
    facts, rng = evidence.facts, np.random.default_rng(seed)
    embeddings = each(_embedding, [facts] * FOLDS, range(FOLDS))
    errors, hidden, kinds, sources = _errors(facts, evidence.namesakes(), rng)
    order = rng.permutation(len(facts.triples))
    learnt, rest = np.sort(order[:MOST_FACTS]), np.sort(order[MOST_FACTS:])
    triples = np.vstack([facts.triples[learnt], errors])
    hidden = np.vstack([nothing_hidden(triples[: len(learnt)]), hidden])
    real, folds = np.arange(len(triples)) < len(learnt), folds_of(triples)
    # An error that replaces a fact is in that fact's fold, where the embedding has seen neither.
    replacing = np.flatnonzero(hidden[len(learnt) :].max(1, initial=-1) >= 0)
    folds[len(learnt) + replacing] = folds_of(facts.triples[sources[replacing]])
    own, paths = evidence.own(triples, hidden)
    rows, rules = keys = rule_keys(triples, paths)
    del paths
    odds = len(learnt) / max(len(errors), 1)
    weights = [rule_weights(rules[folds[rows] != fold], real[rows[folds[rows] != fold]], odds) for fold in range(FOLDS)]
    found = Classifier(list(embeddings), weights, [])
    features = found.completed(evidence, triples, hidden, folds, own, keys)
    del own
    others = [folds % 2 != half for half in range(2)]
    labels = np.append(np.full(len(learnt), -1), kinds)
    texts = each(_trees, [features[one] for one in others], [labels[one] for one in others])
    found.trees = [list(map(Trees, half)) for half in texts]
    predicted, scores = found.predict(features, folds), np.zeros((len(facts.triples), len(ERRORS)))
    scores[learnt], scores[rest] = predicted[real], found.scores(evidence, facts.triples[rest])
    return Fitted(found, scores, predicted[~real], kinds, sources)
