"""Train and measure `concept` on rows of a query, its titles and the right concept."""

import zlib
from collections import Counter
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events import searches
from kgneo.events.behaviour import behaviour, require_log
from kgneo.ingest.cells import checked
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.fold import words
from kgneo.language.phrases import all_words, spelled, squashed
from kgneo.maths import lambdamart
from kgneo.maths.lambdamart import Judged
from kgneo.maths.metrics import mean, share
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import statement, writing
from kgneo.trends import labeller
from kgneo.trends.candidates import Candidates, candidates
from kgneo.trends.concept import by_alignment, concept, miner
from kgneo.trends.labeller import Group, Labeller

LEAST_ROWS = 20
# The filter needs more rows than the labeller, to tell whether it helps.
LEAST_FOR_FILTER = 100
FOLDS = 4
Row = tuple[str, list[str], str]


def read(given: Given) -> list[Row]:
    def row(table: Table, cells: dict[str, Any]) -> Row:
        return checked(cells["query"], "query"), table.split(cells["titles"]), checked(cells["concept"], "concept")

    return read_rows(given, ("query", "concept"), ("titles",), row)


def examples(store: Store, given: Given) -> list[tuple[Group, str]]:
    """Labelled groups; or, with no labels, the log's queries with what patterns and alignment make of them."""
    patterns = miner(store).patterns
    if given.labels is not None:
        found = [(Group.of(text, titles, patterns), squashed(all_words(right))) for text, titles, right in read(given)]
    else:
        require_log(store)
        groups = [Group.of(one.text, one.titles, patterns) for one in searches.asked(store, behaviour(store))]
        found = [(one, squashed(one.core if one.core != one.query else by_alignment(one))) for one in groups]
    found = [(group, right) for group, right in found if group.query and right]
    if len(found) < LEAST_ROWS:
        raise InputError(f"Training needs {LEAST_ROWS} queries with a concept, and there are {len(found)}.")
    return found


def train_concept(store: Store, given: Given) -> Report:
    if given.method == "giant":
        from kgneo.trends.giant import train

        return train(store, examples(store, given))
    given.choose("default", "crf", "giant")
    found = examples(store, given)
    figures: dict[str, Any] = {"queries": len(found)}
    trees = _filter(found, figures) if given.labels is not None and len(found) >= LEAST_FOR_FILTER else None
    model = models.Model({"trees": trees}, {"labeller": np.frombuffer(labeller.fit(found), np.uint8)})
    with writing(store) as writer:
        writer.write(
            models.save("concept", model), statement("store/set_fingerprint", names=["topics"], fingerprint="stale")
        )
    unused = "The default keeps its untrained order, which the rows did not improve; `--method crf` uses the labeller."
    return Report(figures, notes=[] if trees else [unused])


def _filter(found: list[tuple[Group, str]], figures: dict[str, Any]) -> str | None:
    """Trees over the candidates. Each query's labeller never saw it; a quarter of the queries count the trees."""
    folds = [zlib.adler32(right.encode()) % FOLDS for _, right in found]
    offered: dict[int, Candidates] = {}
    for fold in each(sorted(set(folds)), "Training the labeller"):
        trained = Labeller(labeller.fit(one for one, own in zip(found, folds, strict=True) if own != fold))
        offered |= {
            at: candidates(group, trained.chances(group)) for at, (group, _) in enumerate(found) if folds[at] == fold
        }
    rows = {
        at: Judged(one.features, np.array([squashed(own) == found[at][1] for own in one.phrases], int), one.untrained())
        for at, one in offered.items()
    }
    held = [one for at, one in rows.items() if folds[at] == 0]
    rest = [one for at, one in rows.items() if folds[at]]
    if not (any(one.grades.any() for one in held) and any(one.grades.any() for one in rest)):
        return None
    trees = lambdamart.fit(rest, held)
    before = np.mean([one.grades[one.start.argmax()] for one in held])
    after = np.mean([one.grades[(one.start + trees.scores(one.features)).argmax()] for one in held])
    figures |= {"validation_untrained": round(float(before), 3), "validation_trained": round(float(after), 3)}
    return lambdamart.fit(held + rest, [], trees.count * 4 // 3).text if after > before else None


def overlap(found: str, right: str) -> float:
    """F1 over Han characters and other words."""
    ours, theirs = (Counter(words(spelled(all_words(one)))) for one in (found, right))
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def evaluate_concept(store: Store, given: Given) -> Report:
    rows = read(given)
    pairs = [
        (concept(store, text, titles, given.method, 1).concept or "", right)
        for text, titles, right in each(rows, "Mining")
    ]
    exact = [squashed(all_words(found)) == squashed(all_words(right)) for found, right in pairs]
    return Report(share("exact", exact) | mean("f1", [overlap(*pair) for pair in pairs]))
