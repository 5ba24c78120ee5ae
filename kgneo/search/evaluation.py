"""Train and measure `link` and `search` on labelled questions."""

import time
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.labels import Given, each, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.fold import key
from kgneo.language.messages import message
from kgneo.linking import linking, weights
from kgneo.linking.knowledge import knowledge
from kgneo.linking.links import link
from kgneo.linking.question import Question
from kgneo.linking.resolve import named
from kgneo.maths.metrics import percentile, share
from kgneo.plans.schema import schema_of
from kgneo.plans.selection import Selection
from kgneo.results import Report, Search
from kgneo.search import answering, examples, teaching
from kgneo.search.answer_labels import AnsweredQuestion
from kgneo.search.parsing.vocabulary import Vocabulary
from kgneo.search.search import search
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import Relations, relations
from kgneo.store.writer import writing

# How firmly the default weights hold against the labels. Only rows with no answer can show where to draw the
# line, so with few of those, the weights stay and only words are learnt.
PRIOR_L2, RIGID_L2 = 20.0, 1e6
NIL_SHARE = 0.1
NIL_IMPORTANCE = 0.3
HIDDEN_IMPORTANCE = 0.1


# A share of the answers is reported for those at least this sure.
SURE = 0.9


@dataclass
class Labelled:
    """Any of `entities` is right, and with none, nothing is. `^` marks a relation followed from tail to head."""

    text: str
    entities: list[str]
    relations: list[str]
    mention: str | None = None

    def fits(self, slot: Slot, names: Relations) -> bool:
        wanted = [name.removeprefix("^") for name in self.relations if name.startswith("^") == slot.inverse]
        return slot.relation in wanted or any(key(name) in names.keys(slot.relation) for name in wanted)


def read_labels(store: Store, given: Given) -> list[Labelled]:
    return read_rows(given, ("text", "entity"), ("relation", "mention"), partial(_labelled, store))


def _labelled(store: Store, table: Table, cells: dict[str, Any]) -> Labelled:
    entities = [entity for name in table.split(cells["entity"]) for entity in named(store, name) or [name]]
    return Labelled(Question(cells["text"]).text, entities, table.split(cells["relation"]), cells["mention"] or None)


def read_questions(store: Store, given: Given) -> tuple[list[Labelled], list[AnsweredQuestion]]:
    """A table labels its questions with an entity and a relation, or else with only their answers."""

    def question(table: Table, cells: dict[str, Any]) -> Labelled | AnsweredQuestion:
        if "entity" in table.header.roles:
            return _labelled(store, table, cells)
        if "answer" not in table.header.roles:
            raise InputError(message("search.needs_labels"))
        return AnsweredQuestion.of(Question(cells["text"]).text, table.split(cells["answer"]))

    rows = read_rows(given, ("text",), ("entity", "relation", "mention", "answer"), question)
    return [row for row in rows if isinstance(row, Labelled)], [
        row for row in rows if isinstance(row, AnsweredQuestion)
    ]


def evaluate_link(store: Store, given: Given) -> Report:
    right, anywhere, false = [], [], []
    for row in each(read_labels(store, given), message("progress.linking")):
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
    labelled, answered = read_questions(store, given)
    searches, seconds = [], []
    for text in each([row.text for row in labelled] + [row.text for row in answered], message("progress.searching")):
        started = time.perf_counter()
        searches.append(search(store, text, 10, Selection()))
        seconds.append(time.perf_counter() - started)
    figures = _by_slots(store, labelled, searches) if labelled else _by_answers(store, answered, searches)
    return Report(figures | {"p95_ms": round(1000 * percentile(seconds, 95), 1)})


def _by_slots(store: Store, rows: list[Labelled], searches: list[Search]) -> dict[str, Any]:
    linked, right, answered, precise, false = [], [], [], [], []
    for row, found in zip(rows, searches, strict=True):
        answer = found.answer if found.answer and found.answer.values else None
        if not row.entities:
            false.append(answer is not None)
            continue
        linked.append(bool(found.links) and found.links[0].id in row.entities)
        if not row.relations:
            continue
        answered.append(answer is not None)
        if answer is None:
            right.append(False)
            continue
        slot = Slot(answer.relation or "", bool(answer.inverse))
        right.append(answer.entity in row.entities and row.fits(slot, relations(store)))
        precise.append(right[-1])
    figures = share("entity_accuracy", linked) | share("answer_accuracy", right) | share("answered", answered)
    return figures | share("answer_precision", precise) | share("nil_answered", false)


def _by_answers(store: Store, rows: list[AnsweredQuestion], searches: list[Search]) -> dict[str, Any]:
    verdicts, sure = [], []
    for row, found in zip(rows, searches, strict=True):
        if found.answer and found.answer.total > len(found.answer.values):
            found = search(store, row.text, min(found.answer.total, limits.RESULTS), Selection())
        verdicts.append(row.verdict(found.answer.values if found.answer else None))
        if found.answer and found.answer.confidence >= SURE:
            sure.append(verdicts[-1] == "right")
    figures = share("right_when_sure", sure)
    for verdict in ("silent", "wrong", "right"):
        figures = share(verdict, [given == verdict for given in verdicts]) | figures
    return figures


def train_search(store: Store, given: Given) -> Report:
    """Learn which words ask for which relation. It replaces any earlier training."""
    labelled, answered = read_questions(store, given)
    labelled = [row for row in labelled if row.relations or not row.entities]
    answerable = [row for row in answered if row.answers]
    lessons = list(
        filter(None, (teaching.lesson(store, row) for row in each(answerable, message("progress.finding_the_answers"))))
    )
    nil = [Labelled(row.text, [], []) for row in answered if not row.answers]
    lookups = [
        Labelled(lesson.reading.question.text, [lesson.mention.id], [str(chain[0]) for chain in lesson.chains])
        for lesson in lessons
        if all(len(chain) == 1 for chain in lesson.chains)
    ]
    data, usable = _fit_slots(store, [*labelled, *lookups, *nil])
    taught = teaching.teach(store, Vocabulary(store, schema_of(store), taught={}), lessons)
    usable = len(lessons) or usable
    if not usable:
        raise InputError(message("search.no_chain" if answered else "search.no_slot"))
    data["framing"] = sorted(taught.framing)
    data["wordings"] = {
        wording: [[sense.term.name, sense.term.is_relation, sense.by_head] for sense in senses]
        for wording, senses in taught.wordings.items()
    }
    with writing(store) as writer:
        writer.write(models.save("search", models.Model(data)))
    unanswerable = len(nil) + sum(not row.entities for row in labelled)
    counts = {"questions": usable, "with no answer": unanswerable, "relations": len(data["words"])}
    missed = len(labelled) + len(answered) - usable - unanswerable
    notes: list[str] = [message("search.taught_nothing", count=missed)] if missed else []
    return Report(counts | {"wordings": len(taught.wordings)}, notes=notes)


def _fit_slots(store: Store, rows: list[Labelled]) -> tuple[dict[str, Any], int]:
    """The linker's weights for one slot of one entity, and the number of rows that had such a slot."""
    known = knowledge(store)
    by_language: dict[str, list[examples.Example]] = defaultdict(list)
    usable = 0
    for row in each(rows, message("progress.reading_questions")):
        reading = linking.read(store, Question(row.text))
        fits = partial(row.fits, names=known.relations)
        new = list(examples.answer_examples(reading, known, row.entities, fits, HIDDEN_IMPORTANCE))
        if not row.entities:
            by_language[reading.question.language] += [replace(example, importance=NIL_IMPORTANCE) for example in new]
        elif new and new[0].right.any():
            by_language[reading.question.language] += new
            usable += 1
    l2 = PRIOR_L2 if sum(not row.entities for row in rows) >= NIL_SHARE * len(rows) else RIGID_L2
    fitted: dict[str, dict[str, float]] = {}
    learnt: dict[str, dict[str, float]] = defaultdict(dict)
    for language, own in by_language.items() if usable else ():
        if own:
            prior = {name: weights.ANSWER[language][name] for name in answering.FEATURES}
            fitted[language], words = examples.fit(own, prior, dict.fromkeys(prior, l2), learn_words=True)
            for slot, cues in words.items():
                learnt[slot] |= cues
    return {"answer": fitted, "words": learnt}, usable
