"""Choose the entity and the slot that a question asks about."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kgneo.language.words import stem
from kgneo.linking.candidates import Candidate
from kgneo.linking.knowledge import Knowledge, slot_key
from kgneo.linking.linking import Reading
from kgneo.linking.matching import EXACT
from kgneo.linking.question import Context, Question, Span
from kgneo.linking.signals import Signal
from kgneo.linking.slot_features import SLOT_SIGNALS, Matrix, profile
from kgneo.store.neighbourhood import Slot

# A candidate this far short of a link is not asked for an answer.
WEAKEST = -4.0
# A link is sure from this score on. Other links count up to this number.
SURE_LINK, MOST_OTHER_LINKS = 4, 2
# Words that stand in questions about any relation, and so should teach nothing alone.
_EMPTY = frozenset("_ the a an is was what whats which of s 的 是 什 么 吗 你 知 道 请 问".split())


@dataclass
class Subject:
    """A candidate, as the entity that a question asks about."""

    candidate: Candidate
    context: Context
    reading: Reading
    best_score: float


def _asks_nothing(subject: Subject) -> bool:
    return not (subject.context.words or subject.context.kind or set(subject.reading.question.asks) - {"person"})


def _other_links(subject: Subject) -> int:
    count = sum(not other.span.overlaps(subject.candidate.span) for other in subject.reading.chosen)
    return min(count, MOST_OTHER_LINKS)


# These are the same for all the slots of a candidate.
SUBJECT_SIGNALS: list[Signal[Subject]] = [
    Signal("bias", 0, lambda _: 1),
    Signal("weak_link", 1, lambda subject: min(subject.candidate.score, 0)),
    Signal("unsure_link", 0.5, lambda subject: min(subject.candidate.score - SURE_LINK, 0)),
    Signal("behind", -0.5, lambda subject: subject.best_score - subject.candidate.score),
    Signal("no_question", -10, _asks_nothing),
    Signal("stranger_beside", -0.5, lambda subject: subject.candidate.features["stranger_beside"]),
    Signal("name_beside", -0.5, lambda subject: subject.candidate.features["name_beside"]),
    Signal("inexact", -0.7, lambda subject: subject.candidate.match.kind != EXACT),
    Signal("inexact_beside", -2, lambda subject: subject.candidate.features["inexact_beside"]),
    Signal("ordinary", 0, lambda subject: not subject.candidate.features["name_like"] and not subject.context.kind),
    Signal("other_links", 0, _other_links),
]
SIGNALS = [*SLOT_SIGNALS, *SUBJECT_SIGNALS]
FEATURES = tuple(signal.name for signal in SIGNALS)


@dataclass
class Options:
    """The slots of one candidate, with a row of features for each."""

    subject: Candidate
    slots: list[Slot]
    features: Matrix
    cues: list[str]


def cues(question: Question, span: Span) -> list[str]:
    """What a trained model looks at: the words around the mention, and the pairs that they form."""
    line = [*question.tokens[: span.start], "_", *question.tokens[span.end :]]
    grams = [*zip(line, strict=True), *pairwise(line)]
    return list(dict.fromkeys(" ".join(map(stem, gram)) for gram in grams if not _EMPTY.issuperset(gram)))


def options(reading: Reading, known: Knowledge, subjects: list[Candidate] | None = None) -> list[Options]:
    question = reading.question
    best = max((candidate.score for candidate in reading.candidates), default=0)
    offered = []
    for candidate in reading.candidates if subjects is None else subjects:
        rows = reading.slots[candidate.id, candidate.span]
        if len(rows) and candidate.score > WEAKEST:
            subject = Subject(candidate, question.context(candidate.span), reading, best)
            shared = [signal.compute(subject) for signal in SUBJECT_SIGNALS]
            features = np.hstack([rows, np.tile(np.array(shared, np.float32), (len(rows), 1))])
            slots = profile(reading.entities[candidate.id], known).slots
            offered.append(Options(candidate, slots, features, cues(question, candidate.span)))
    return offered


def scores(offered: Options, known: Knowledge, language: str) -> Matrix:
    """The log odds of each slot. Weights go by name, so a model that was trained with other signals still serves."""
    weights = known.answer_weights[language]
    total = offered.features @ np.array([weights.get(name, 0) for name in FEATURES], np.float32)
    if known.learnt:
        for at, slot in enumerate(offered.slots):
            if learnt := known.learnt.get(slot_key(slot)):
                total[at] += sum(learnt.get(cue, 0) for cue in offered.cues)
    return total
