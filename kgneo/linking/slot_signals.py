"""The signals of a slot: how well the words around a mention ask for one relation or attribute of an entity.

A "nearness" runs from 0 to 1. Arrays of nearness have the shape (words of the context, slots).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgneo.language import vectors
from kgneo.language.words import stem
from kgneo.linking.knowledge import CUES, FAR, PATH, Knowledge, Wording, units
from kgneo.linking.question import ASKS, FILLERS, Context, Question
from kgneo.linking.signals import Signal
from kgneo.store.neighbourhood import Slot

Matrix = vectors.Vectors
# From this nearness on, two words count as the same.
SAME_WORD = 0.9
# A word starts to count as a slot's name at this nearness, and counts fully at `SAME_WORD`.
NAMING_WORD = 0.7
# A name counts as spoken when its words are this near on average.
NAME_SPOKEN = 0.5
# A word whose `vectors.rarity` is above this is taken for a name.
NAME_RARITY = 6
# A slot has "many" values in full once the logarithm of their number reaches this, at about 20.
MANY_LOG_VALUES = 3
MIDDLING_NEARNESS = 0.3
MOST_UNEXPLAINED = 2
# Given the mention's role and who acts in the relation: 1 if the mention is the tail, -1 if it is the head.
_INVERSE: dict[tuple[str, str | None], int] = {
    ("owner", None): -1,
    ("owner", "head"): 1,
    ("patient", None): -1,
    ("patient", "head"): 1,
    ("agent", "head"): -1,
    ("agent", "tail"): 1,
    ("value", None): 1,
}


class Overlap(NamedTuple):
    """How much of a slot's name the context spells out, and the other way round."""

    of_name: float = 0
    is_whole: bool = False
    of_context: float = 0


class WordingMatch:
    """Some slots' words beside a context. All the candidates of a mention share it."""

    def __init__(self, question: Question, context: Context, slots: Sequence[Slot], known: Knowledge) -> None:
        self.question, self.context, self.slots, self.known = question, context, slots, known
        self.wordings = wordings = [known.wording(slot) for slot in slots]
        count = len(context.words)
        self.importance = np.array([vectors.rarity(word) for word in context.words], np.float32)
        self.importance /= max(self.importance.sum(), 1e-9)

        # Each slot has a row of words for each of its names, and then the rows PATH, FAR and CUES.
        places = np.concatenate([wording.places for wording in wordings])
        strengths = np.concatenate([wording.weights for wording in wordings])
        ends = np.cumsum([len(wording.places) for wording in wordings])
        starts = np.concatenate([[0], ends[:-1]])
        is_name = np.ones(len(places), np.float32)
        is_name[np.concatenate([ends + PATH, ends + FAR, ends + CUES])] = 0

        hints = [word for asked in question.asks for word in ASKS[asked][1].split()]
        similarities = known.similarities(context.words + hints)
        hinted = similarities[count:].max(0, initial=0)[None]
        # (words, rows, places in a row). The last word stands for all that the question words hint at.
        near = np.concatenate([similarities[:count], hinted])[:, places] * np.sqrt(strengths)
        by_word = near.max(2)
        to_name = np.maximum.reduceat(by_word * is_name, starts, axis=1)
        to_path, to_far, to_cues = (by_word[:, ends + row] for row in (PATH, FAR, CUES))
        self.to_name, self.hints_to_name = to_name[:count], to_name[count]
        self.to_far, self.hints_to_far = to_far[:count], to_far[count]
        self.to_cues = to_cues[:count]
        self.named = np.maximum(to_name, to_path)[:count]
        self.explained = np.maximum(self.named, np.maximum(self.to_far, self.to_cues))

        covered = near[:count].max(0, initial=0).sum(1) / np.maximum((strengths > 0).sum(1), 1)
        self.name_covered = np.maximum.reduceat(covered * is_name, starts)
        inverse_covered = covered[ends + PATH - 1] * [wording.ends_inverse for wording in wordings]
        # Whether the context uses the name of the inverse itself, about which the grammar says nothing.
        self.turned = (inverse_covered > NAME_SPOKEN) & (inverse_covered >= self.name_covered)

        centre = vectors.unit(self.importance @ vectors.matrix(context.words))
        cosines = np.array([wording.centres for wording in wordings]) @ centre
        self.name_cosine, self.path_cosine, self.far_cosine = cosines.T
        asked_units = units(context.words)
        self.overlaps = [_overlap(wording, asked_units, question.whole) for wording in wordings]


def _overlap(wording: Wording, asked: frozenset[str], line: str) -> Overlap:
    best = Overlap()
    for name_units, phrase in zip(wording.units, wording.phrases, strict=True):
        if shared := len(name_units & asked):
            is_whole = shared == len(name_units) and (phrase.isascii() or phrase in line)
            best = max(best, Overlap(shared / len(name_units), is_whole, shared / len(asked)))
    return best


WORDING_SIGNALS: list[Signal[WordingMatch]] = [
    Signal("name_units", 0.5, lambda match: [overlap.of_name for overlap in match.overlaps]),
    Signal("name_whole", 0.5, lambda match: [overlap.is_whole for overlap in match.overlaps]),
    Signal("asked_units", 0.5, lambda match: [overlap.of_context for overlap in match.overlaps]),
    Signal("name_near", 0.5, lambda match: match.name_covered),
    # Answers give it no weight, but the link's signal `asks_near` reads it.
    Signal("asked_near", 0.5, lambda match: match.importance @ match.to_name),
    Signal("cue_near", 3, lambda match: match.to_cues.max(0, initial=0)),
    Signal("focus_far", 0.5, lambda match: match.to_far[match.context.focus].max(0, initial=0)),
    Signal("focus_name", 0.5, lambda match: match.to_name[match.context.focus].max(0, initial=0)),
    Signal("name_vector", 0.5, lambda match: match.name_cosine),
    Signal("path_vector", 0.5, lambda match: match.path_cosine),
    Signal("far_vector", 0.5, lambda match: match.far_cosine),
    Signal("asks_name", 0.5, lambda match: match.hints_to_name),
    Signal("asks_far", 0.5, lambda match: match.hints_to_far),
    Signal("relation_share", 0, lambda match: [wording.share for wording in match.wordings]),
    Signal("inverse", 0, lambda match: [slot.inverse for slot in match.slots]),
    Signal("attribute", 0, lambda match: [slot.attribute for slot in match.slots]),
]


class EntityMatch:
    """One entity's slots, which are `rows` of a `WordingMatch`.

    `values` is (slots, 3): the number of values, and whether they are times and numbers. `text_nearness` is (words,):
    how near the entity's own text comes to each word of the context.
    """

    def __init__(self, wording: WordingMatch, rows: list[int], values: Matrix, text_nearness: Matrix) -> None:
        self.context, self.asks, self.known = wording.context, wording.question.asks, wording.known
        self.slots, self.text_nearness = [wording.slots[row] for row in rows], text_nearness
        self.counts, is_time, is_number = values.T
        self.log_counts = np.log(np.maximum(self.counts, 1))
        self.is_attribute = np.array([slot.attribute for slot in self.slots], np.float32)
        self.many = np.minimum(self.log_counts / MANY_LOG_VALUES, 1) * (1 - self.is_attribute)
        # Whether the values are of the kind that the question word asks for; and whether that can be told.
        self.is_wanted = is_time if "time" in self.asks else is_number if "number" in self.asks else 1 - is_number
        asks_for_kind = not {"time", "number", "person", "place"}.isdisjoint(self.asks)
        self.is_checked = self.is_attribute if asks_for_kind else np.zeros_like(self.is_attribute)

        self.named, self.explained = wording.named[:, rows], wording.explained[:, rows]
        self.name_covered = wording.name_covered[rows].astype(np.float32)
        self.missing = 1 - np.maximum(self.explained, text_nearness[:, None])
        self.missing *= np.array([_weight(word) for word in self.context.words], np.float32)[:, None]
        self.worst_missing = self.missing.max(0, initial=0)
        # Whether the slot's name has one of the words, other than the name of a type.
        is_telling = np.array([stem(word) not in self.known.type_words for word in self.context.words])
        self.has_word = (_naming(self.named) * is_telling[:, None]).max(0, initial=0)
        self.agreement = np.array([_agreement(wording, row) for row in rows], np.float32)


def _weight(word: str) -> float:
    """How much it matters that a word goes unexplained. One Han character is mostly a verb or a measure word."""
    return 0 if word in FILLERS else 0.5 if len(word) == 1 else 1


def _naming(nearness: Matrix) -> Matrix:
    return np.asarray(np.clip((nearness - NAMING_WORD) / (SAME_WORD - NAMING_WORD), 0, 1))


def _agreement(wording: WordingMatch, row: int) -> int:
    """1 if the grammar points a slot's way, -1 if it points the other way, and 0 if it does not say."""
    if wording.turned[row]:
        return 0
    role = wording.context.role
    inverse = _INVERSE.get((role, wording.wordings[row].actor), _INVERSE.get((role, None), 0))
    return inverse if wording.slots[row].inverse else -inverse


def _other_way(match: EntityMatch) -> list[bool]:
    """Whether the entity has the relation in both directions, and this is the less likely of them."""
    present = set(match.slots)
    return [
        not slot.attribute and slot.reversed() in present and (agreement < 0 if agreement else slot.inverse)
        for slot, agreement in zip(match.slots, match.agreement.tolist(), strict=True)
    ]


def _value_misfits(match: EntityMatch) -> Matrix:
    """An attribute of the wrong kind; or entities, where a time is asked for."""
    misfits: Matrix = match.is_checked * (1 - match.is_wanted)
    return misfits + (1 - match.is_attribute) if "time" in match.asks else misfits


def _unknown_name(match: EntityMatch) -> Matrix:
    is_name = [vectors.is_proper(word) or vectors.rarity(word) > NAME_RARITY for word in match.context.words]
    return np.asarray((match.missing[np.array(is_name, bool)] ** 2).max(0, initial=0))


def _unexplained_close(match: EntityMatch) -> Matrix:
    return np.asarray((1 / np.array(match.context.distances, np.float32)) @ match.missing**2)


def _unexplained_rest(match: EntityMatch) -> Matrix:
    rest = np.delete(match.missing, match.context.focus, axis=0)
    return np.asarray(np.minimum((rest**2).sum(0), MOST_UNEXPLAINED))


def _lead(match: EntityMatch) -> Matrix:
    """How far a slot stands out among the entity's: one that alone suits a word is probably meant.

    Its rival is the third best, since a relation often comes with its mirror.
    """
    nearness = match.explained
    third = np.partition(nearness, -3)[:, -3, None] if nearness.shape[1] > 2 else np.zeros_like(nearness)
    return np.asarray((nearness - np.maximum(third, MIDDLING_NEARNESS)).max(0, initial=0))


def _other_relation(match: EntityMatch) -> Matrix:
    """Whether the context names some relation of the graph, and it is not this one."""
    is_relation = np.array(
        [match.known.is_relation(word) and word not in FILLERS for word in match.context.words], bool
    )
    others = match.named[is_relation & (match.text_nearness < SAME_WORD)] < NAMING_WORD
    return np.asarray(others.any(0) * (1 - match.has_word))


ENTITY_SIGNALS: list[Signal[EntityMatch]] = [
    Signal("values", 0, lambda match: match.log_counts),
    Signal("single", 0, lambda match: match.counts == 1),
    Signal("slot_share", 0, lambda match: match.counts / max(match.counts.sum(), 1)),
    Signal("slots", 0, lambda match: math.log(len(match.slots))),
    Signal("value_fits", 0.5, lambda match: match.is_checked * match.is_wanted),
    Signal("value_misfits", -0.5, _value_misfits),
    Signal("wrong_way", -3, lambda match: (match.agreement < 0) * match.name_covered**2),
    Signal("other_way", -2.5, _other_way),
    # A word that the entity's own text lacks, such as "director" beside a film, must be the question.
    Signal("new_near", 0.5, lambda match: (match.named * (1 - match.text_nearness[:, None])).max(0, initial=0)),
    Signal("unexplained", -0.5, lambda match: np.log1p(match.missing.sum(0))),
    Signal("worst_word", -0.5, lambda match: match.worst_missing),
    Signal("unknown_name", -0.5, _unknown_name),
    Signal("focus_unexplained", -0.5, lambda match: 1 - match.explained[match.context.focus].min(0, initial=1)),
    Signal("unexplained_close", -0.5, _unexplained_close),
    Signal("unexplained_rest", -0.5, _unexplained_rest),
    Signal("instances", 0.5, lambda match: match.many if match.context.kind else 0),
    Signal("many_for_focus", 0, lambda match: match.many if match.context.focus else 0),
    Signal("lead", 0.5, _lead),
    Signal(
        "named_outright", 1.5, lambda match: _naming(match.name_covered) * match.has_word * (1 - match.worst_missing)
    ),
    Signal("other_relation", -1.5, _other_relation),
]
