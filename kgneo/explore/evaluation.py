"""Measure `similar` against people's ratings, and `suggest` against known lists."""

from typing import Any

from kgneo.errors import InputError
from kgneo.explore import similar, suggest
from kgneo.ingest.labels import Given, each, number, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.messages import message
from kgneo.linking.resolve import resolve_together
from kgneo.maths.metrics import mean
from kgneo.plans.selection import Selection
from kgneo.results import Report
from kgneo.store.connection import Store


def evaluate_similar(store: Store, given: Given) -> Report:
    """Spearman's correlation of each method with the column `label`."""
    from scipy.stats import spearmanr

    def rated(_: Table, cells: dict[str, Any]) -> tuple[float, dict[str, float]]:
        return number(cells["label"]), similar.similar(
            store, cells["entity"], cells["other"], "default", 1, Selection()
        ).measures

    rows = read_rows(given, ("entity", "other", "label"), (), rated)
    labels = [label for label, _ in rows]
    if len(set(labels)) < 2:
        raise InputError(message("explore.labels_all_equal"))
    figures: dict[str, Any] = {"pairs": len(rows)}
    for method in similar.METHODS:
        scores = [measures[method] for _, measures in rows]
        figures[f"spearman_{method}"] = round(float(spearmanr(labels, scores)[0]), 3) if len(set(scores)) > 1 else None
    return Report(figures)


def evaluate_suggest(store: Store, given: Given) -> Report:
    """R-precision: given the examples in `entities`, the share of those in `entity` among as many results."""

    def listed(table: Table, cells: dict[str, Any]) -> list[list[str]]:
        lists = [
            [member.entity.id for member in resolve_together(store, table.split(cells[name]), [])]
            for name in ("entities", "entity")
        ]
        if not all(lists):
            raise InputError(message("explore.list_needs_both"))
        return lists

    precisions = []
    for examples, rest in each(read_rows(given, ("entities", "entity"), (), listed), message("progress.suggesting")):
        suggestions = suggest.suggest(store, examples, suggest.Method(), len(rest), Selection())
        precisions.append(sum(suggestion.id in rest for suggestion in suggestions) / len(rest))
    return Report(mean("r_precision", precisions))
