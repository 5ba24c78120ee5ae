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
from kgneo.language.messages import message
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

MIN_ROWS = 20
# The filter needs more rows than the labeller, to tell whether it helps.
MIN_ROWS_FOR_FILTER = 100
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
        labelled = [
            (Group.of(text, titles, patterns), squashed(all_words(right))) for text, titles, right in read(given)
        ]
    else:
        require_log(store)
        groups = [Group.of(asked.text, asked.titles, patterns) for asked in searches.asked(store, behaviour(store))]
        labelled = [
            (group, squashed(group.core if group.core != group.query else by_alignment(group))) for group in groups
        ]
    labelled = [(group, right) for group, right in labelled if group.query and right]
    if len(labelled) < MIN_ROWS:
        raise InputError(message("trends.too_few_queries", needed=MIN_ROWS, count=len(labelled)))
    return labelled


def train_concept(store: Store, given: Given) -> Report:
    if given.method == "giant":
        from kgneo.trends.giant import train

        return train(store, examples(store, given))
    given.choose("default", "crf", "giant")
    labelled = examples(store, given)
    figures: dict[str, Any] = {"queries": len(labelled)}
    trees = _filter(labelled, figures) if given.labels is not None and len(labelled) >= MIN_ROWS_FOR_FILTER else None
    model = models.Model({"trees": trees}, {"labeller": np.frombuffer(labeller.fit(labelled), np.uint8)})
    with writing(store) as writer:
        writer.write(
            models.save("concept", model), statement("store/set_fingerprint", names=["topics"], fingerprint="stale")
        )
    unused = message("trends.filter_unused")
    return Report(figures, notes=[] if trees else [unused])


def _filter(labelled: list[tuple[Group, str]], figures: dict[str, Any]) -> str | None:
    """Trees over the candidates. Each query's labeller never saw it; a quarter of the queries count the trees."""
    folds = [zlib.adler32(right.encode()) % FOLDS for _, right in labelled]
    offered: dict[int, Candidates] = {}
    for fold in each(sorted(set(folds)), message("progress.training_labeller")):
        trained = Labeller(
            labeller.fit(example for example, example_fold in zip(labelled, folds, strict=True) if example_fold != fold)
        )
        offered |= {
            index: candidates(group, trained.probabilities(group))
            for index, (group, _) in enumerate(labelled)
            if folds[index] == fold
        }
    rows = {
        index: Judged(
            example.features,
            np.array([squashed(phrase) == labelled[index][1] for phrase in example.phrases], int),
            example.untrained(),
        )
        for index, example in offered.items()
    }
    held = [example for index, example in rows.items() if folds[index] == 0]
    rest = [example for index, example in rows.items() if folds[index]]
    if not (any(example.grades.any() for example in held) and any(example.grades.any() for example in rest)):
        return None
    trees = lambdamart.fit(rest, held)
    before = np.mean([example.grades[example.start.argmax()] for example in held])
    after = np.mean([example.grades[(example.start + trees.scores(example.features)).argmax()] for example in held])
    figures |= {"validation_untrained": round(float(before), 3), "validation_trained": round(float(after), 3)}
    return lambdamart.fit(held + rest, [], trees.count * FOLDS // (FOLDS - 1)).text if after > before else None


def overlap(predicted: str, right: str) -> float:
    """F1 over Han characters and other words."""
    ours, theirs = (Counter(words(spelled(all_words(text)))) for text in (predicted, right))
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def evaluate_concept(store: Store, given: Given) -> Report:
    rows = read(given)
    pairs = [
        (concept(store, text, titles, given.method, 1).concept or "", right)
        for text, titles, right in each(rows, message("progress.mining"))
    ]
    exact = [squashed(all_words(predicted)) == squashed(all_words(right)) for predicted, right in pairs]
    return Report(share("exact", exact) | mean("f1", [overlap(*pair) for pair in pairs]))
