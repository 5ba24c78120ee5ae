"""The signals from which the default audit tells facts from errors. None of them sees the triple itself.

To add one, add a `Signal` to `GRAPH_SIGNALS`. The classifier's columns and the reasons follow from these lists, and a
stored model whose names differ from them is fitted again.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from kgneo.audit.association import FIT, LIKENESS
from kgneo.audit.evidence import TRAIT_FAMILIES, Batch, EmbeddingScores
from kgneo.audit.path_rules import RuleScores
from kgneo.maths.arrays import Column

Source = TypeVar("Source")


class Signal(NamedTuple, Generic[Source]):
    """`compute` gives a value for each triple. `reason` is the kind of reason that the signal counts towards.

    A kind's texts are `audit.KIND_against` and `audit.KIND_for` in the catalogue.
    """

    name: str
    reason: str
    compute: Callable[[Source], Column]


def _count_signals(end: str) -> list[Signal[Batch]]:
    return [
        Signal(f"{end} values", "conflict", attrgetter(f"{end}.other_values")),
        Signal(f"{end} usual values", "conflict", attrgetter(f"{end}.mean_values")),
        Signal(f"{end} one-valued", "conflict", attrgetter(f"{end}.functionality")),
        Signal(f"{end} degree", "degrees", attrgetter(f"{end}.degree")),
    ]


def _association_signal(end: str, family: str, measure: str) -> Signal[Batch]:
    if measure in FIT:
        reason = "type"
    elif family == "words":
        reason = "text"
    else:
        reason = "peers"
    return Signal(f"{end} {family} {measure}", reason, lambda batch: getattr(batch, end).associations[family][measure])


# These need no fitting. The first is categorical.
GRAPH_SIGNALS: list[Signal[Batch]] = [
    Signal("relation", "relation", lambda batch: batch.relations),
    *_count_signals("head"),
    *_count_signals("tail"),
    *(
        _association_signal(end, family, measure)
        for end in ("head", "tail")
        for family in TRAIT_FAMILIES
        for measure in LIKENESS + FIT
    ),
    Signal("name overlap", "text", lambda batch: batch.products(batch.text.names, batch.text.names)),
    Signal("tail in head's text", "text", lambda batch: batch.products(batch.text.words, batch.text.name_shares)),
    Signal("head in tail's text", "text", lambda batch: batch.products(batch.text.name_shares, batch.text.words)),
    Signal("text overlap", "text", lambda batch: batch.products(batch.text.texts, batch.text.texts)),
    Signal("loop", "type", lambda batch: batch.heads == batch.tails),
    Signal("direct", "paths", lambda batch: batch.sum_over_paths(batch.paths.is_direct)),
    Signal("paths", "paths", lambda batch: batch.sum_over_paths(~batch.paths.is_direct)),
    Signal("resource", "paths", Batch.resource_allocation),
    Signal("closeness", "paths", Batch.adamic_adar),
]
# These read what was fitted without the triple's fold.
RULE_SIGNALS: list[Signal[RuleScores]] = [
    Signal("direct rule", "paths", lambda rules: rules.best_direct),
    Signal("best rule", "paths", lambda rules: rules.best),
    Signal("mean rule", "paths", lambda rules: rules.mean),
    Signal("rules", "paths", lambda rules: rules.total),
]
EMBEDDING_SIGNALS: list[Signal[EmbeddingScores]] = [
    Signal("score", "embedding", lambda embedded: embedded.score),
    Signal("cosine", "embedding", lambda embedded: embedded.cosine),
    Signal("head peer", "embedding", lambda embedded: embedded.head.cosine),
    Signal("head lead", "embedding", lambda embedded: embedded.head.margin),
    Signal("tail peer", "embedding", lambda embedded: embedded.tail.cosine),
    Signal("tail lead", "embedding", lambda embedded: embedded.tail.margin),
]
# The kind of reason of each of the classifier's columns, by name and in order.
REASONS = {
    signal.name: signal.reason for signals in (GRAPH_SIGNALS, RULE_SIGNALS, EMBEDDING_SIGNALS) for signal in signals
}


def columns(signals: list[Signal[Source]], source: Source) -> Column:
    """The signals' values, in shape (triples, signals)."""
    return np.column_stack([signal.compute(source).astype(np.float32, copy=False) for signal in signals])
