"""People's judgements of facts: drawing a sample, storing the verdicts, and the estimate that they give."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kgneo.audit import estimate
from kgneo.audit.known import Known
from kgneo.errors import InputError
from kgneo.ingest.columns import TRIPLES, Kind
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import BadRowError, checked, guarded, open_table
from kgneo.maths.triples import Column
from kgneo.results import Fact, TableReport
from kgneo.store import models, naming
from kgneo.store.connection import Store
from kgneo.store.queries import query
from kgneo.store.writer import Statement, statement
from kgneo.text.fold import key as folded

Key = tuple[str, str, str]
# An accuracy and its interval.
Estimate = tuple[float, list[float]]
_RIGHT = frozenset("1 1.0 true t yes y right correct ok 对 是 正确 √ ✓".split())
_WRONG = frozenset("0 0.0 -1 false f no n wrong incorrect 错 否 错误 不对 × ✗".split())
_COLUMNS = {name: usual.replace(" label", "") for name, usual in TRIPLES.columns.items()}
_LABELS = "label right correct judgement verdict 标签 判断"
_KIND = Kind("labels", _COLUMNS | {"label": _LABELS}, (*TRIPLES.required, "label"))
SHEET = ("head", "relation", "tail", "head_name", "relation_name", "tail_name")


def read(source: Any, options: ReadOptions) -> dict[Key, bool]:
    """A row whose label is empty was not judged."""
    table, found = open_table(source, _KIND, options), {}

    def take(cells: list[Any]) -> None:
        head, relation, tail, label = (cells[table.header.roles[role]] for role in _KIND.required)
        if label and str(label).lower() not in _RIGHT | _WRONG:
            raise BadRowError(
                f"the label is {str(label)[:20]!r}. Write 1 or yes for a right fact, and 0 or no for a wrong one."
            )
        if label:
            found[checked(head, "head"), checked(relation, "relation"), checked(tail, "tail")] = label.lower() in _RIGHT

    table.each(take)
    if not found:
        raise InputError(f"{table.origin} has no label yet. Put 1 beside each right fact, and 0 beside each wrong one.")
    return found


def is_sheet(report: TableReport) -> bool:
    """Whether a table that was read as facts has a column of verdicts."""
    spare = [name for name, use in report.columns.items() if use == "property" and folded(name) in _LABELS.split()]
    return any(all(str(row[name]).lower() in {*_RIGHT, *_WRONG, "none"} for row in report.sample) for name in spare)


def saving(rows: dict[Key, dict[str, Any]]) -> Statement:
    listed = [
        [
            {
                "kg_id": models.digest(*key),
                **dict(zip(("kg_head", "kg_relation", "kg_tail"), key, strict=True)),
                **more,
            },
            naming.relationship_type(key[1]),
        ]
        for key, more in rows.items()
    ]
    return statement("audit/judge", rows=listed)


def locate(known: Known, keys: Sequence[Key]) -> Column:
    """Each fact's row, or -1."""
    kinds = {one: at for at, one in enumerate(known.relations)}
    numbered = [(known.rows.get(head, -1), kinds.get(kind, -1), known.rows.get(tail, -1)) for head, kind, tail in keys]
    triples = np.array(numbered, np.int32).reshape(-1, 3)
    return np.where((triples >= 0).all(1), known.facts.rows(np.maximum(triples, 0)), -1)


def stored(store: Store) -> dict[Key, dict[str, Any]]:
    return {(one["kg_head"], one["kg_relation"], one["kg_tail"]): one for one in store.value(query("audit/judgements"))}


def verdicts(known: Known) -> tuple[Column, Column]:
    """The rows of the judged facts that the graph has, and whether each is right."""
    judged = {key: one["kg_right"] for key, one in stored(known.store).items() if "kg_right" in one}
    rows = locate(known, list(judged))
    return rows[rows >= 0], np.array(list(judged.values()), bool)[rows >= 0]


def draw(known: Known, chances: Column, weights: Column, count: int, scope: str) -> tuple[Column, Statement]:
    """A stratified sample, shuffled, and the statement that stores each fact's stratum and the stratum's share.

    Facts that weigh nothing are outside the `scope`, which names the options that gave the weights.
    """
    number = 1 + max((one.get("kg_sample", 0) for one in stored(known.store).values()), default=0)
    rng, groups = np.random.default_rng(number), estimate.strata(chances)
    inside = np.flatnonzero(weights)
    sizes = estimate.allocation(groups[inside], chances[inside], weights[inside], count)
    drawn = [rng.choice(inside[groups[inside] == group], size, replace=False) for group, size in enumerate(sizes)]
    rows, shares = rng.permutation(np.concatenate(drawn)), np.bincount(groups, weights) / weights.sum()
    design = {
        (known.ids[head], known.relations[kind], known.ids[tail]): {
            "kg_sample": number,
            "kg_scope": scope,
            "kg_facts": known.digest,
            "kg_stratum": int(groups[row]),
            "kg_share": float(shares[groups[row]]),
            "kg_weight": float(weights[row]),
        }
        for row, (head, kind, tail) in zip(rows.tolist(), known.facts.triples[rows].tolist(), strict=True)
    }
    return rows, saving(design)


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
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another name with --output.") from error


def estimated(
    known: Known, given: dict[Key, bool], chances: Column, weights: Column, scope: str, notes: list[str]
) -> Estimate | None:
    """By the design of the sample that the facts were drawn in; else as a random sample, stratified afterwards."""
    records = stored(known.store)
    drawn = [records[key]["kg_sample"] for key in given if "kg_sample" in records[key]]
    if 2 * len(drawn) > len(given):
        number = max(drawn, key=drawn.count)
        sample = [one for one in records.values() if one.get("kg_sample") == number and "kg_right" in one]
        if sample[0]["kg_scope"] != scope:
            notes.append(f"The sample was drawn with {sample[0]['kg_scope']}, and so that is what it estimates.")
        if sample[0]["kg_facts"] != known.digest:
            notes.append("Facts have changed since the sample was drawn, and it estimates the graph as it was then.")
        return _by_design(sample, notes)
    rows, every = locate(known, list(given)), estimate.strata(chances)
    inside = (rows >= 0) & (weights[rows] > 0)
    right, rows = np.array(list(given.values()))[inside], rows[inside]
    shares = {group: float(weights[every == group].sum() / weights.sum()) for group in set(every[rows].tolist())}
    notes.append("These facts were not drawn by --sample. The estimate holds only if they were chosen at random.")
    return _stratified(every[rows], right, weights[rows], shares, notes)


def standing(known: Known, scope: str, notes: list[str]) -> Estimate | None:
    """The estimate of the last sample that was mostly judged, while the facts are those that it was drawn from."""
    samples = defaultdict(list)
    for one in stored(known.store).values():
        if one.get("kg_scope") == scope:
            samples[one["kg_sample"]].append(one)
    for _, sample in sorted(samples.items(), reverse=True):
        judged = [one for one in sample if "kg_right" in one]
        if 2 * len(judged) > len(sample) and (found := _by_design(judged, [])):
            if judged[0]["kg_facts"] == known.digest:
                return found
            notes.append(f"Before the facts last changed, a judged sample gave an accuracy of {found[0]:.1%}.")
            break
    return None


def _by_design(sample: list[dict[str, Any]], notes: list[str]) -> Estimate | None:
    groups, right, own = (np.array([one[f"kg_{name}"] for one in sample]) for name in ("stratum", "right", "weight"))
    return _stratified(groups, right, own, {one["kg_stratum"]: one["kg_share"] for one in sample}, notes)


def _stratified(
    groups: Column, right: Column, weights: Column, shares: dict[int, float], notes: list[str]
) -> Estimate | None:
    if (covered := sum(shares.values())) < 0.95:
        notes.append(
            f"The judged facts stand for only {covered:.0%} of the graph, so they give no estimate. Use --sample."
        )
        return None
    return estimate.stratified(groups, right, weights, {group: share / covered for group, share in shares.items()})
