"""People's judgements of facts: drawing a sample, storing the verdicts, and the estimate that they give."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kgneo.audit import estimate
from kgneo.audit.known import Known
from kgneo.errors import InputError
from kgneo.ingest.cells import BadRowError, checked, guarded
from kgneo.ingest.columns import TRIPLES, Kind
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import open_table
from kgneo.ingest.verdicts import LABELS, RIGHT, SHEET, WRONG
from kgneo.maths.arrays import Column
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, statement, writing

Key = tuple[str, str, str]
_KEY = ("kg_head", "kg_relation", "kg_tail")
Sample = dict[Key, dict[str, Any]]
# An accuracy and its interval.
Estimate = tuple[float, list[float]]
_COLUMNS = {name: usual.replace(" label", "") for name, usual in TRIPLES.columns.items()}
_KIND = Kind("labels", _COLUMNS | {"label": LABELS}, (*TRIPLES.required, "label"))


def read(source: Any, options: ReadOptions) -> dict[Key, bool]:
    """A row whose label is empty was not judged."""
    table, found = open_table(source, _KIND, options), {}

    def take(cells: list[Any]) -> None:
        head, relation, tail, label = (cells[table.header.roles[role]] for role in _KIND.required)
        if label and str(label).lower() not in RIGHT | WRONG:
            raise BadRowError(
                f"the label is {str(label)[:20]!r}. Write 1 or yes for a right fact, and 0 or no for a wrong one."
            )
        if label:
            found[checked(head, "head"), checked(relation, "relation"), checked(tail, "tail")] = label.lower() in RIGHT

    table.each(take)
    if not found:
        raise InputError(f"{table.origin} has no label yet. Put 1 beside each right fact, and 0 beside each wrong one.")
    return found


def _saving(rows: Iterable[tuple[Key, str, dict[str, Any]]]) -> Statement:
    """A fact has one node for its verdict, and one for each sample that drew it, told apart by the text."""
    listed = [
        {"kg_id": models.digest(*key, *[text] * bool(text)), **dict(zip(_KEY, key, strict=True)), **more}
        for key, text, more in rows
    ]
    return statement("audit/judge", rows=listed)


def save(store: Store, given: dict[Key, bool]) -> None:
    with writing(store) as writer:
        writer.write(
            _saving((key, "", {"kg_right": right}) for key, right in given.items()), statement("audit/overrule")
        )


def locate(known: Known, keys: Sequence[Key]) -> Column:
    """Each fact's row, or -1."""
    kinds = {one: at for at, one in enumerate(known.relations)}
    numbered = [(known.rows.get(head, -1), kinds.get(kind, -1), known.rows.get(tail, -1)) for head, kind, tail in keys]
    triples = np.array(numbered, np.int32).reshape(-1, 3)
    return np.where((triples >= 0).all(1), known.facts.rows(np.maximum(triples, 0)), -1)


def _records(store: Store) -> list[tuple[Key, dict[str, Any]]]:
    return [
        ((one["kg_head"], one["kg_relation"], one["kg_tail"]), one) for one in store.value(query("audit/judgements"))
    ]


def stored(store: Store) -> dict[Key, bool]:
    return {key: one["kg_right"] for key, one in _records(store) if "kg_right" in one}


def _samples(store: Store) -> list[Sample]:
    """In the order in which they were drawn."""
    found: dict[int, Sample] = defaultdict(dict)
    for key, one in _records(store):
        if "kg_sample" in one:
            found[one["kg_sample"]][key] = one
    return [found[number] for number in sorted(found)]


def verdicts(known: Known) -> tuple[Column, Column]:
    """The rows of the judged facts that the graph has, and whether each is right."""
    judged = stored(known.store)
    rows = locate(known, list(judged))
    return rows[rows >= 0], np.array(list(judged.values()), bool)[rows >= 0]


def draw(known: Known, chances: Column, weights: Column, count: int, scope: str) -> tuple[Column, Statement]:
    """A stratified sample, shuffled, and the statement that stores each fact's stratum and the stratum's share.

    Facts that weigh nothing are outside the `scope`, which stands for the options that gave the weights.
    """
    number = 1 + len(_samples(known.store))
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
    return rows, _saving((key, str(number), one) for key, one in design.items())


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
    sample = max(_samples(known.store), key=lambda one: len(one.keys() & given) / len(one.keys() | given), default={})
    if len(sample.keys() & given) > max(len(given) / 2, len(sample) / 20):
        first = next(iter(sample.values()))
        if first["kg_scope"] != scope:
            notes.append("The sample was drawn under another --importance or filter, and its estimate is for those.")
        if first["kg_facts"] != known.digest:
            notes.append("Facts have changed since the sample was drawn, and it estimates the graph as it was then.")
        return _by_design(sample, stored(known.store), notes)
    rows, every = locate(known, list(given)), estimate.strata(chances)
    inside = (rows >= 0) & (weights[rows] > 0)
    right, rows = np.array(list(given.values()))[inside], rows[inside]
    shares = {group: float(weights[every == group].sum() / weights.sum()) for group in set(every[rows].tolist())}
    notes.append("These facts were not drawn by --sample. The estimate holds only if they were chosen at random.")
    return _stratified(every[rows], right, weights[rows], shares, notes)


def standing(known: Known, scope: str, notes: list[str]) -> Estimate | None:
    """The estimate of the last sample that was mostly judged, while the facts are those that it was drawn from."""
    judged = stored(known.store)
    for sample in reversed(_samples(known.store)):
        first, done = next(iter(sample.values())), len(sample.keys() & judged) >= 0.8 * len(sample)
        if first["kg_scope"] == scope and done and (found := _by_design(sample, judged, [])):
            if first["kg_facts"] == known.digest:
                return found
            notes.append(f"Before the facts last changed, a judged sample gave an accuracy of {found[0]:.1%}.")
            break
    return None


def _by_design(sample: Sample, judged: dict[Key, bool], notes: list[str]) -> Estimate | None:
    keys = sorted(sample.keys() & judged)
    groups, own = (np.array([sample[key][name] for key in keys]) for name in ("kg_stratum", "kg_weight"))
    shares = {sample[key]["kg_stratum"]: sample[key]["kg_share"] for key in keys}
    return _stratified(groups, np.array([judged[key] for key in keys]), own, shares, notes)


def _stratified(
    groups: Column, right: Column, weights: Column, shares: dict[int, float], notes: list[str]
) -> Estimate | None:
    if (covered := sum(shares.values())) < 0.95:
        notes.append(
            f"The judged facts stand for only {covered:.0%} of the graph, so they give no estimate. Use --sample."
        )
        return None
    return estimate.stratified(groups, right, weights, {group: share / covered for group, share in shares.items()})


def wrong_facts(store: Store) -> list[dict[str, str]]:
    """The facts that a person judged wrong, as a table."""
    found = [key for key, right in stored(store).items() if not right]
    if not found:
        raise InputError("No fact has been judged wrong. Use `kgneo judge`, or `kgneo audit --labels`.")
    return [dict(zip(("head", "relation", "tail"), key, strict=True)) for key in found]
