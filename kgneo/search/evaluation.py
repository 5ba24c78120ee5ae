"""Train and measure `link` and `search` on labelled questions."""

import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.fold import key
from kgneo.linking import linking, weights
from kgneo.linking.knowledge import knowledge
from kgneo.linking.links import link
from kgneo.linking.question import Question
from kgneo.linking.resolve import named
from kgneo.maths.metrics import percentile, share
from kgneo.plans.selection import Selection
from kgneo.results import Report
from kgneo.search import answering, examples
from kgneo.search.search import search
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import Relations, relations
from kgneo.store.writer import writing

# How firmly the default weights hold against the labels. Only rows with no answer can show where to draw the
# line, so with few of those, the weights stay and only words are learnt.
STIFFNESS, RIGID = 20.0, 1e6
NIL_SHARE = 0.1
NIL_IMPORTANCE = 0.3
HIDDEN_IMPORTANCE = 0.1


@dataclass
class Labelled:
    """Any of `entities` is right, and with none, nothing is. `^` marks a relation followed from tail to head."""

    text: str
    entities: list[str]
    relations: list[str]
    mention: str | None

    def fits(self, slot: Slot, names: Relations) -> bool:
        wanted = [one.removeprefix("^") for one in self.relations if one.startswith("^") == slot.inverse]
        return slot.relation in wanted or any(key(one) in names.keys(slot.relation) for one in wanted)


def read_labels(store: Store, given: Given) -> list[Labelled]:
    def labelled(table: Table, cells: dict[str, Any]) -> Labelled:
        entities = [found for one in table.split(cells["entity"]) for found in named(store, one) or [one]]
        return Labelled(
            Question(cells["text"]).text, entities, table.split(cells["relation"]), cells["mention"] or None
        )

    return read_rows(given, ("text", "entity"), ("relation", "mention"), labelled)


def evaluate_link(store: Store, given: Given) -> Report:
    right, anywhere, false = [], [], []
    for row in each(read_labels(store, given), "Linking"):
        try:
            found = [one.id for one in link(store, row.text, row.mention, 10, Selection())]
        except InputError:  # The mention is not in the text.
            found = []
        if row.entities:
            right.append(bool(found) and found[0] in row.entities)
            anywhere.append(any(one in row.entities for one in found))
        else:
            false.append(bool(found))
    return Report(share("entity_accuracy", right) | share("entity_among_links", anywhere) | share("nil_linked", false))


def evaluate_search(store: Store, given: Given) -> Report:
    entity, both, answered, precise, false, seconds = [], [], [], [], [], []
    for row in each(read_labels(store, given), "Searching"):
        started = time.perf_counter()
        found = search(store, row.text, 10, Selection(), [])
        seconds.append(time.perf_counter() - started)
        answer = found.answer
        if not row.entities:
            false.append(answer is not None)
            continue
        entity.append(bool(found.links) and found.links[0].id in row.entities)
        if row.relations:
            slot = Slot(answer.relation, answer.inverse) if answer and answer.entity in row.entities else None
            both.append(slot is not None and row.fits(slot, relations(store)))
            answered.append(answer is not None)
            precise += [both[-1]] * answered[-1]
    figures = share("entity_accuracy", entity) | share("answer_accuracy", both) | share("answered", answered)
    figures |= share("answer_precision", precise) | share("nil_answered", false)
    return Report(figures | {"p95_ms": round(1000 * percentile(seconds, 95), 1)})


def train_search(store: Store, given: Given) -> Report:
    """Learn which words ask for which relation. It replaces any earlier training."""
    rows = [row for row in read_labels(store, given) if row.relations or not row.entities]
    known = knowledge(store)
    found: dict[str, list[examples.Example]] = defaultdict(list)
    usable = 0
    for row in each(rows, "Reading questions"):
        reading = linking.read(store, Question(row.text))
        new = list(
            examples.answer_examples(
                reading, known, row.entities, partial(row.fits, names=known.relations), HIDDEN_IMPORTANCE
            )
        )
        reachable = bool(new) and bool(new[0].right.any())
        usable += reachable
        for example in new if not row.entities else ():
            example.importance = NIL_IMPORTANCE
        found[reading.question.language] += new if reachable or not row.entities else []
    if not usable:
        raise InputError(
            "No row names an entity that its text links to, with a relation that this entity has. Check the "
            "columns entity and relation; write ^ before a relation that is followed from tail to head."
        )
    nil = sum(not row.entities for row in rows)
    stiffness = STIFFNESS if nil >= NIL_SHARE * len(rows) else RIGID
    fitted: dict[str, dict[str, float]] = {}
    learnt: dict[str, dict[str, float]] = defaultdict(dict)
    for language in [one for one in found if found[one]]:
        prior = {name: weights.ANSWER[language][name] for name in answering.FEATURES}
        fitted[language], words = examples.fit(
            found[language], prior, dict.fromkeys(prior, stiffness), learn_words=True
        )
        for slot, cues in words.items():
            learnt[slot] |= cues
    with writing(store) as writer:
        writer.write(models.save("search", models.Model({"answer": fitted, "words": learnt})))
    missed = len(rows) - usable - nil
    notes = [f"{missed:,} rows taught nothing: their entity was not found in the text, or lacks their relation."]
    return Report({"questions": usable, "with no answer": nil, "relations": len(learnt)}, notes=notes * bool(missed))
