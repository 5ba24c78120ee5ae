"""Choose the entity and the slot that a question asks about."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kgneo.language.words import stem
from kgneo.linking.candidates import Candidate
from kgneo.linking.knowledge import Knowledge, slot_key
from kgneo.linking.linking import Reading
from kgneo.linking.question import Question, Span
from kgneo.linking.slot_features import COLUMNS, Matrix, SlotScorer, own_nearness, profile
from kgneo.store.neighbourhood import Slot

SUBJECT = (
    "bias",
    "link",
    "weak_link",
    "unsure_link",
    "behind",
    "no_question",
    "stranger_beside",
    "name_beside",
    "inexact",
    "inexact_beside",
    "ordinary",
    "other_links",
)
FEATURES = COLUMNS + SUBJECT
# A candidate this far short of a link is not asked for an answer.
WEAKEST = -4.0
# Words that stand in questions about any relation, and so should teach nothing alone.
_EMPTY = frozenset("_ the a an is was what whats which of s 的 是 什 么 吗 你 知 道 请 问".split())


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
    line = [*question.tokens[: span.start], "_", *question.tokens[span.end :]]
    grams = [*zip(line, strict=True), *pairwise(line)]
    return list(dict.fromkeys(" ".join(map(stem, gram)) for gram in grams if not _EMPTY.issuperset(gram)))


def options(reading: Reading, known: Knowledge, subjects: list[Candidate] | None = None) -> list[Options]:
    question = reading.question
    best = max((one.score for one in reading.candidates), default=0)
    found = []
    for one in reading.candidates if subjects is None else subjects:
        rows = reading.slots[one.id, one.span]
        if len(rows) and one.score > WEAKEST:
            context = question.context(one.span)
            subject = (
                1,
                min(one.score, 12),
                min(one.score, 0),
                min(one.score - 4, 0),
                best - one.score,
                not (context.words or context.kind or set(question.asks) - {"person"}),
                one.features["stranger_beside"],
                one.features["name_beside"],
                "exact" not in one.features,
                one.features["inexact_beside"],
                not one.features["name_like"] and not context.kind,
                min(sum(not other.span.overlaps(one.span) for other in reading.chosen), 2),
            )
            features = np.hstack([rows, np.tile(np.array(subject, np.float32), (len(rows), 1))])
            slots = profile(reading.entities[one.id], known).slots
            found.append(Options(one, slots, features, cues(question, one.span)))
    return found


def scores(found: Options, known: Knowledge, language: str) -> Matrix:
    total = found.features @ np.array([known.answer_weights[language].get(name, 0) for name in FEATURES], np.float32)
    if known.learnt:
        for at, slot in enumerate(found.slots):
            if learnt := known.learnt.get(slot_key(slot)):
                total[at] += sum(learnt.get(cue, 0) for cue in found.cues)
    return total


def choose(reading: Reading, known: Knowledge) -> Choice | None:
    """The likeliest reading, however unlikely."""
    choices = []
    for found in options(reading, known):
        total = scores(found, known, reading.question.language)
        choices.append(Choice(found.subject, found.slots[int(total.argmax())], float(total.max())))
    return min(choices, key=lambda one: (-one.score, one.subject.id), default=None)


def among_others(reading: Reading, subject: Candidate, mentions: list[Candidate], known: Knowledge) -> list[Choice]:
    """One mention's relations, likeliest first, when the other mentions are further conditions and not context."""
    question, own = reading.question, profile(reading.entities[subject.id], known)
    context = question.context(subject.span, *(one.span for one in mentions if one is not subject))
    rows = SlotScorer(question, context, own.slots, known).of(own, own_nearness(context, own))
    alone = replace(reading, candidates=[subject], slots={(subject.id, subject.span): rows}, chosen=[])
    choices = [
        Choice(subject, slot, score)
        for found in options(alone, known)
        for slot, score in zip(found.slots, scores(found, known, question.language).tolist(), strict=True)
        if not slot.attribute
    ]
    return sorted(choices, key=lambda one: -one.score)
