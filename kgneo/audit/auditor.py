"""The fitted default audit: the odds that any triple is wrong. `explanations` says why, and what would be likelier."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.audit import classifier, estimate, path_rules, signals
from kgneo.audit.classifier import ERROR_KINDS, Classifier
from kgneo.audit.graph import AuditGraph
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import Embedding
from kgneo.maths.lambdamart import Trees
from kgneo.maths.triples import Triples, inverted
from kgneo.parallel import Map
from kgneo.store.models import Model

# What a misplaced quantity adds to the odds of being wrong: more than any learnt evidence reaches.
MISPLACED_ODDS = 1_000.0
# A stored model that was fitted to other signals or errors is of no use, and is fitted again.
LAYOUT = [*signals.REASONS, *(kind.name for kind in ERROR_KINDS)]
CLAIM_PRIORS = np.array([kind.claim_prior for kind in ERROR_KINDS])
# The constant of `absence_log_odds`. No script fits it; benchmarks/audit.py measures `check`.
ABSENCE_BIAS = 0.5


@dataclass
class Auditor:
    """For each kind of error, `priors` are its odds before any evidence, and `shares` its share of the facts."""

    graph: AuditGraph
    classifier: Classifier
    priors: Column
    shares: Column

    def odds(self, triples: Triples) -> Column:
        """The ratio of errors to right ones among facts, or among claims that the graph lacks, with such evidence."""
        scores, misplaced = self.classifier.scores(self.graph.evidence, triples), self.graph.misplaced(triples)
        as_claims = _odds(scores, CLAIM_PRIORS, misplaced) * np.exp(self.absence_log_odds(triples))
        return np.where(self.graph.facts.holds(triples), _odds(scores, self.priors, misplaced), as_claims)

    def absence_log_odds(self, triples: Triples) -> Column:
        """What a claim's absence says against it: the fewer values its ends have, the less likely one is missing."""
        facts = self.graph.facts
        tails, heads = facts.tail_counts(triples), facts.reversed.tail_counts(inverted(triples))
        return np.asarray(ABSENCE_BIAS + np.log(1 / (1 + tails) + 1 / (1 + heads)))

    def to_model(self) -> Model:
        arrays: dict[str, Any] = {"priors": self.priors, "shares": self.shares}
        for fold in range(classifier.FOLDS):
            embedding, weights = self.classifier.embeddings[fold], self.classifier.rule_weights[fold]
            buckets = np.flatnonzero(weights).astype(np.int32)
            arrays[f"entities {fold}"] = embedding.entities.astype(np.float16)
            arrays[f"relations {fold}"] = embedding.relations
            arrays[f"rules {fold}"] = buckets
            arrays[f"weights {fold}"] = weights[buckets]
        trees = [[model.text for model in half] for half in self.classifier.trees]
        return Model(
            {"ids": self.graph.ids, "relations": self.graph.relations, "trees": trees, "design": LAYOUT}, arrays
        )

    @classmethod
    def from_model(cls, model: Model, graph: AuditGraph) -> "Auditor":
        """A stored auditor over the facts as they are now. What is new since has vectors of zero."""
        stored_rows = {entity_id: row for row, entity_id in enumerate(model.data["ids"])}
        rows = np.array([stored_rows.get(entity_id, -1) for entity_id in graph.ids], np.int64)
        embeddings, rule_weights = [], []
        for fold in range(classifier.FOLDS):
            entities = model.arrays[f"entities {fold}"][rows].astype(np.float32)
            entities[rows < 0] = 0
            relations = model.arrays[f"relations {fold}"]
            relations = np.pad(relations, ((0, graph.facts.relations - len(relations)), (0, 0)))
            embeddings.append(Embedding(classifier.RECIPE.model, entities, relations))
            weights = np.zeros(path_rules.BUCKETS, np.float32)
            weights[model.arrays[f"rules {fold}"]] = model.arrays[f"weights {fold}"]
            rule_weights.append(weights)
        trees = [list(map(Trees, half)) for half in model.data["trees"]]
        return cls(graph, Classifier(embeddings, rule_weights, trees), model.arrays["priors"], model.arrays["shares"])


def _odds(scores: Column, priors: Column, misplaced: Column) -> Column:
    return np.asarray(np.exp(-scores) @ priors + np.where(misplaced, MISPLACED_ODDS, 0))


def fit(graph: AuditGraph, each: Map = map) -> tuple[Auditor, Column]:
    """The auditor, and the odds that each fact is wrong: NaN for one that cannot be judged."""
    fitted, triples = classifier.fit(graph.evidence, each), graph.facts.triples
    judgeable = graph.can_judge(triples)
    scores = fitted.fact_scores[judgeable]
    kept = judgeable[fitted.errors.sources]
    sources = (np.cumsum(judgeable) - 1)[fitted.errors.sources[kept]]
    shares = estimate.error_shares(scores, fitted.error_scores[kept], fitted.errors.kinds[kept], sources)
    priors = estimate.calibrated_priors(scores, shares)
    odds = _odds(fitted.fact_scores, priors, graph.misplaced(triples))
    return Auditor(graph, fitted.classifier, priors, shares), np.where(
        judgeable | (odds >= MISPLACED_ODDS), odds, np.nan
    )
