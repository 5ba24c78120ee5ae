"""How well the words around a mention ask for each of an entity's relations and attributes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.language import vectors
from kgneo.language.words import content_words, stem
from kgneo.linking.knowledge import CUES, FAR, PATH, Knowledge, units
from kgneo.linking.question import ASKS, FILLERS, Context, Question
from kgneo.store.naming import as_list
from kgneo.store.neighbourhood import Neighbourhood, Slot

Matrix = vectors.Vectors
TEXT_WORDS = 80
WORDING = (
    "name_units", "name_whole", "name_length", "asked_units", "name_near", "name_nearest", "asked_near",
    "path_near", "cue_near", "far_near", "focus_far", "focus_name", "name_vector", "path_vector", "far_vector",
    "asks_name", "asks_far", "relation_share", "inverse", "attribute",
)  # fmt: skip
ENTITY = (
    "values", "single", "slot_share", "slots", "value_fits", "value_misfits", "wrong_way", "other_way", "right_way",
    "new_near", "unexplained", "worst_word", "unknown_name", "focus_unexplained", "unexplained_beside",
    "unexplained_close", "unexplained_rest", "all_explained", "instances", "many_for_focus", "lead",
    "named_outright", "named_word", "other_relation",
)  # fmt: skip
COLUMNS = WORDING + ENTITY
COLUMN = {name: at for at, name in enumerate(COLUMNS)}
_TIME = re.compile(r"\d{4}|\d\s*[年月日天]|世纪|朝")


@dataclass
class Profile:
    """An entity's own words and slots. It does not depend on the question."""

    slots: list[Slot]
    # One row to a slot: the number of values, and whether they are times and numbers.
    values: Matrix
    words: list[str]
    stems: frozenset[str]
    vectors: Matrix
    concepts: frozenset[str]
    # Whether it is ever written in lower case, as a common noun is.
    common: bool


def profile(found: Neighbourhood, known: Knowledge) -> Profile:
    if "profile" not in found.memo:
        entity = found.entity
        rows = {slot: (count, False, False) for slot, count in found.counts.items()}
        for name, value in entity.attributes.items():
            rows[Slot(name, attribute=True)] = (len(as_list(value)), *_value_kinds(as_list(value)))
        texts = [*entity.texts("description"), *entity.texts("name")[:1], *found.documents[:1]]
        words = [word for text in texts for word in content_words(text[:300])]
        words += [word for concept in entity.types for word in known.kind_words(concept)]
        words = list(dict.fromkeys(words))[:TEXT_WORDS]
        stems = frozenset(map(stem, words)) | frozenset(entity.properties.get("kg_words", "").split())
        common = any(
            len(one) > 3 and one.isascii() and one.islower()
            for one in entity.texts("name") + entity.texts("aliases")[:3]
        )
        values = np.array(list(rows.values()), np.float32).reshape(-1, 3)
        found.memo["profile"] = Profile(
            list(rows), values, words, stems, vectors.matrix(words), frozenset(entity.types), common
        )
    kept: Profile = found.memo["profile"]
    return kept


def _value_kinds(values: list[Any]) -> tuple[bool, bool]:
    first = str(values[0])[:40] if values else ""
    return bool(_TIME.search(first)), any(map(str.isdigit, first))


def own_nearness(context: Context, own: Profile) -> Matrix:
    """For each context word, how near the entity's own text comes to it."""
    near = (vectors.matrix(context.words) @ own.vectors.T).max(1, initial=0)
    near[[stem(word) in own.stems for word in context.words]] = 1
    return np.asarray(near)


class SlotScorer:
    """The wording features of some slots in one context, shared by all the candidates of a mention."""

    def __init__(self, question: Question, context: Context, slots: Sequence[Slot], known: Knowledge) -> None:
        self._question, self._context, self._known = question, context, known
        self._rows = {slot: at for at, slot in enumerate(slots)}
        self._wordings = wordings = [known.wording(slot) for slot in slots]
        count = len(context.words)
        self._importance = np.array([vectors.rarity(word) for word in context.words], np.float32)
        self._importance /= max(self._importance.sum(), 1e-9)
        self._features = np.zeros((len(slots), len(COLUMNS)), np.float32)
        self._named = self._explained = np.zeros((count, len(slots)), np.float32)
        self._turned = np.zeros(len(slots), bool)
        if not slots:
            return
        hints = [word for one in question.asks for word in ASKS[one][1].split()]
        places = np.concatenate([one.places for one in wordings])
        strengths = np.concatenate([one.weights for one in wordings])
        ends = np.cumsum([len(one.places) for one in wordings])
        starts = np.concatenate([[0], ends[:-1]])
        is_name = np.ones(len(places), np.float32)
        is_name[np.concatenate([ends + PATH, ends + FAR, ends + CUES])] = 0
        similarities = known.similarities(context.words + hints)
        hinted = similarities[count:].max(0, initial=0)[None]
        # Words by rows by places in a row; the last word stands for all that the question words hint at.
        near = np.concatenate([similarities[:count], hinted])[:, places] * np.sqrt(strengths)
        by_word = near.max(2)
        covered = near[:count].max(0, initial=0).sum(1) / np.maximum((strengths > 0).sum(1), 1)
        named = np.maximum.reduceat(by_word * is_name, starts, axis=1)
        path, far, cues = (by_word[:, ends + row] for row in (PATH, FAR, CUES))
        self._named = np.maximum(named, path)[:count]
        self._explained = np.maximum(self._named, np.maximum(far, cues)[:count])
        centre = vectors.unit(self._importance @ vectors.matrix(context.words))
        centres = np.array([one.centres for one in wordings]) @ centre
        columns = {
            "name_near": np.maximum.reduceat(covered * is_name, starts),
            "name_nearest": named[:count].max(0, initial=0),
            "asked_near": self._importance @ named[:count],
            "path_near": self._importance @ path[:count],
            "cue_near": cues[:count].max(0, initial=0),
            "far_near": far[:count].max(0, initial=0),
            "focus_far": far[context.focus].max(0, initial=0),
            "focus_name": named[context.focus].max(0, initial=0),
            "name_vector": centres[:, 0],
            "path_vector": centres[:, 1],
            "far_vector": centres[:, 2],
            "asks_name": named[count],
            "asks_far": far[count],
            "relation_share": [one.share for one in wordings],
            "inverse": [slot.inverse for slot in slots],
            "attribute": [slot.attribute for slot in slots],
        }
        last_name = covered[ends + PATH - 1] * [one.ends_inverse for one in wordings]
        self._turned = (last_name > 0.5) & (last_name >= columns["name_near"])
        for name, column in columns.items():
            self._features[:, COLUMN[name]] = column
        self._features[:, :4] = self._literal()

    def _literal(self) -> list[tuple[float, float, float, float]]:
        """The first four columns: how much of a wording the context spells out, and the other way round."""
        asked = units(self._context.words)
        line = self._question.whole
        rows = []
        for wording in self._wordings:
            best = (0.0, 0.0, 0.0, 0.0)
            for own, phrase in zip(wording.units, wording.phrases, strict=True):
                if shared := len(own & asked):
                    whole = shared == len(own) and (phrase.isascii() or phrase in line)
                    best = max(best, (shared / len(own), float(whole), math.log1p(shared), shared / len(asked)))
            rows.append(best)
        return rows

    def of(self, own: Profile, own_near: Matrix) -> Matrix:
        """All features of an entity's slots, one row to a slot."""
        rows = [self._rows[slot] for slot in own.slots]
        features = self._features[rows]
        if not rows:
            return features
        counts, timed, numeric = own.values.T
        asks, context = self._question.asks, self._context
        literal = features[:, COLUMN["attribute"]]
        wanted = timed if "time" in asks else numeric if "number" in asks else 1 - numeric
        cares = literal * bool({"time", "number", "person", "place"} & set(asks))
        missing = 1 - np.maximum(self._explained[:, rows], own_near[:, None])
        missing *= np.array([_weight(word) for word in context.words], np.float32)[:, None]
        rest = np.delete(missing, context.focus, axis=0) ** 2
        many = np.minimum(np.log(np.maximum(counts, 1)) / 3, 1) * (1 - literal)
        relations = np.array(
            [self._known.is_relation(word) and word not in FILLERS for word in context.words], bool
        ) & (own_near < 0.9)
        names = np.array([_is_name(word) for word in context.words], bool)
        agreement, both = self._directions(own.slots, rows)
        named = features[:, COLUMN["name_near"]]
        # Whether the slot's name has one of the words, other than the name of a type.
        telling = np.array([stem(word) not in self._known.type_words for word in context.words])
        fresh = (np.clip(5 * self._named[:, rows] - 3.5, 0, 1) * telling[:, None]).max(0, initial=0)
        columns = {
            "values": np.log(np.maximum(counts, 1)),
            "single": counts == 1,
            "slot_share": counts / max(counts.sum(), 1),
            "slots": math.log(len(rows)),
            "value_fits": cares * wanted,
            "value_misfits": cares * (1 - wanted) + (1 - literal) * ("time" in asks),
            "wrong_way": (agreement < 0) * named**2,
            "other_way": both * np.where(agreement == 0, features[:, COLUMN["inverse"]], agreement < 0),
            "right_way": agreement,
            # A word that the entity's own text lacks, such as "director" beside a film, must be the question.
            "new_near": (self._named[:, rows] * (1 - own_near[:, None])).max(0, initial=0),
            "unexplained": np.log1p(missing.sum(0)),
            "worst_word": missing.max(0, initial=0),
            "unknown_name": (missing[names] ** 2).max(0, initial=0),
            "focus_unexplained": 1 - self._explained[context.focus][:, rows].min(0, initial=1),
            "unexplained_beside": (missing[context.touching] ** 2).sum(0),
            "unexplained_close": (1 / np.array(context.distances, np.float32)) @ missing**2,
            "unexplained_rest": np.minimum(rest.sum(0), 2),
            "all_explained": (1 - missing.max(0, initial=0)) * self._explained[:, rows].max(0, initial=0),
            # How far this slot stands out among the entity's: one that alone suits a word is probably meant.
            "lead": (self._explained[:, rows] - _runner_up(self._explained[:, rows])).max(0, initial=0),
            "named_outright": np.clip(5 * named - 3.5, 0, 1) * fresh * (1 - missing.max(0, initial=0)),
            "other_relation": (self._named[relations][:, rows] < 0.7).any(0) * (1 - fresh),
            "named_word": fresh,
            "instances": context.kind * many,
            "many_for_focus": bool(context.focus) * many,
        }
        for name, column in columns.items():
            features[:, COLUMN[name]] = column
        return features

    def _directions(self, slots: list[Slot], rows: list[int]) -> tuple[Matrix, Matrix]:
        """For each slot: 1 if the grammar points its way, -1 if the other; and whether the entity has both."""
        role, present = self._context.role, set(slots)
        agreement = [
            _INVERSE.get((role, self._wordings[row].actor), _INVERSE.get((role, None), 0))
            * (1 if slot.inverse else -1)
            * (not self._turned[row])
            for slot, row in zip(slots, rows, strict=True)
        ]
        both = [not slot.attribute and slot.reversed() in present for slot in slots]
        return np.array(agreement, np.float32), np.array(both, np.float32)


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


def _runner_up(nearness: Matrix) -> Matrix:
    """Each row's third highest, since a relation often comes with its mirror; and at least a middling value."""
    third = np.partition(nearness, -3)[:, -3, None] if nearness.shape[1] > 2 else np.zeros_like(nearness)
    return np.maximum(third, 0.3)


def _weight(word: str) -> float:
    """How much it matters that a word goes unexplained. One Han character is mostly a verb or a measure word."""
    return 0 if word in FILLERS else 0.5 if len(word) == 1 else 1


def _is_name(word: str) -> bool:
    return vectors.is_proper(word) or vectors.rarity(word) > 6
