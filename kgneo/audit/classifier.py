"""The default audit's classifier: boosted trees that tell facts from each kind of generated error, fitted out of fold.

No script fits the constants here. benchmarks/audit.py measures them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgneo.audit.evidence import Batch, Evidence, embedding_scores
from kgneo.audit.path_rules import RuleMatches, rule_matches, rule_scores, rule_weights
from kgneo.audit.signals import EMBEDDING_SIGNALS, GRAPH_SIGNALS, RULE_SIGNALS, columns
from kgneo.maths import embedding, lambdamart
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import Embedding, Recipe
from kgneo.maths.hashing import mix
from kgneo.maths.lambdamart import Trees
from kgneo.maths.triples import Facts, Triples, nothing_hidden
from kgneo.parallel import Map

FOLDS = 4
# The trees are fitted twice, each time to the folds of the other parity.
HALVES = 2
RECIPE = Recipe("distmult", width=64, epochs=8, negatives=2, rate=0.2, decay=0.01, look_alike=0.7)


class ErrorKind(NamedTuple):
    """A kind of error to learn from."""

    name: str
    # How `Facts.corrupt` makes it.
    corruption: str
    # How many are generated, relative to the others.
    share: float
    max_trees: int
    # The share of them that is taken to be unlike any true fact.
    obvious_share: float
    # The prior odds that a claim which the graph lacks is wrong in this way. They add up to about even odds.
    claim_prior: float
    # Whether the wrong value stands in place of the right one, and not beside it.
    replaces: bool = False


ERROR_KINDS = (
    ErrorKind("added look-alike", "look-alike", share=0.45, max_trees=160, obvious_share=0.38, claim_prior=0.45),
    ErrorKind(
        "replacing look-alike",
        "look-alike",
        share=0.22,
        max_trees=80,
        obvious_share=0.38,
        claim_prior=0.35,
        replaces=True,
    ),
    ErrorKind("random entity", "uniform", share=0.09, max_trees=40, obvious_share=0.75, claim_prior=0.06),
    ErrorKind("swapped ends", "swapped", share=0.05, max_trees=30, obvious_share=0.75, claim_prior=0.04),
    ErrorKind("wrong relation", "wrong relation", share=0.05, max_trees=30, obvious_share=0.75, claim_prior=0.04),
    ErrorKind("wrong column", "neighbour", share=0.07, max_trees=30, obvious_share=0.25, claim_prior=0.03),
    ErrorKind("namesake", "namesake", share=0.1, max_trees=30, obvious_share=0.25, claim_prior=0.03),
)
# The label of a fact, where an error's is its index in ERROR_KINDS.
FACT = -1
# One error is generated for each fact, within these bounds.
MIN_ERRORS, MAX_ERRORS, MAX_ERRORS_PER_FACT = 60_000, 280_000, 8
MAX_TRAINING_FACTS = 400_000
# Each kind of error is told from a sample of the facts.
FACTS_PER_ERROR, MIN_SAMPLED_FACTS = 3, 1_000
SCORING_BATCH = 200_000
# A fact is left out of its own counts, and a generated error was never in them. With few different counts, trees
# would tell the two apart by that 1; so with fewer facts than this, the features get log-normal noise.
FEW_FACTS, NOISE = 10_000, 0.15
MIN_TREES, FACTS_PER_TREE = 20, 100
ROWS_PER_LEAF_ROW, LEAF_SIZE_BOUNDS = 200, (10, 100)
# A kind with few trees learns faster.
FEW_TREES, FAST_LEARNING_RATE, LEARNING_RATE = 50, 0.25, 0.12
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


class Examples(NamedTuple):
    """Triples with their folds, and with what can be computed of them before anything is fitted."""

    triples: Triples
    hidden: Column
    folds: Column
    graph_features: Column
    matches: RuleMatches

    @classmethod
    def of(cls, evidence: Evidence, triples: Triples, hidden: Column, folds: Column) -> "Examples":
        batch = Batch(evidence, triples, hidden)
        return cls(triples, hidden, folds, columns(GRAPH_SIGNALS, batch), rule_matches(triples, batch.paths))


@dataclass
class Classifier:
    """A triple is scored by its fold's embedding and rule weights, and its half's trees: none of them saw that fold.

    It has a score for each kind of error: the log of how much likelier its evidence is for a fact than for that error.
    """

    embeddings: list[Embedding]
    rule_weights: list[Column]
    trees: list[list[Trees]]

    def features(self, facts: Facts, examples: Examples) -> Column:
        """The values of all signals, in shape (triples, signals)."""
        triples, hidden, folds, graph_features, matches = examples
        embedded = np.zeros((len(triples), len(EMBEDDING_SIGNALS)), np.float32)
        weights = np.zeros(len(matches.rules), np.float32)
        for fold in np.unique(folds).tolist():
            in_fold = folds == fold
            weights[in_fold[matches.rows]] = self.rule_weights[fold][matches.rules[in_fold[matches.rows]]]
            scores = embedding_scores(facts, self.embeddings[fold], triples[in_fold], hidden[in_fold])
            embedded[in_fold] = columns(EMBEDDING_SIGNALS, scores)
        return np.hstack([graph_features, columns(RULE_SIGNALS, rule_scores(matches, weights, len(triples))), embedded])

    def predict(self, features: Column, folds: Column) -> Column:
        """Scores in shape (triples, kinds of error)."""
        scores = np.zeros((len(folds), len(ERROR_KINDS)))
        for half in np.unique(folds % HALVES).tolist():
            in_half = folds % HALVES == half
            rows = features[in_half]
            scores[in_half] = np.stack([trees.raw(rows, False) for trees in self.trees[half]], 1)
        return scores

    def scores(self, evidence: Evidence, triples: Triples) -> Column:
        """As `predict`, from the triples."""
        pages = [np.zeros((0, len(ERROR_KINDS)))]
        for start in range(0, len(triples), SCORING_BATCH):
            page = triples[start : start + SCORING_BATCH]
            examples = Examples.of(evidence, page, nothing_hidden(page), folds_of(page))
            pages.append(self.predict(self.features(evidence.facts, examples), examples.folds))
        return np.concatenate(pages)

    def contributions(self, evidence: Evidence, triple: Column) -> Column:
        """The SHAP values of one triple's scores, in shape (kinds of error, signals + 1). The constant is last."""
        triples = triple[None]
        examples = Examples.of(evidence, triples, nothing_hidden(triples), folds_of(triples))
        features = self.features(evidence.facts, examples)
        return np.array([trees.raw(features, True)[0] for trees in self.trees[examples.folds[0] % HALVES]])


class GeneratedErrors(NamedTuple):
    """Each error's triple, the end that it hides, its index in ERROR_KINDS, and the row of its source fact."""

    triples: Triples
    hidden: Column
    kinds: Column
    sources: Column


@dataclass
class Fitted:
    """A classifier, with its out-of-fold scores of the facts and of the errors that it learnt from."""

    classifier: Classifier
    fact_scores: Column
    errors: GeneratedErrors
    error_scores: Column


def _generate_errors(facts: Facts, namesakes: Column, rng: np.random.Generator) -> GeneratedErrors:
    count = np.clip(len(facts.triples), min(MIN_ERRORS, MAX_ERRORS_PER_FACT * len(facts.triples)), MAX_ERRORS)
    parts = []
    for index, kind in enumerate(ERROR_KINDS):
        sources = rng.integers(len(facts.triples), size=int(count * kind.share))
        triples, kept = facts.corrupt(facts.triples[sources], kind.corruption, rng, namesakes)
        hidden = nothing_hidden(triples)
        if kind.replaces:
            original_ends = facts.triples[sources[kept]][:, [0, 2]]
            hidden = np.where(original_ends != triples[:, [0, 2]], original_ends, -1).astype(np.int32)
        parts.append((triples, hidden, np.full(len(triples), index), sources[kept]))
    return GeneratedErrors(*map(np.concatenate, zip(*parts, strict=True)))


def _fit_embedding(facts: Facts, fold: int) -> Embedding:
    others = Facts(facts.triples[folds_of(facts.triples) != fold], facts.size, facts.relations)
    trained = embedding.train(others, RECIPE, fold)
    # They are stored at half precision, and must score the same when they are read back.
    tables = (table.astype(np.float16).astype(np.float32) for table in (trained.entities, trained.relations))
    return Embedding(trained.model, *tables)


def _fit_trees(features: Column, labels: Column) -> list[str]:
    """A LightGBM model for each kind of error, as text. Facts and errors weigh the same in all."""
    lightgbm, rng = lambdamart.library(), np.random.default_rng(0)
    facts = rng.permutation(np.flatnonzero(labels == FACT))
    if len(facts) < FEW_FACTS:
        relations, numeric = features[:, :1], features[:, 1:]
        features = np.hstack([relations, numeric * rng.lognormal(0, NOISE, numeric.shape)])
    models = []
    for index, kind in enumerate(ERROR_KINDS):
        errors = np.flatnonzero(labels == index)
        rows = np.append(facts[: max(FACTS_PER_ERROR * len(errors), MIN_SAMPLED_FACTS)], errors)
        is_fact = labels[rows] == FACT
        weights = np.where(is_fact, 1, is_fact.sum() / max(len(errors), 1))
        data = lightgbm.Dataset(features[rows], is_fact, weight=weights, categorical_feature=[0])
        parameters = PARAMETERS | {
            "min_data_in_leaf": int(np.clip(len(rows) // ROWS_PER_LEAF_ROW, *LEAF_SIZE_BOUNDS)),
            "learning_rate": LEARNING_RATE if kind.max_trees > FEW_TREES else FAST_LEARNING_RATE,
        }
        rounds = int(np.clip(is_fact.sum() // FACTS_PER_TREE, MIN_TREES, kind.max_trees))
        models.append(lightgbm.train(parameters, data, rounds).model_to_string())
    return models


def fit(evidence: Evidence, each: Map = map, seed: int = 0) -> Fitted:
    """`each` is a `map` that may run its calls elsewhere."""
    facts, rng = evidence.facts, np.random.default_rng(seed)
    embeddings = each(_fit_embedding, [facts] * FOLDS, range(FOLDS))
    errors = _generate_errors(facts, evidence.namesakes(), rng)
    order = rng.permutation(len(facts.triples))
    training, rest = np.sort(order[:MAX_TRAINING_FACTS]), np.sort(order[MAX_TRAINING_FACTS:])
    positives = facts.triples[training]
    labels = np.append(np.full(len(positives), FACT), errors.kinds)
    is_fact = labels == FACT
    # An error that replaces a fact is in that fact's fold, where the embedding has seen neither.
    replaces = (errors.hidden >= 0).any(1)
    error_folds = np.where(replaces, folds_of(facts.triples[errors.sources]), folds_of(errors.triples))
    folds = np.append(folds_of(positives), error_folds)
    examples = Examples.of(
        evidence, np.vstack([positives, errors.triples]), np.vstack([nothing_hidden(positives), errors.hidden]), folds
    )

    rows, rules = examples.matches
    facts_per_error = len(positives) / max(len(errors.triples), 1)
    outside_folds = (folds[rows] != fold for fold in range(FOLDS))
    weights = [rule_weights(rules[outside], is_fact[rows[outside]], facts_per_error) for outside in outside_folds]
    classifier = Classifier(list(embeddings), weights, trees=[])
    features = classifier.features(facts, examples)
    del examples  # Its features are large, and now copied.
    other_halves = [folds % HALVES != half for half in range(HALVES)]
    models = each(_fit_trees, [features[half] for half in other_halves], [labels[half] for half in other_halves])
    classifier.trees = [list(map(Trees, half)) for half in models]

    predicted = classifier.predict(features, folds)
    fact_scores = np.zeros((len(facts.triples), len(ERROR_KINDS)))
    fact_scores[training] = predicted[is_fact]
    fact_scores[rest] = classifier.scores(evidence, facts.triples[rest])
    return Fitted(classifier, fact_scores, errors, predicted[~is_fact])
