"""The stored audit: fit it when the facts have changed, and keep the probabilities on the facts up to date."""

import numpy as np

from kgneo.audit import auditor, estimate, judgements
from kgneo.audit.auditor import Auditor
from kgneo.audit.graph import AuditGraph, pull
from kgneo.language.messages import message
from kgneo.maths.arrays import Column
from kgneo.memory import afford
from kgneo.parallel import mapping
from kgneo.progress import log
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, writing

MIN_FACTS = 40
BYTES_PER_FACT, BYTES_PER_ENTITY = 600, 4_000
# The array of the stored model that holds each fact's probability, before any verdict.
PROBABILITIES = "chances"


def stored_model(store: Store) -> models.Model | None:
    return store.cached("audit", lambda: models.load(store, "audit"))


def current_auditor(store: Store, allow_stale: bool, scheduler: str | None = None) -> Auditor | None:
    """The default auditor over the live facts, fitted and stored now if need be. None if there are too few facts."""
    model = stored_model(store)
    if model and model.data.get("design") == auditor.LAYOUT:
        restored = store.live.value("auditor", lambda: Auditor.from_model(model, pull(store, model.data["relations"])))
        if allow_stale or models.fingerprints(store).get("audit") == restored.graph.fingerprint:
            return restored
    graph = pull(store)
    triples = graph.facts.triples
    if not len(triples) or graph.can_judge(triples).sum() < MIN_FACTS:
        return None
    afford(message("audit.job"), BYTES_PER_FACT * len(triples) + BYTES_PER_ENTITY * len(graph.ids))
    log.info(message("audit.scoring", count=len(triples)))
    with mapping(scheduler) as each:
        fitted, odds = auditor.fit(graph, each)
    fitted_model = fitted.to_model()
    fitted_model.arrays[PROBABILITIES] = probabilities = 1 - estimate.error_probability(odds)
    write_probabilities(graph, probabilities, models.save("audit", fitted_model, graph.fingerprint))
    store.refresh()
    store.live["auditor"] = fitted
    return fitted


def with_verdicts(graph: AuditGraph, probabilities: Column) -> Column:
    """A copy in which a person's verdict overrules a score."""
    verdicts = judgements.verdicts(graph)
    probabilities = probabilities.copy()
    probabilities[verdicts.rows] = verdicts.right
    return probabilities


def write_probabilities(graph: AuditGraph, probabilities: Column, *statements: Statement) -> Column:
    """Write those that have changed, verdicts included, and then any `statements`. Return what the facts now hold."""
    probabilities = with_verdicts(graph, probabilities)
    if statements or not np.array_equal(probabilities, graph.probabilities(), equal_nan=True):
        with writing(graph.store) as writer:
            graph.write(writer, probabilities)
            writer.write(*statements)
    return probabilities
