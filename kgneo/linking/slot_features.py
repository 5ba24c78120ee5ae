"""An entity's relations and attributes as rows of features, with a column for each of the slot signals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.language import vectors
from kgneo.language.words import content_words, stem
from kgneo.linking.knowledge import Knowledge
from kgneo.linking.question import Context, Question
from kgneo.linking.signals import Signal
from kgneo.linking.slot_signals import ENTITY_SIGNALS, WORDING_SIGNALS, EntityMatch, WordingMatch
from kgneo.store.naming import as_list
from kgneo.store.neighbourhood import Neighbourhood, Slot

Matrix = vectors.Vectors
# How much of an entity's text is read, and how many of its aliases.
TEXT_CHARACTERS, TEXT_WORDS, ALIASES = 300, 80, 3
VALUE_CHARACTERS = 40
# A word in lower case of up to this many letters may be an abbreviation, and not a common noun.
ABBREVIATION_LETTERS = 3
SLOT_SIGNALS: list[Signal[Any]] = [*WORDING_SIGNALS, *ENTITY_SIGNALS]
COLUMNS = tuple(signal.name for signal in SLOT_SIGNALS)
COLUMN = {name: at for at, name in enumerate(COLUMNS)}
_TIME = re.compile(r"\d{4}|\d\s*[年月日天]|世纪|朝")


@dataclass
class Profile:
    """An entity's own words and slots. It does not depend on the question."""

    slots: list[Slot]
    # (slots, 3): the number of values, and whether they are times and numbers.
    values: Matrix
    words: list[str]
    stems: frozenset[str]
    vectors: Matrix
    concepts: frozenset[str]
    # Whether it is ever written in lower case, as a common noun is.
    common: bool


def profile(neighbourhood: Neighbourhood, known: Knowledge) -> Profile:
    if "profile" not in neighbourhood.memo:
        neighbourhood.memo["profile"] = _profile(neighbourhood, known)
    kept: Profile = neighbourhood.memo["profile"]
    return kept


def _profile(neighbourhood: Neighbourhood, known: Knowledge) -> Profile:
    entity = neighbourhood.entity
    rows = {slot: (count, False, False) for slot, count in neighbourhood.counts.items()}
    for name, value in entity.attributes.items():
        rows[Slot(name, attribute=True)] = (len(as_list(value)), *_value_kinds(as_list(value)))
    texts = [*entity.texts("description"), *entity.texts("name")[:1], *neighbourhood.documents[:1]]
    words = [word for text in texts for word in content_words(text[:TEXT_CHARACTERS])]
    words += [word for concept in entity.types for word in known.kind_words(concept)]
    words = list(dict.fromkeys(words))[:TEXT_WORDS]
    stems = frozenset(map(stem, words)) | frozenset(entity.properties.get("kg_words", "").split())
    common = any(
        len(name) > ABBREVIATION_LETTERS and name.isascii() and name.islower()
        for name in entity.texts("name") + entity.texts("aliases")[:ALIASES]
    )
    values = np.array(list(rows.values()), np.float32).reshape(-1, 3)
    return Profile(list(rows), values, words, stems, vectors.matrix(words), frozenset(entity.types), common)


def _value_kinds(values: list[Any]) -> tuple[bool, bool]:
    first = str(values[0])[:VALUE_CHARACTERS] if values else ""
    return bool(_TIME.search(first)), any(map(str.isdigit, first))


def own_nearness(context: Context, own: Profile) -> Matrix:
    """For each context word, how near the entity's own text comes to it."""
    near = (vectors.matrix(context.words) @ own.vectors.T).max(1, initial=0)
    near[[stem(word) in own.stems for word in context.words]] = 1
    return np.asarray(near)


class SlotScorer:
    """The features of some slots in one context. Those of the wording are computed once, for all the candidates."""

    def __init__(self, question: Question, context: Context, slots: Sequence[Slot], known: Knowledge) -> None:
        self._rows = {slot: at for at, slot in enumerate(slots)}
        self._features = np.zeros((len(slots), len(COLUMNS)), np.float32)
        if slots:
            self._wording = WordingMatch(question, context, slots, known)
            for signal in WORDING_SIGNALS:
                self._features[:, COLUMN[signal.name]] = signal.compute(self._wording)

    def of(self, own: Profile, own_near: Matrix) -> Matrix:
        """(slots, columns): all the features of an entity's slots."""
        rows = [self._rows[slot] for slot in own.slots]
        features = self._features[rows]
        if rows:
            match = EntityMatch(self._wording, rows, own.values, own_near)
            for signal in ENTITY_SIGNALS:
                features[:, COLUMN[signal.name]] = signal.compute(match)
        return features
