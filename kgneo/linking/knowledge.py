"""What search knows about a graph's language: relation wordings, word concepts and anything trained."""

import re
import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.language import vectors
from kgneo.language.fold import has_han, words
from kgneo.language.inflection import is_doer
from kgneo.language.relation_names import parse_name
from kgneo.language.words import STOP_WORDS, content_words, spell_out, stem
from kgneo.linking import weights
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.models import Model
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import relations, tokens

CONCEPT_WORDS = 16
# A slot's words are held in rows of this length: its wordings first, then one row for each of these.
ROW = 16
PATH, FAR, CUES = -3, -2, -1
WORDINGS = 24
KINDRED = 0.9
CACHED_NEARNESS = 5_000_000


def slot_key(slot: Slot) -> str:
    return ("=" if slot.attribute else "<" if slot.inverse else ">") + slot.relation


@dataclass(frozen=True)
class Wording:
    """A slot's words, as places in `Knowledge.vocabulary` with a weight each."""

    places: NDArray[np.intp]
    weights: NDArray[np.float32]
    # Each name's stems and Han characters, and the name with no spaces.
    units: list[frozenset[str]]
    phrases: list[str]
    # The mean vectors of the names, of the id's words, and of the words that describe the values.
    centres: vectors.Vectors
    # Whether the last name is one for the inverse itself, and not for the relation.
    ends_inverse: bool
    actor: str
    share: float


class Knowledge:
    def __init__(self, store: Store) -> None:
        self.relations = relations(store)
        self.lexicon = models.load(store, "lexicon") or Model()
        trained = models.load(store, "search") or Model()
        self.link_weights: dict[str, float] = weights.LINK
        self.answer_weights: dict[str, dict[str, float]] = weights.ANSWER | trained.data.get("answer", {})
        # For each slot, the weight of each word of a question.
        self.learnt: dict[str, dict[str, float]] = trained.data.get("words", {})
        # For each wording that `train search` found: its senses, each a term and whether it names the head.
        self.taught: dict[str, list[list[Any]]] = trained.data.get("wordings", {})
        self.framing: list[str] = trained.data.get("framing", [])
        self._tokens = tokens(store)
        self._wordings: dict[Slot, Wording] = {}
        self._places = {"": 0}
        self._stems: dict[str, list[int]] = {}
        self._nearness: dict[str, vectors.Vectors] = {}
        self._growing = threading.RLock()
        self._roots: dict[str, list[int]] = {}
        self._vectors = np.zeros((256, vectors.DIMENSIONS), np.float32)

    @cached_property
    def type_words(self) -> frozenset[str]:
        """The stems and Chinese names that the graph uses for its types."""
        kinds = [word for kind_words in self.lexicon.data.get("kinds", {}).values() for word in kind_words]
        return _schema_units([*map(spell_out, self._tokens["types"]), *kinds])

    @cached_property
    def schema_words(self) -> frozenset[str]:
        """As `type_words`, with those of relations and attributes."""
        slots = self._tokens["relations"] + self._tokens["keys"]
        return self.type_words | _schema_units([name for slot in slots for name in self.relations.wordings(slot)])

    @cached_property
    def _relation_roots(self) -> frozenset[str]:
        slots = self._tokens["relations"] + self._tokens["keys"]
        short = (
            name_words
            for slot in slots
            for name in self.relations.wordings(slot)
            if len(name_words := words(name)) <= 4
        )
        names = (
            ["".join(name_words)] if has_han(name_words[0]) else [word for word in name_words if word not in STOP_WORDS]
            for name_words in short
            if name_words
        )
        return frozenset(_root(name_words[0]) for name_words in names if len(name_words) == 1)

    def is_relation(self, word: str) -> bool:
        """Whether a word, by itself, names a relation or an attribute somewhere in the graph."""
        return _root(word) in self._relation_roots and stem(word) not in self.type_words

    def cues(self, slot: Slot) -> list[str]:
        """The words that lead up to a slot's values in the graph's own text."""
        return list(self.lexicon.data.get("slots", {}).get(slot_key(slot), {}).get("cues", ()))

    def kind_words(self, concept: str) -> list[str]:
        return list(self.lexicon.data.get("kinds", {}).get(concept) or content_words(spell_out(concept)))

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.lexicon.data.get("words", ()))}

    def concepts(self, word: str) -> dict[str, float]:
        """A word's concept vector, of unit length."""
        row = self._word_rows.get(stem(word))
        if row is None:
            return {}
        top, strengths = self.lexicon.arrays["top"][row].tolist(), self.lexicon.arrays["weights"][row].tolist()
        return {
            self.lexicon.data["concepts"][at]: strength for at, strength in zip(top, strengths, strict=True) if strength
        }

    def similarities(self, asked: list[str]) -> vectors.Vectors:
        """How near each of some words is to each word of the vocabulary, from 0 to 1.

        Spelling counts beside the vectors: `directed` is near `director`, and 科 near 科室.
        """
        size = len(self._places)
        if len(self._nearness) * size > CACHED_NEARNESS:
            self._nearness = {}
        known = self._nearness
        for word in asked:
            if len(known.get(word, ())) < size:
                with self._growing:
                    known[word] = self._near(word)
        return np.array([known[word][:size] for word in asked], np.float32).reshape(len(asked), size)

    def _near(self, word: str) -> vectors.Vectors:
        row: vectors.Vectors = np.maximum(self._vectors[: len(self._places)] @ vectors.vector(word), 0)
        for places, least in ((self._roots.get(_root(word)), KINDRED), (self._stems.get(stem(word)), 1)):
            if places:
                row[places] = np.maximum(row[places], least)
        return row

    def wording(self, slot: Slot) -> Wording:
        if slot not in self._wordings:
            with self._growing:
                self._wordings[slot] = self._wording(slot)
        return self._wordings[slot]

    def _wording(self, slot: Slot) -> Wording:
        names = self.relations.wordings(slot.relation)[:WORDINGS]
        owner = re.match(r"/\w+/(?:\w+/)*?(\w+)/\w+(\.|$)", slot.relation) if slot.inverse else None
        if owner:
            # Followed backwards, the relation /film/director/film leads to a director.
            names = [*names, owner[1].replace("_", " ")]
        built = self.lexicon.data.get("slots", {}).get(slot_key(slot), {})
        named = [content_words(name) or words(name) for name in names]
        # An id such as /people/person/place_of_birth says more than the name cut from it.
        path = content_words(re.sub("[/._]", " ", slot.relation)) if slot.relation.startswith("/") else named[0]
        rows = [dict.fromkeys(row_words, 1.0) for row_words in (*named, path)]
        rows += [built.get("far", {}), dict.fromkeys(built.get("cues", ()), 1.0)]
        places = np.zeros((len(rows), ROW), np.intp)
        strengths = np.zeros((len(rows), ROW), np.float32)
        for at, row in enumerate(rows):
            kept = list(row.items())[:ROW]
            places[at, : len(kept)] = [self._place(word) for word, _ in kept]
            strengths[at, : len(kept)] = [strength for _, strength in kept]
        sums = (self._vectors[places] * strengths[:, :, None]).sum(1)
        return Wording(
            places=places,
            weights=strengths,
            units=[units(name_words) for name_words in named],
            phrases=["".join(words(name)) for name in names],
            centres=vectors.unit(np.array([sums[:PATH].sum(0), sums[PATH], sums[FAR]])),
            ends_inverse=owner is not None,
            actor=_actor(names[0]),
            share=built.get("share", -2.0),
        )

    def _place(self, word: str) -> int:
        if word not in self._places:
            at = len(self._places)
            if at == len(self._vectors):
                self._vectors = np.concatenate([self._vectors, np.zeros_like(self._vectors)])
            self._vectors[at] = vectors.vector(word)
            self._stems.setdefault(stem(word), []).append(at)
            for root in {_root(word), *(word if has_han(word) else ())}:
                self._roots.setdefault(root, []).append(at)
            self._places[word] = at
        return self._places[word]


@lru_cache(100_000)
def _root(word: str) -> str:
    """A stem without the ending that makes a doer or a deed of it."""
    return re.sub(r"(?<=[a-z]{4})(or|er|ist|ion|ship|t)$", "", re.sub(r"(?<=[a-z]{4})(or|er)$", "", stem(word)))


def _schema_units(labels: list[str]) -> frozenset[str]:
    return frozenset(
        unit for label in labels for unit in (["".join(words(label))] if has_han(label) else map(stem, words(label)))
    )


def units(plain_words: list[str]) -> frozenset[str]:
    """The stems and Han characters of some words."""
    return frozenset(unit for word in plain_words for unit in (word if has_han(word) else [stem(word)]))


def _actor(name: str) -> str:
    """Who acts in a relation of this name: "head" for `acted in`, "tail" for `director` and `directed by`."""
    parsed = parse_name(name)
    if parsed.is_verb and not has_han(name):
        return "head" if parsed.by_head else "tail"
    return "tail" if parsed.core and is_doer(parsed.core[-1]) else ""


def knowledge(store: Store) -> Knowledge:
    return store.cached("knowledge", lambda: Knowledge(store))
