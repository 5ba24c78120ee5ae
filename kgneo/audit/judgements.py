"""People's judgements of facts: drawing a sample, storing the verdicts, and the estimate that they give."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kgneo.audit import sampling
from kgneo.audit.graph import AuditGraph
from kgneo.errors import InputError
from kgneo.ingest.cells import BadRowError, checked, guarded
from kgneo.ingest.columns import TRIPLES, Kind
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import open_table
from kgneo.ingest.verdicts import LABELS, RIGHT, SHEET, WRONG
from kgneo.language.messages import message
from kgneo.maths.arrays import Column
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement, writing

# Labels belong to a sample if more than these shares of the labels and of the sample are in both.
MIN_SHARE_OF_LABELS, MIN_SHARE_OF_SAMPLE = 0.5, 0.05
# A sample's estimate is kept for later audits once this share of it is judged.
MIN_JUDGED_SHARE = 0.8
# The strata with a judged fact must weigh this share of the graph.
MIN_COVERAGE = 0.95

Key = tuple[str, str, str]
_KEY = ("kg_head", "kg_relation", "kg_tail")
Sample = dict[Key, dict[str, Any]]
# An accuracy and its interval.
Estimate = tuple[float, list[float]]
_COLUMNS = {name: usual.replace(" label", "") for name, usual in TRIPLES.columns.items()}
_KIND = Kind("labels", _COLUMNS | {"label": LABELS}, (*TRIPLES.required, "label"))


def read(source: Any, options: ReadOptions) -> dict[Key, bool]:
    """Whether each labelled fact is right. A row whose label is empty was not judged."""
    table, labels = open_table(source, _KIND, options), {}

    def take(cells: list[Any]) -> None:
        head, relation, tail, label = (cells[table.header.roles[role]] for role in _KIND.required)
        if not label:
            return
        if str(label).lower() not in RIGHT | WRONG:
            raise BadRowError(message("audit.bad_label", label=str(label)[:20]))
        labels[checked(head, "head"), checked(relation, "relation"), checked(tail, "tail")] = label.lower() in RIGHT

    table.each(take)
    if not labels:
        raise InputError(message("audit.no_label_yet", origin=table.origin))
    return labels


def _save_statement(rows: Iterable[tuple[Key, str, dict[str, Any]]]) -> Statement:
    """A fact has one node for its verdict, and one for each sample that drew it, told apart by the sample's number."""
    nodes = []
    for key, sample, properties in rows:
        node_id = models.digest(*key, sample) if sample else models.digest(*key)
        nodes.append({"kg_id": node_id, **dict(zip(_KEY, key, strict=True)), **properties})
    return statement("audit/judge", rows=nodes)


def save(store: Store, labels: dict[Key, bool]) -> None:
    with writing(store) as writer:
        writer.write(
            _save_statement((key, "", {"kg_right": right}) for key, right in labels.items()),
            statement("audit/overrule"),
        )


def locate(graph: AuditGraph, keys: Sequence[Key]) -> Column:
    """Each fact's row, or -1."""
    relation_ids = {relation: index for index, relation in enumerate(graph.relations)}
    numbered = [
        (graph.rows.get(head, -1), relation_ids.get(kind, -1), graph.rows.get(tail, -1)) for head, kind, tail in keys
    ]
    triples = np.array(numbered, np.int32).reshape(-1, 3)
    return np.where((triples >= 0).all(1), graph.facts.rows(np.maximum(triples, 0)), -1)


def _records(store: Store) -> list[tuple[Key, dict[str, Any]]]:
    return [
        ((record["kg_head"], record["kg_relation"], record["kg_tail"]), record)
        for record in store.value(query("audit/judgements"))
    ]


def stored(store: Store) -> dict[Key, bool]:
    return {key: record["kg_right"] for key, record in _records(store) if "kg_right" in record}


def _samples(store: Store) -> list[Sample]:
    """In the order in which they were drawn."""
    samples: dict[int, Sample] = defaultdict(dict)
    for key, record in _records(store):
        if "kg_sample" in record:
            samples[record["kg_sample"]][key] = record
    return [samples[number] for number in sorted(samples)]


class Verdicts(NamedTuple):
    """The rows of the judged facts that the graph has, and whether each is right."""

    rows: Column
    right: Column


def verdicts(graph: AuditGraph) -> Verdicts:
    judged = stored(graph.store)
    rows = locate(graph, list(judged))
    return Verdicts(rows[rows >= 0], np.array(list(judged.values()), bool)[rows >= 0])


def draw(graph: AuditGraph, probabilities: Column, weights: Column, count: int, scope: str) -> tuple[Column, Statement]:
    """A stratified sample, shuffled, and the statement that stores each fact's stratum and the stratum's share.

    Facts that weigh nothing are outside the `scope`, which stands for the options that gave the weights.
    """
    number = 1 + len(_samples(graph.store))
    rng, groups = np.random.default_rng(number), sampling.strata(probabilities)
    inside = np.flatnonzero(weights)
    sizes = sampling.allocation(groups[inside], probabilities[inside], weights[inside], count)
    drawn = [rng.choice(inside[groups[inside] == group], size, replace=False) for group, size in enumerate(sizes)]
    rows, shares = rng.permutation(np.concatenate(drawn)), np.bincount(groups, weights) / weights.sum()
    design = {
        (graph.ids[head], graph.relations[kind], graph.ids[tail]): {
            "kg_sample": number,
            "kg_scope": scope,
            "kg_facts": graph.digest,
            "kg_stratum": int(groups[row]),
            "kg_share": float(shares[groups[row]]),
            "kg_weight": float(weights[row]),
        }
        for row, (head, kind, tail) in zip(rows.tolist(), graph.facts.triples[rows].tolist(), strict=True)
    }
    return rows, _save_statement((key, str(number), properties) for key, properties in design.items())


def sheet(facts: Sequence[Fact]) -> str:
    """The probabilities are left out, so that they cannot sway the person who judges."""
    stream = io.StringIO()
    rows = ([guarded(getattr(fact, name)) for name in SHEET] + [""] for fact in facts)
    csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([[*SHEET, "label"], *rows])
    return stream.getvalue()


def write_sheet(path: Path, facts: Sequence[Fact]) -> None:
    """It never overwrites, since the file may hold someone's work."""
    try:
        with path.open("x", encoding="utf-8-sig") as stream:
            stream.write(sheet(facts))
    except OSError as error:
        raise InputError(message("audit.cannot_write_sheet", path=path, cause=error.strerror)) from error


def estimate_from(
    graph: AuditGraph, labels: dict[Key, bool], probabilities: Column, weights: Column, scope: str, notes: list[str]
) -> Estimate | None:
    """By the design of the sample that the facts were drawn in; else as a random sample, stratified afterwards."""
    sample = max(
        _samples(graph.store), key=lambda drawn: len(drawn.keys() & labels) / len(drawn.keys() | labels), default={}
    )
    if len(sample.keys() & labels) > max(MIN_SHARE_OF_LABELS * len(labels), MIN_SHARE_OF_SAMPLE * len(sample)):
        first = next(iter(sample.values()))
        if first["kg_scope"] != scope:
            notes.append(message("audit.sample_of_other_scope"))
        if first["kg_facts"] != graph.digest:
            notes.append(message("audit.sample_of_older_facts"))
        return _by_design(sample, stored(graph.store), notes)
    rows, strata = locate(graph, list(labels)), sampling.strata(probabilities)
    inside = (rows >= 0) & (weights[rows] > 0)
    right, rows = np.array(list(labels.values()))[inside], rows[inside]
    shares = {group: float(weights[strata == group].sum() / weights.sum()) for group in set(strata[rows].tolist())}
    notes.append(message("audit.not_a_sample"))
    return _stratified(strata[rows], right, weights[rows], shares, notes)


def last_estimate(graph: AuditGraph, scope: str, notes: list[str]) -> Estimate | None:
    """The estimate of the last sample that was mostly judged, while the facts are those that it was drawn from."""
    judged = stored(graph.store)
    for sample in reversed(_samples(graph.store)):
        first, done = next(iter(sample.values())), len(sample.keys() & judged) >= MIN_JUDGED_SHARE * len(sample)
        if first["kg_scope"] == scope and done and (estimate := _by_design(sample, judged, [])):
            if first["kg_facts"] == graph.digest:
                return estimate
            notes.append(message("audit.earlier_estimate", accuracy=estimate[0]))
            break
    return None


def _by_design(sample: Sample, judged: dict[Key, bool], notes: list[str]) -> Estimate | None:
    keys = sorted(sample.keys() & judged)
    groups, weights = (np.array([sample[key][name] for key in keys]) for name in ("kg_stratum", "kg_weight"))
    shares = {sample[key]["kg_stratum"]: sample[key]["kg_share"] for key in keys}
    return _stratified(groups, np.array([judged[key] for key in keys]), weights, shares, notes)


def _stratified(
    groups: Column, right: Column, weights: Column, shares: dict[int, float], notes: list[str]
) -> Estimate | None:
    if (covered := sum(shares.values())) < MIN_COVERAGE:
        notes.append(message("audit.sample_too_narrow", share=covered))
        return None
    return sampling.stratified(groups, right, weights, {group: share / covered for group, share in shares.items()})


def wrong_facts(store: Store) -> list[dict[str, str]]:
    """The facts that a person judged wrong, as a table."""
    wrong = [key for key, right in stored(store).items() if not right]
    if not wrong:
        raise InputError(message("audit.none_judged_wrong"))
    return [dict(zip(("head", "relation", "tail"), key, strict=True)) for key in wrong]
