"""Choose the entity and the slot that a question asks about."""

from dataclasses import dataclass

import numpy as np

from kgneo.search.candidates import Candidate
from kgneo.search.knowledge import Knowledge, slot_key
from kgneo.search.linking import Reading
from kgneo.search.question import Question, Span
from kgneo.search.slot_features import COLUMNS, Matrix, profile
from kgneo.store.neighbourhood import Slot
from kgneo.text.fold import has_han
from kgneo.text.words import stem

SUBJECT = ("bias", "link", "weak_link", "behind", "no_question", "han", "stranger_beside", "name_beside", "inexact")
FEATURES = COLUMNS + SUBJECT
# A candidate this far short of a link is not asked for an answer.
WEAKEST = -4.0


@dataclass
class Options:
    """The slots of one candidate, with a row of features for each."""

    subject: Candidate
    slots: list[Slot]
    features: Matrix
    cues: list[str]


@dataclass
class Choice:
    """A score above 0 means that this reading is likelier than there being no answer in the graph."""

    subject: Candidate
    slot: Slot
    score: float


def cues(question: Question, span: Span) -> list[str]:
    """What a trained model looks at: the words around the mention, and the pairs that they form."""
    line = [*map(stem, question.tokens[: span.start]), "_", *map(stem, question.tokens[span.end :])]
    pairs = [first + ("" if has_han(first) else " ") + second for first, second in zip(line, line[1:], strict=False)]
    return list(dict.fromkeys([*line, *pairs]))


def options(reading: Reading, known: Knowledge) -> list[Options]:
    question = reading.question
    best = max((one.score for one in reading.candidates), default=0)
    found = []
    for one in reading.candidates:
        rows = reading.slots[one.id, one.span]
        if len(rows) and one.score > WEAKEST:
            subject = (
                1,
                min(one.score, 12),
                min(one.score, 0),
                best - one.score,
                not question.context(one.span).words and not question.asks,
                question.language == "zh",
                one.features["stranger_beside"],
                one.features["name_beside"],
                "exact" not in one.features,
            )
            features = np.hstack([rows, np.tile(np.array(subject, np.float32), (len(rows), 1))])
            slots = profile(reading.entities[one.id], known).slots
            found.append(Options(one, slots, features, cues(question, one.span)))
    return found


def scores(found: Options, known: Knowledge) -> Matrix:
    total = found.features @ np.array([known.answer_weights.get(name, 0) for name in FEATURES], np.float32)
    if known.learnt:
        for at, key in enumerate([*map(slot_key, found.slots), ""]):
            # The weights under the empty key count for every slot.
            if learnt := known.learnt.get(key):
                total[at if key else slice(None)] += sum(learnt.get(cue, 0) for cue in found.cues)
    return total


def choose(reading: Reading, known: Knowledge) -> Choice | None:
    """The likeliest reading, however unlikely."""
    choices = []
    for found in options(reading, known):
        total = scores(found, known)
        choices.append(Choice(found.subject, found.slots[int(total.argmax())], float(total.max())))
    return min(choices, key=lambda one: (-one.score, one.subject.id), default=None)
