"""Train `attach` on the taxonomy itself, and measure it on labelled terms or on held-out leaves."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.cells import checked
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.phrases import all_words, squashed
from kgneo.linking.resolve import named
from kgneo.maths.metrics import mean, share
from kgneo.ontology import attach, proposals
from kgneo.ontology.taxonomy import Taxonomy
from kgneo.plans.selection import Selection
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing


def train_attach(store: Store, given: Given) -> Report:
    if given.labels is not None:
        raise InputError("`train attach` learns from the taxonomy's own edges. Load yours with `load --triples`.")
    known, notes = attach.taxonomy(store, ""), []
    weights, count = attach.fit(known)
    figures, statements = {"terms": count}, [models.save("attach", models.Model(arrays={"weights": weights}))]
    if find_spec("torch"):
        from kgneo import neural
        from kgneo.ontology import tagger

        terms = {squashed(all_words(one.name)) for one in known.terms}
        if found := tagger.fit(
            [words for words in proposals.running_text(store) if squashed(words) not in terms], terms
        ):
            statements.append(models.save("terms", models.Model(arrays=neural.arrays_of(found[0]))))
            figures["tagger_epoch"] = found[1]
    else:
        notes.append("Finding terms in titles needs PyTorch. Run `pip install torch`.")
    with writing(store) as writer:
        writer.write(*statements)
    return Report(figures, notes=notes)


def _ancestors(known: Taxonomy, node: int) -> set[int]:
    found = {node}
    while more := set(known.edges[np.isin(known.edges[:, 0], list(found)), 1].tolist()) - found:
        found |= more
    return found


def evaluate_attach(store: Store, given: Given) -> Report:
    known = attach.taxonomy(store, "")
    numbers = {one: at for at, one in enumerate(known.ids)}

    def row(table: Table, cells: dict[str, Any]) -> tuple[str, str, list[int]]:
        right = [numbers[one] for text in table.split(cells["parent"]) for one in named(store, text) if one in numbers]
        if not right:
            raise InputError(f"the parent {cells['parent']!r} is not in the taxonomy.")
        return checked(cells["text"], "text"), cells["description"], right

    if given.labels is not None:
        rows = each(read_rows(given, ("text", "parent"), ("description",), row), "Attaching")
        pairs = [
            ([numbers[one.id] for one in attach.attach(store, text, more, 1, Selection())], right)
            for text, more, right in rows
        ]
    else:
        leaves = np.setdiff1d(known.edges[:, 0], known.edges[:, 1])[::5][:500]
        rest = replace(known, edges=known.edges[~np.isin(known.edges[:, 0], leaves)])
        weights, pairs = attach.fit(rest)[0], []
        for leaf in each(leaves.tolist(), "Attaching"):
            scores = rest.features(known.terms[leaf], leaf) @ weights
            scores[leaves] = -np.inf
            pairs.append(([int(scores.argmax())], known.edges[known.edges[:, 0] == leaf, 1].tolist()))
    lines = [(_ancestors(known, found[0]) if found else set(), _ancestors(known, right[0])) for found, right in pairs]
    overlaps = [2 * len(ours & theirs) / (len(ours) + len(theirs)) for ours, theirs in lines]
    return Report(
        share("accuracy", [bool(set(found) & set(right)) for found, right in pairs]) | mean("ancestor_f1", overlaps)
    )
