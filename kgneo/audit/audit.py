"""`audit`: score every fact out of fold, estimate the graph's accuracy, and list the most suspect facts.

Arrays here have shape (facts,). A probability is that of being right, and NaN where a fact cannot be judged.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kgneo import limits
from kgneo.audit import estimate, explanations, fitting, judgements, published, report, thresholds
from kgneo.audit.auditor import Auditor
from kgneo.audit.classifier import ERROR_KINDS
from kgneo.audit.graph import AuditGraph, pull
from kgneo.errors import InputError
from kgneo.ingest.options import ReadOptions, chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.maths.arrays import Column
from kgneo.parallel import mapping
from kgneo.plans.selection import Selection
from kgneo.results import Audit, Reason, Suspect
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.relations import relations
from kgneo.store.writer import Statement, writing

METHODS = ("default", *published.METHODS)
# Below this many facts, true ones are too often unlike the rest for the estimate to be more than a floor.
FEW_FACTS = 2_000
# Reasons are slow to find, so only this many suspects get them.
MAX_EXPLAINED = 200
HISTOGRAM_BINS = 20
# The graph's language is told from the names of so many heads.
LANGUAGE_SAMPLE = 20


@dataclass
class Request:
    method: str = "default"
    threshold: str | None = None
    importance: str = "uniform"
    sample: int | None = None
    output: str | Path | None = None
    labels: Any = None
    report: str | Path | None = None
    last: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        self.method = chosen("--method", self.method, METHODS)
        self.importance = chosen("--importance", self.importance, estimate.IMPORTANCES)
        if self.sample is not None and not 0 < self.sample <= limits.RESULTS:
            raise InputError(message("audit.sample_size", most=limits.RESULTS, given=self.sample))
        if self.threshold and self.method == "default":
            raise InputError(message("audit.threshold_needs_method", methods=", ".join(published.METHODS)))
        if self.last and self.method != "default":
            raise InputError(message("audit.last_with_method"))
        if self.output and not self.sample:
            raise InputError(message("audit.output_needs_sample"))
        if self.report and (self.sample or Path(self.report).suffix.lower() not in (".html", ".htm")):
            raise InputError(message("audit.report_name"))


class Scores(NamedTuple):
    """The model's probabilities; those with people's verdicts; and what each fact counts for in the accuracy."""

    predicted: Column
    probabilities: Column
    credit: Column


def audit(store: Store, request: Request, options: ReadOptions, k: int, selection: Selection) -> Audit:
    """Only the default method writes its probabilities, since `--trusted` reads them."""
    is_default = request.method == "default"
    notes: list[str] = []
    labels = judgements.read(request.labels, options) if request.labels is not None else {}
    if request.last and "audit" not in models.fingerprints(store):
        raise InputError(message("audit.not_audited", count=fitting.MIN_FACTS))
    auditor = fitting.current_auditor(store, request.last, request.scheduler) if is_default else None
    graph = auditor.graph if auditor else pull(store)
    selected = _selected(graph, selection)
    heads = [] if selected.all() else np.unique(graph.facts.triples[selected, 0]).tolist()
    scope = models.digest(request.importance, *(graph.ids[row] for row in heads))
    weights = np.where(selected, estimate.importance(graph.facts, request.importance), 0)
    if labels:
        _store_verdicts(graph, labels, notes)

    scores = _default_scores(graph, auditor, request.last) if is_default else _published_scores(graph, request, notes)
    result = _summary(graph, scores.credit, weights, selected, request.method, notes)
    if auditor and not selection:
        shares = zip(ERROR_KINDS, auditor.shares.tolist(), strict=True)
        result.errors = {kind.name: round(share, 4) for kind, share in shares}
    judged = judgements.estimate_from(graph, labels, scores.predicted, weights, scope, notes) if labels else None
    if not judged and is_default:
        judged = judgements.last_estimate(graph, scope, notes)
    if judged:
        result.accuracy, result.interval = judged
        result.basis = "judgements"
        notes.append(message("audit.relations_not_from_sample"))
    elif result.accuracy is not None and is_default:
        notes.append(message("audit.assumptions"))

    sampled_heads = graph.facts.triples[:: 1 + len(weights) // LANGUAGE_SAMPLE, 0].tolist()
    lang = language("".join(map(graph.name, sampled_heads)))
    if request.sample:
        rows, design = judgements.draw(graph, scores.predicted, weights, request.sample, scope)
        _give_sample(result, graph, rows, design, request.output, lang)
    else:
        result.results = _suspects(graph, auditor, np.where(selected, scores.probabilities, np.nan), k, lang)
        if result.results and (result[0].probability or 0) >= 0.5:
            notes.insert(0, message("audit.none_probably_wrong"))
        if wrong := np.count_nonzero(~judgements.verdicts(graph).right):
            notes.insert(0, message("audit.judged_wrong", count=wrong))
    if request.report:
        report.write(result, Path(request.report).expanduser(), lang)
    return result


def _selected(graph: AuditGraph, selection: Selection) -> Column:
    """Which facts have a head that passes the filter."""
    if not len(graph.facts.triples):
        raise InputError(message("audit.no_facts"))
    heads = [graph.rows[entity_id] for entity_id in selection.keep(graph.store, graph.ids)]
    selected = np.isin(graph.facts.triples[:, 0], heads)
    if not selected.any():
        raise InputError(message("audit.no_fact_passes"))
    return selected


def _store_verdicts(graph: AuditGraph, labels: dict[judgements.Key, bool], notes: list[str]) -> None:
    absent = [key for key, row in zip(labels, judgements.locate(graph, list(labels)), strict=True) if row < 0]
    if len(absent) == len(labels):
        raise InputError(message("audit.all_labels_absent", example=absent[0]))
    if absent:
        notes.append(message("audit.labels_absent", count=len(absent), example=absent[0]))
    judgements.save(graph.store, labels)


def _no_scores(graph: AuditGraph) -> Scores:
    unknown = np.full(len(graph.facts.triples), np.nan)
    return Scores(unknown, fitting.with_verdicts(graph, unknown), unknown)


def _default_scores(graph: AuditGraph, auditor: Auditor | None, last: bool) -> Scores:
    if last:
        predicted = graph.probabilities()
        probabilities = fitting.with_verdicts(graph, predicted)
    else:
        model = fitting.stored_model(graph.store) if auditor else None
        predicted = model.arrays[fitting.PROBABILITIES] if model else np.full(len(graph.facts.triples), np.nan)
        probabilities = fitting.write_probabilities(graph, predicted)
    return Scores(predicted, probabilities, credit=probabilities)


def _published_scores(graph: AuditGraph, request: Request, notes: list[str]) -> Scores:
    """Probabilities come from a mixture over the method's scores, and a fact counts if it passes the threshold."""
    rule = chosen("--threshold", request.threshold or "lambda1-prime", thresholds.THRESHOLDS)
    if rule == "lambda0" and request.method not in published.LOG_ODDS_METHODS:
        raise InputError(message("audit.lambda0_methods", methods=", ".join(published.LOG_ODDS_METHODS)))
    judged, right = judgements.verdicts(graph)
    if rule == "globalopt" and (right.all() or not right.any()):
        raise InputError(message("audit.globalopt_needs_labels"))
    if len(graph.facts.triples) < fitting.MIN_FACTS:
        return _no_scores(graph)
    with mapping(request.scheduler) as each:
        scores, corrupted = published.out_of_fold(graph.facts, request.method, each)
    scored = ~np.isnan(scores)
    mixture = thresholds.Mixture(scores[scored], corrupted) if min(scored.sum(), len(corrupted)) >= 2 else None
    if mixture is None or not mixture.separates:
        notes.append(message("audit.method_cannot_tell", method=request.method))
        return _no_scores(graph)
    # The posterior of two Gaussians turns back in the tails, so it is made to rise with the score.
    order, predicted = np.argsort(scores)[: scored.sum()], scores.copy()
    predicted[order] = np.sort(mixture.posterior(scores[order]))
    notes.append(message("audit.threshold_is_biased"))
    credit = predicted
    if rule != "mixture":
        labelled = scores[judged[right & scored[judged]]], scores[judged[~right & scored[judged]]]
        credit = np.where(scored, scores >= thresholds.threshold(rule, scores[scored], corrupted, labelled), np.nan)
    return Scores(predicted, fitting.with_verdicts(graph, predicted), credit)


def _summary(
    graph: AuditGraph, credit: Column, weights: Column, selected: Column, method: str, notes: list[str]
) -> Audit:
    """The weighted accuracy of the selected facts, in all and by relation."""
    graph_size = int((~np.isnan(credit)).sum())
    credit = credit[selected]
    scored = ~np.isnan(credit)
    result = Audit([], None, None, method, len(credit), int((~scored).sum()), notes=notes)
    if not scored.any():
        notes.append(message("audit.nothing_judgeable"))
        return result
    result.histogram = np.histogram(credit[scored], HISTOGRAM_BINS, (0, 1))[0].tolist()
    weights = np.where(scored, weights[selected], 0)
    result.accuracy = float(np.nan_to_num(credit) @ weights / weights.sum())
    if method == "default":
        judged_wrong = weights[credit == 0].sum() / weights.sum()
        result.interval = estimate.interval(result.accuracy, estimate.effective_size(weights), graph_size, judged_wrong)
        if graph_size < FEW_FACTS:
            result.interval[1] = 1.0 - judged_wrong
    result.relations = _by_relation(graph, graph.facts.triples[selected, 1], np.nan_to_num(credit), weights)
    return result


def _by_relation(graph: AuditGraph, fact_relations: Column, credit: Column, weights: Column) -> list[dict[str, Any]]:
    """The least accurate first, and last those with no estimate."""
    counts = np.bincount(fact_relations)
    right, total = np.bincount(fact_relations, credit * weights), np.bincount(fact_relations, weights)
    rows = [
        {
            "id": graph.relations[relation],
            "name": relations(graph.store).name(graph.relations[relation]),
            "facts": int(counts[relation]),
            "accuracy": round(float(right[relation] / total[relation]), 4) if total[relation] else None,
        }
        for relation in np.flatnonzero(counts).tolist()
    ]
    return sorted(rows, key=lambda row: (row["accuracy"] is None, row["accuracy"], row["id"]))


def _suspects(graph: AuditGraph, auditor: Auditor | None, probabilities: Column, k: int, lang: str) -> list[Suspect]:
    """The k least probable facts that no person has judged."""
    rows = np.setdiff1d(np.flatnonzero(~np.isnan(probabilities)), judgements.verdicts(graph).rows)
    suspects = []
    for rank, row in enumerate(rows[np.argsort(probabilities[rows], kind="stable")[:k]].tolist()):
        triple, probability = graph.facts.triples[row], float(probabilities[row])
        if auditor and rank < MAX_EXPLAINED:
            reasons, likelier = (
                explanations.reasons(auditor, triple, lang),
                explanations.correction(auditor, triple, lang),
            )
        else:
            log_odds = estimate.error_log_odds(1 - probabilities[row])
            reasons, likelier = [Reason("score", say("audit.see_check", lang), log_odds)], None
        suspect = explanations.suspect(graph, triple, probability, reasons, lang)
        suspect.likelier = likelier
        suspects.append(suspect)
    return suspects


def _give_sample(
    result: Audit, graph: AuditGraph, rows: Column, design: Statement, output: str | Path | None, lang: str
) -> None:
    """Put the drawn facts in the result or in a file, and only then store the sample's design."""
    triples = graph.facts.triples[rows]
    result.results = [explanations.suspect(graph, triple, None, [], lang) for triple in triples]
    facts = [graph.fact(triple, lang) for triple in triples]
    if output:
        judgements.write_sheet(Path(output).expanduser(), facts)
    else:
        result.sample = facts
    with writing(graph.store) as writer:
        writer.write(design)
    result.notes = [message("audit.fill_in_labels", path=output or "FILE")]
