"""People's judgements of facts: drawing a sample, storing the verdicts, and the estimate that they give."""

import csv
import io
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
from kgneo.results import Fact
from kgneo.store import models, naming
from kgneo.store.connection import Store
from kgneo.store.queries import query
from kgneo.store.writer import Statement, statement

Key = tuple[str, str, str]
_RIGHT = frozenset("1 1.0 true t yes y right correct ok 对 是 正确 √ ✓".split())
_WRONG = frozenset("0 0.0 -1 false f no n wrong incorrect 错 否 错误 不对 × ✗".split())
_COLUMNS = {name: usual.replace(" label", "") for name, usual in TRIPLES.columns.items()}
_KIND = Kind(
    "labels", _COLUMNS | {"label": "label right correct judgement verdict 标签 判断"}, (*TRIPLES.required, "label")
)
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


def draw(known: Known, chances: Column, weights: Column, count: int) -> tuple[Column, Statement]:
    """A stratified sample, shuffled, and the statement that stores each fact's stratum and the stratum's share."""
    number = 1 + max((one.get("kg_sample", 0) for one in stored(known.store).values()), default=0)
    rng, groups = np.random.default_rng(number), estimate.strata(chances)
    sizes = estimate.allocation(groups, chances, weights, count)
    drawn = [
        rng.choice(np.flatnonzero(groups == group), size, replace=False) for group, size in enumerate(sizes) if size
    ]
    rows, shares = rng.permutation(np.concatenate(drawn)), np.bincount(groups, weights) / weights.sum()
    design = {
        (known.ids[head], known.relations[kind], known.ids[tail]): {
            "kg_sample": number,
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
    known: Known, given: dict[Key, bool], chances: Column, weights: Column, notes: list[str]
) -> tuple[float, list[float]] | None:
    """By the design of the sample that the facts were drawn in; else as a random sample, stratified afterwards."""
    records = stored(known.store)
    drawn = [records[key] for key in given if "kg_sample" in records[key]]
    if 2 * len(drawn) > len(given):
        number = max({one["kg_sample"] for one in drawn}, key=[one["kg_sample"] for one in drawn].count)
        sample = [one for one in records.values() if one.get("kg_sample") == number and "kg_right" in one]
        groups, right, own = (
            np.array([one[f"kg_{name}"] for one in sample]) for name in ("stratum", "right", "weight")
        )
        shares = {one["kg_stratum"]: one["kg_share"] for one in sample}
    else:
        rows = locate(known, list(given))
        right, rows = np.array(list(given.values()))[rows >= 0], rows[rows >= 0]
        every = estimate.strata(chances)
        groups, own = every[rows], weights[rows]
        shares = {group: float(weights[every == group].sum() / weights.sum()) for group in set(groups.tolist())}
        notes.append("These facts were not drawn by --sample. The estimate holds only if they were chosen at random.")
    if (covered := sum(shares.values())) < 0.95:
        notes.append(
            f"The judged facts stand for only {covered:.0%} of the graph, so they give no estimate. Use --sample."
        )
        return None
    return estimate.stratified(groups, right, own, {group: share / covered for group, share in shares.items()})
