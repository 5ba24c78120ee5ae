"""How well the words around a mention suit a candidate: its concepts, its own text and its relations."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgneo.language import vectors
from kgneo.language.fold import has_han
from kgneo.language.words import stem
from kgneo.linking.knowledge import Knowledge
from kgneo.linking.mention_signals import Mention
from kgneo.linking.question import FILLERS, Context
from kgneo.linking.signals import Signal, is_everyday
from kgneo.linking.slot_features import COLUMN, COLUMNS, Matrix, Profile
from kgneo.linking.slot_signals import SAME_WORD

# `answerable` is a softplus of the best slot's log odds, shifted, cut and scaled by these to run from 0 to 3.
SLOT_SHIFT, HIGHEST_SLOT_SCORE, SLOT_SCALE = 2, 12, 4
NO_SLOT_SCORE = -30
# The rarity that counts as one word of the entity's text.
USUAL_RARITY = 4


def context_topics(context: Context, known: Knowledge) -> dict[str, float]:
    """v(m): the concept vectors of the context's words, each divided by its distance, scaled to unit length."""
    topics: dict[str, float] = defaultdict(float)
    for word, distance in zip(context.words, context.distances, strict=True):
        for concept, strength in known.concepts(word).items():
            topics[concept] += strength / distance
    length = math.hypot(*topics.values())
    return {concept: strength / length for concept, strength in topics.items()}


@dataclass
class ContextFit:
    """A candidate beside the words around its mention."""

    mention: Mention
    context: Context
    topics: dict[str, float]
    known: Knowledge
    profile: Profile
    inexact: bool
    # (words,): how near the entity's own text comes to each word of the context.
    nearness: Matrix
    # (slots, columns): the features of the entity's slots.
    slots: Matrix

    @property
    def among_keywords(self) -> bool:
        return self.mention.among_keywords and not self.mention.given

    @cached_property
    def strangers(self) -> list[str]:
        """The words that touch the mention, and that neither the entity's text nor the schema explains."""
        unexplained = (self.context.words[at] for at in self.context.touching if self.nearness[at] < SAME_WORD)
        return [word for word in unexplained if word not in FILLERS and stem(word) not in self.known.schema_words]

    @cached_property
    def latin_strangers(self) -> list[str]:
        return [word for word in self.strangers if not has_han(word)]

    def best_slot(self, signal: str) -> float:
        return float(self.slots[:, COLUMN[signal]].max(initial=0))


def _concept_cosine(fit: ContextFit) -> float:
    concepts = fit.profile.concepts
    return sum(fit.topics.get(concept, 0) for concept in concepts) / math.sqrt(max(len(concepts), 1))


def _text_words(fit: ContextFit) -> float:
    shared = [word for word, nearness in zip(fit.context.words, fit.nearness, strict=True) if nearness > SAME_WORD]
    return math.log1p(sum(vectors.rarity(word) / USUAL_RARITY for word in shared))


def _answerable(fit: ContextFit) -> float:
    """How surely the context asks for one of the entity's slots."""
    if not fit.context.words:
        return 0
    weights = fit.known.answer_weights[fit.mention.question.language]
    scores = fit.slots @ np.array([weights.get(name, 0) for name in COLUMNS], np.float32)
    best = min(float(scores.max(initial=NO_SLOT_SCORE)) + SLOT_SHIFT, HIGHEST_SLOT_SCORE)
    return math.log1p(math.exp(best)) / SLOT_SCALE


def _says_nothing(fit: ContextFit) -> bool:
    """Whether there is a question, and the entity is only ever the value of others' facts."""
    return bool(fit.context.words and fit.profile.slots) and all(slot.inverse for slot in fit.profile.slots)


def _unexplained(fit: ContextFit) -> float:
    """How much of the context is left over, by the entity's text and the slot that explains most."""
    if len(fit.slots):
        return float(fit.slots[:, COLUMN["unexplained"]].min())
    return math.log1p((1 - fit.nearness).sum())


def _names_beside(fit: ContextFit) -> int:
    return sum(not is_everyday(word) for word in fit.latin_strangers)


CONTEXT_SIGNALS: list[Signal[ContextFit]] = [
    Signal("concepts", 2, _concept_cosine, "concepts"),
    Signal("text", 1, lambda fit: fit.nearness.max(initial=0), "text"),
    Signal("text_words", 1.5, _text_words, "text"),
    Signal("text_touching", 0.5, lambda fit: fit.nearness[fit.context.touching].max(initial=0), "text"),
    Signal("answerable", 1, _answerable, "relations"),
    Signal("asks_relation", 1, lambda fit: fit.best_slot("name_units"), "relations"),
    Signal("asks_near", 1, lambda fit: fit.best_slot("asked_near"), "relations"),
    Signal("says_nothing", 0, _says_nothing, "relations"),
    Signal("plain_unexplained", -1, lambda fit: fit.mention.plainness * _unexplained(fit), "mention"),
    Signal("plain_keywords", -1, lambda fit: fit.mention.plainness if fit.among_keywords else 0, "mention"),
    Signal("common_keyword", -1, lambda fit: fit.among_keywords and fit.profile.common, "mention"),
    Signal("keyword_beside", 0, lambda fit: len(fit.latin_strangers) if fit.among_keywords else 0, "mention"),
    Signal("inexact_keywords", 0, lambda fit: fit.among_keywords and fit.inexact, "mention"),
    Signal("stranger_beside", -0.5, lambda fit: len(fit.latin_strangers), "mention"),
    Signal("name_beside", -1, _names_beside, "mention"),
    Signal("inexact_beside", -1, lambda fit: fit.inexact and bool(fit.strangers), "mention"),
]
