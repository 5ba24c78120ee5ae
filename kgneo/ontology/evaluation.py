"""Train `attach` on the taxonomy itself, and measure it on labelled terms or on held-out leaves."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.cells import checked
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.messages import message
from kgneo.language.phrases import all_words, squashed
from kgneo.linking.resolve import named
from kgneo.maths.metrics import mean, share
from kgneo.ontology import attach, proposals, signals
from kgneo.ontology.taxonomy import Taxonomy
from kgneo.plans.selection import Selection
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing

# With no labels, one leaf in this many is held out.
HELD_OUT_EVERY, MAX_HELD_OUT = 5, 500


def train_attach(store: Store, given: Given) -> Report:
    if given.labels is not None:
        raise InputError(message("ontology.takes_no_labels"))
    taxonomy = attach.read_taxonomy(store, "")
    notes: list[str] = []
    weights, count = attach.fit(taxonomy)
    figures, statements = (
        {"terms": count},
        [models.save("attach", models.Model({"signals": signals.NAMES}, {"weights": weights}))],
    )
    if find_spec("torch"):
        from kgneo import neural
        from kgneo.ontology import tagger

        terms = {squashed(all_words(term.name)) for term in taxonomy.terms}
        if fitted := tagger.fit(
            [words for words in proposals.running_text(store) if squashed(words) not in terms], terms
        ):
            statements.append(models.save("terms", models.Model(arrays=neural.arrays_of(fitted[0]))))
            figures["tagger_epoch"] = fitted[1]
    else:
        notes.append(message("ontology.needs_torch"))
    with writing(store) as writer:
        writer.write(*statements)
    return Report(figures, notes=notes)


def _ancestors(taxonomy: Taxonomy, node: int) -> set[int]:
    ancestors = {node}
    while more := set(taxonomy.edges[np.isin(taxonomy.edges[:, 0], list(ancestors)), 1].tolist()) - ancestors:
        ancestors |= more
    return ancestors


def evaluate_attach(store: Store, given: Given) -> Report:
    taxonomy = attach.read_taxonomy(store, "")
    indices = {entity_id: index for index, entity_id in enumerate(taxonomy.ids)}

    def row(table: Table, cells: dict[str, Any]) -> tuple[str, str, list[int]]:
        right = [
            indices[entity_id]
            for text in table.split(cells["parent"])
            for entity_id in named(store, text)
            if entity_id in indices
        ]
        if not right:
            raise InputError(message("ontology.unknown_parent", parent=cells["parent"]))
        return checked(cells["text"], "text"), cells["description"], right

    if given.labels is not None:
        rows = each(read_rows(given, ("text", "parent"), ("description",), row), message("progress.attaching"))
        pairs = [
            ([indices[parent.id] for parent in attach.attach(store, text, more, 1, Selection())], right)
            for text, more, right in rows
        ]
    else:
        leaves = np.setdiff1d(taxonomy.edges[:, 0], taxonomy.edges[:, 1])[::HELD_OUT_EVERY][:MAX_HELD_OUT]
        rest = replace(taxonomy, edges=taxonomy.edges[~np.isin(taxonomy.edges[:, 0], leaves)])
        weights, pairs = attach.fit(rest)[0], []
        for leaf in each(leaves.tolist(), message("progress.attaching")):
            scores = signals.features(rest, taxonomy.terms[leaf], leaf) @ weights
            scores[leaves] = -np.inf
            pairs.append(([int(scores.argmax())], taxonomy.parents(leaf).tolist()))
    lineages = [
        (_ancestors(taxonomy, predicted[0]) if predicted else set(), _ancestors(taxonomy, right[0]))
        for predicted, right in pairs
    ]
    overlaps = [2 * len(ours & theirs) / (len(ours) + len(theirs)) for ours, theirs in lineages]
    return Report(
        share("accuracy", [bool(set(predicted) & set(right)) for predicted, right in pairs])
        | mean("ancestor_f1", overlaps)
    )
