"""The published ways to score held-out facts (Zhang and others, 2025), each beside corruptions of them."""

import numpy as np

from kgneo.audit.classifier import FOLDS, folds_of
from kgneo.audit.path_rules import rule_matches, rule_scores, rule_weights
from kgneo.extras import require
from kgneo.maths import embedding
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import RECIPES
from kgneo.maths.triples import Facts, Triples
from kgneo.parallel import Map

METHODS = (*RECIPES, "caged", "kgttm")
# The methods whose score is a log-odds, so that the fixed threshold 0 means something.
LOG_ODDS_METHODS = ("distmult", "complex", "simple", "rotate", "caged", "kgttm")
KGTTM_HELD_OUT_SHARE, KGTTM_MAX_EXAMPLES, KGTTM_HIDDEN = 0.25, 30_000, 32


def held_out(facts: Facts, held: Column, method: str, seed: int = 0) -> tuple[Column, Column]:
    """The scores of the `held` facts and of corruptions of them, after training on the rest. NaN: an unseen entity."""
    rng, rest = np.random.default_rng(seed), Facts(facts.triples[~held], facts.size, facts.relations)
    queries = np.vstack([facts.triples[held], facts.corrupt(facts.triples[held], "look-alike", rng)[0]])
    if method == "caged":
        require("torch", "neural", "--method caged")
        from kgneo.audit import caged

        scores = caged.scores(rest, queries, seed)
    elif method == "kgttm":
        scores = _kgttm(rest, queries, rng)
    else:
        scores = embedding.train(rest, RECIPES[method], seed, confident=method == "ckrl").scores(queries)
    scores = np.where(rest.degrees[queries[:, [0, 2]]].all(1), scores, np.nan).astype(float)
    return scores[: held.sum()], scores[held.sum() :]


def out_of_fold(facts: Facts, method: str, each: Map = map) -> tuple[Column, Column]:
    """Each fold's scores are shifted to a common mean, since each has a model of its own."""
    folds, scores, corrupted = folds_of(facts.triples), np.zeros(len(facts.triples)), []
    masks = [folds == fold for fold in range(FOLDS)]
    results = list(each(held_out, [facts] * FOLDS, masks, [method] * FOLDS, range(FOLDS)))
    means = np.array(
        [np.nanmean(fold_scores) if np.isfinite(fold_scores).any() else np.nan for fold_scores, _ in results]
    )
    for mask, (fold_scores, wrong), mean in zip(masks, results, means, strict=True):
        shift = np.nan_to_num(np.nanmean(means) - mean) if np.isfinite(mean) else 0
        scores[mask] = fold_scores + shift
        corrupted.append(wrong[~np.isnan(wrong)] + shift)
    return scores, np.concatenate(corrupted)


def _kgttm(facts: Facts, queries: Triples, rng: np.random.Generator) -> Column:
    """A small network over resource flow, translation distance and connecting paths (Jia and others, 2019)."""
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    held = rng.random(len(facts.triples)) < min(KGTTM_HELD_OUT_SHARE, KGTTM_MAX_EXAMPLES / len(facts.triples))
    rest, true = Facts(facts.triples[~held], facts.size, facts.relations), facts.triples[held]
    triples = np.vstack([true, facts.corrupt(true, "look-alike", rng)[0], queries])
    training = len(triples) - len(queries)
    is_fact = np.arange(len(triples)) < len(true)
    # Rules are weighed on half of the examples, and the network is fitted to the other half.
    weighs_rules = (np.arange(len(triples)) < training) & (rng.random(len(triples)) < 0.5)
    paths = rest.paths(triples)
    rows, rules = matches = rule_matches(triples, paths)
    weights = rule_weights(rules[weighs_rules[rows]], is_fact[rows[weighs_rules[rows]]], facts_per_error=1)
    features = np.column_stack(
        [
            np.log(1e-6 + np.bincount(paths.rows, paths.resource, len(triples))),
            np.log1p(rest.degrees[triples[:, [0, 2]]]),
            embedding.train(rest, RECIPES["transe"]).scores(triples),
            np.nan_to_num(np.column_stack(rule_scores(matches, weights[rules], len(triples)))),
        ]
    )
    features, fitted = StandardScaler().fit_transform(features), np.flatnonzero(~weighs_rules[:training])
    network = MLPClassifier((KGTTM_HIDDEN,), tol=1e-3, max_iter=500, random_state=0).fit(
        features[fitted], is_fact[fitted]
    )
    probabilities = np.clip(network.predict_proba(features[training:])[:, 1], 1e-9, 1 - 1e-9)
    return np.asarray(np.log(probabilities / (1 - probabilities)))
