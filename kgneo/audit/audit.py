"""`audit`: score every fact out of fold, estimate the graph's accuracy, and list the most suspect facts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kgneo import limits
from kgneo.audit import auditor, estimate, judgements, known, published, report
from kgneo.audit.auditor import Auditor
from kgneo.audit.classifier import ERRORS
from kgneo.audit.known import Known
from kgneo.errors import InputError
from kgneo.ingest.options import ReadOptions, chosen
from kgneo.language.fold import language
from kgneo.language.wording import sentence
from kgneo.maths.arrays import Column
from kgneo.memory import afford
from kgneo.parallel import mapping
from kgneo.plans.selection import Selection
from kgneo.progress import log
from kgneo.results import Audit, Reason, Suspect
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.relations import relations
from kgneo.store.writer import Statement, writing

METHODS = ("default", *published.METHODS)
LEAST_FACTS = 40
# Below this many facts, true ones are too often unlike the rest for the estimate to be more than a floor.
FEW_FACTS = 2_000
EXPLAINED = 200
ASSUMES = (
    "The estimate assumes errors like those that kgneo generates: a look-alike, namesake or random entity, swapped "
    "ends, a wrong relation or column. Errors that are subtler, or that agree with one another, make it too high. "
    "--sample gives one that assumes nothing."
)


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
            raise InputError(f"--sample is a number of facts from 1 to {limits.RESULTS:,}, not {self.sample}.")
        if self.threshold and self.method == "default":
            raise InputError(
                f"--threshold applies to the published methods. Add --method, one of: {', '.join(METHODS[1:])}."
            )
        if self.last and self.method != "default":
            raise InputError("--last shows the default audit, the only one that is stored. Leave out --method.")
        if self.output and not self.sample:
            raise InputError("--output is where --sample N writes. For the audit itself, use --report or --json.")
        if self.report and (self.sample or Path(self.report).suffix.lower() not in (".html", ".htm")):
            raise InputError("--report takes a name that ends in .html, and does not go with --sample.")


def fitted(store: Store, stale_too: bool, scheduler: str | None = None) -> Auditor | None:
    """The default auditor over the live facts.

    It is fitted, and the facts are scored, unless that was done for them.
    """
    model = store.cached("audit", lambda: models.load(store, "audit"))
    if "auditor" not in store.live and model and model.data.get("design") == auditor.DESIGN:
        store.live["auditor"] = auditor.restored(model, known.pull(store, model.data["relations"]))
    found: Auditor | None = store.live.get("auditor")
    if found and (stale_too or models.fingerprints(store).get("audit") == found.known.fingerprint):
        return found
    graph = known.pull(store)
    if graph.facts.triples.size == 0 or graph.can_judge(graph.facts.triples).sum() < LEAST_FACTS:
        return None
    afford("The audit", 600 * len(graph.facts.triples) + 4_000 * len(graph.ids))
    log.info("Scoring %s facts", f"{len(graph.facts.triples):,}")
    with mapping(scheduler) as each:
        found, odds = auditor.fit(graph, each)
    chances = 1 - estimate.wrongness(odds)
    model = found.model()
    model.arrays["chances"] = chances
    _write(graph, chances, models.save("audit", model, graph.fingerprint))
    store.refresh()
    store.live["auditor"] = found
    return found


def _overruled(graph: Known, chances: Column) -> Column:
    """A person's verdict overrules a score."""
    rows, right = judgements.verdicts(graph)
    chances = chances.copy()
    chances[rows] = right
    return chances


def _write(graph: Known, chances: Column, *more: Any) -> Column:
    chances = _overruled(graph, chances)
    if more or not np.array_equal(chances, graph.probabilities(), equal_nan=True):
        with writing(graph.store) as writer:
            graph.write(writer, chances)
            writer.write(*more)
    return chances


def _inside(graph: Known, selection: Selection) -> Column:
    """Which facts have a head that passes the filter."""
    if not len(graph.facts.triples):
        raise InputError("The graph has no facts to audit. Add some with `kgneo load --triples`.")
    heads = [graph.rows[one] for one in selection.keep(graph.store, graph.ids)]
    if not (found := np.isin(graph.facts.triples[:, 0], heads)).any():
        raise InputError("No fact has a head that passes the filter.")
    return found


def audit(store: Store, request: Request, options: ReadOptions, k: int, selection: Selection) -> Audit:
    """Only the default method writes its probabilities, since `--trusted` reads them."""
    method, notes = request.method, list[str]()
    given = judgements.read(request.labels, options) if request.labels is not None else {}
    if request.last and "audit" not in models.fingerprints(store):
        raise InputError(f"This graph has not been audited. Run `kgneo audit`, which needs {LEAST_FACTS} facts.")
    judge = fitted(store, request.last, request.scheduler) if method == "default" else None
    graph = judge.known if judge else known.pull(store)
    inside = _inside(graph, selection)
    heads = np.unique(graph.facts.triples[inside, 0]).tolist() if not inside.all() else []
    scope = models.digest(request.importance, *(graph.ids[row] for row in heads))
    weights = estimate.importance(graph.facts, request.importance) * inside
    _store_verdicts(graph, given, notes)
    if method != "default":
        scores, counted = _published(graph, method, request, notes)
        chances = _overruled(graph, scores)
    elif request.last:
        scores = graph.probabilities()
        chances = counted = _overruled(graph, scores)
    else:
        model = store.cached("audit", lambda: models.load(store, "audit"))
        scores = model.arrays["chances"] if judge and model else np.full(len(weights), np.nan)
        chances = counted = _write(graph, scores)
    found = _summary(graph, counted, weights, inside, method, notes)
    if judge and not selection:
        found.errors = {error.name: round(share, 4) for error, share in zip(ERRORS, judge.shares.tolist(), strict=True)}
    judged = judgements.estimated(graph, given, scores, weights, scope, notes) if given else None
    if judged := judged or (judgements.standing(graph, scope, notes) if method == "default" else None):
        found.accuracy, found.interval, found.basis = *judged, "judgements"
        notes.append("The figures for relations rest on the audit's own probabilities, and not on the sample.")
    elif found.accuracy is not None and method == "default":
        notes.append(ASSUMES)
    lang = language("".join(graph.name(row) for row in graph.facts.triples[:: 1 + len(weights) // 20, 0].tolist()))
    if request.sample:
        _sample(found, graph, judgements.draw(graph, scores, weights, request.sample, scope), request.output, lang)
    else:
        found.results = _suspects(graph, judge, np.where(inside, chances, np.nan), k, lang)
        if found.results and (found[0].probability or 0) >= 0.5:
            notes.insert(0, "No fact that is still to be judged is probably wrong. These are the least certain.")
        if wrong := np.count_nonzero(~judgements.verdicts(graph)[1]):
            notes.insert(0, f"{wrong:,} of the facts were judged wrong. `kgneo remove --wrong` deletes them.")
    if request.report:
        report.write(found, Path(request.report).expanduser())
    return found


def _store_verdicts(graph: Known, given: dict[judgements.Key, bool], notes: list[str]) -> None:
    if not given:
        return
    absent = [key for key, row in zip(given, judgements.locate(graph, list(given)), strict=True) if row < 0]
    if len(absent) == len(given):
        raise InputError(
            f"None of the judged facts is in the graph; the first is {absent[0]}. The columns must hold ids."
        )
    if absent:
        notes.append(f"{len(absent):,} judged facts are not in the graph, such as {absent[0]}.")
    judgements.save(graph.store, given)


def _published(graph: Known, method: str, request: Request, notes: list[str]) -> tuple[Column, Column]:
    """Each fact's chance under the mixture, and what it counts for in the estimate."""
    name = chosen("--threshold", request.threshold or "lambda1-prime", estimate.THRESHOLDS)
    if name == "lambda0" and method not in published.HAVE_ZERO:
        raise InputError(f"--threshold lambda0 needs one of the methods {', '.join(published.HAVE_ZERO)}.")
    rows, right = judgements.verdicts(graph)
    if name == "globalopt" and (right.all() or not right.any()):
        raise InputError("--threshold globalopt needs facts judged right and facts judged wrong. Give --labels.")
    if len(graph.facts.triples) < LEAST_FACTS:
        return np.full((2, len(graph.facts.triples)), np.nan)  # type: ignore[return-value]
    with mapping(request.scheduler) as each:
        scores, corrupted = published.out_of_fold(graph.facts, method, each)
    seen = ~np.isnan(scores)
    if seen.sum() < 2 or len(corrupted) < 2 or not (mixture := estimate.Mixture(scores[seen], corrupted)).separates:
        notes.append(f"{method} cannot tell this graph's facts from corruptions of them.")
        return scores * np.nan, scores * np.nan
    judged = scores[rows[right & seen[rows]]], scores[rows[~right & seen[rows]]]
    # The posterior of two Gaussians turns back in the tails, so it is made to rise with the score.
    order, chances = np.argsort(scores)[: seen.sum()], scores.copy()
    chances[order] = np.sort(mixture.chances(scores[order]))
    notes.append("A published threshold is biased by design, and has no interval. The default method has one.")
    if name == "mixture":
        return chances, chances
    return chances, np.where(seen, scores >= estimate.threshold(name, scores[seen], corrupted, judged), np.nan)


def _summary(graph: Known, counted: Column, weights: Column, inside: Column, method: str, notes: list[str]) -> Audit:
    size, counted, weights = int((~np.isnan(counted)).sum()), counted[inside], weights[inside]
    seen, kinds = ~np.isnan(counted), graph.facts.triples[inside, 1]
    found = Audit([], None, None, method, len(counted), int((~seen).sum()), notes=notes)
    if not seen.any():
        found.notes.append("No fact can be judged: there are too few alike to compare them with. Use --sample.")
        return found
    own = weights * seen
    found.accuracy = float(np.nan_to_num(counted) @ own / own.sum())
    if method == "default":
        judged_wrong = own[counted == 0].sum() / own.sum()
        found.interval = estimate.interval(found.accuracy, own.sum() ** 2 / (own**2).sum(), size, judged_wrong)
        found.interval[1] = 1.0 - judged_wrong if size < FEW_FACTS else found.interval[1]
    right, mass = np.bincount(kinds, np.nan_to_num(counted) * own), np.bincount(kinds, own)
    for at, count in enumerate(np.bincount(kinds).tolist()):
        accuracy = round(float(right[at] / mass[at]), 4) if mass[at] else None
        name = relations(graph.store).name(graph.relations[at])
        found.relations += [{"id": graph.relations[at], "name": name, "facts": count, "accuracy": accuracy}] * bool(
            count
        )
    found.relations.sort(key=lambda one: (one["accuracy"] is None, one["accuracy"], one["id"]))
    found.histogram = np.histogram(counted[seen], 20, (0, 1))[0].tolist()
    return found


def suspect(graph: Known, triple: Column, chance: float | None, reasons: list[Reason], lang: str) -> Suspect:
    fact = graph.named(triple, lang)
    key, score = " ".join((fact.head, fact.relation, fact.tail)), sum(one.value for one in reasons)
    return Suspect(key, sentence(fact, lang), score, reasons, fact.head, fact.relation, fact.tail, chance)


def _suspects(graph: Known, judge: Auditor | None, chances: Column, k: int, lang: str) -> list[Suspect]:
    """A fact that a person has judged is no longer a suspect."""
    open_rows = ~np.isnan(chances)
    open_rows[judgements.verdicts(graph)[0]] = False
    rows = np.flatnonzero(open_rows)
    found = []
    for at, row in enumerate(rows[np.argsort(chances[rows], kind="stable")[:k]].tolist()):
        triple, wrong = graph.facts.triples[row], float(np.clip(1 - chances[row], 1e-12, 1 - 1e-12))
        if judge and at < EXPLAINED:
            found.append(suspect(graph, triple, float(chances[row]), judge.reasons(triple, lang), lang))
            found[-1].likelier = None if (other := judge.likelier(triple)) is None else graph.named(other, lang)
        else:
            reason = Reason("score", "`kgneo check` gives the reasons", float(np.log(wrong / np.sqrt(1 - wrong**2))))
            found.append(suspect(graph, triple, float(chances[row]), [reason], lang))
    return found


def _sample(found: Audit, graph: Known, drawn: tuple[Column, Statement], output: str | Path | None, lang: str) -> None:
    rows, design = drawn
    found.results = [suspect(graph, triple, None, [], lang) for triple in graph.facts.triples[rows]]
    found.sample = [graph.named(triple, lang) for triple in graph.facts.triples[rows]]
    if output:
        judgements.write_sheet(Path(output).expanduser(), found.sample)
        found.sample = []
    with writing(graph.store) as writer:
        writer.write(design)
    where = output or "FILE"
    found.notes = [f"Put 1 or 0 in the column `label`, then run `kgneo audit --labels {where}`."]
