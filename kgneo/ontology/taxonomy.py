"""A taxonomy, and the features by which a term is matched to a parent in it (Mao and others, 2020)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix

from kgneo.language import vectors
from kgneo.language.fold import words
from kgneo.language.words import stem, terms
from kgneo.maths import vectors as rows
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix

DESCRIPTION_CHARACTERS = 300
# Each kind of reason, with its features and their weights before any training.
PRIOR = {
    "lexical": {
        "suffix": 4, "suffix share": 1, "prefix": 0, "contains": 0.5, "same head": 0.3, "edit": 0, "common": 0,
        "ending": 0.5, "start": 0, "word ending": 2, "suffix of parent": 0.5,
    },
    "description": {
        "defined as": 2.5, "first defined": 1, "mentioned": 0.7, "early": 0.5, "mentions term": 0.5, "like text": 1,
        "words mentioned": 0.5, "mentioned parent": 0.3,
    },
    "semantic": {"name": 3, "text to name": 1.5, "name to text": 0.5, "text": 0.5, "genus": 1},
    "structural": {
        "children": 0.5, "is leaf": -1, "depth": 0, "head votes": 1.5, "genus votes": 1, "nearest child": 1.5,
        "near children": 1, "mean child": 1, "nearest child text": 1, "near child texts": 1, "child words": 1,
        "child mentioned": 0.3, "child is suffix": 0, "parent defined": 0.3, "parent name": 0.3,
        "parent is suffix": 0.3, "grandchildren": 0.3, "near child words": 1, "child spelling": 0.5,
        "child genus": 0.5, "leaf children": 0, "ancestors near": 0.5,
    },
}  # fmt: skip
FEATURES = [name for part in PRIOR.values() for name in part]
WEIGHTS = np.array([weight for part in PRIOR.values() for weight in part.values()], float)
# What a definition says that its subject is.
_GENUS = re.compile(
    r"\b(?:is|are|was|refers to|means)\s+(?:(?:an?|the|any|one)\s+)?"
    r"(?:(?:\w+\s+)?(?:types?|kinds?|forms?|variety|branch|sub-?\w+|field|style|area)\s+of\s+)?"
    r"(.+?)(?=\s(?:that|which|of|made|with|from|in|used|for|consisting|prepared|concerned|produced|containing|where)\b|[.;(]|$)"
    r"|是(?:一[种个类门款部])?([^，。；]+)",
    re.IGNORECASE,
)


def _phrase(text: str) -> str:
    return " " + " ".join(map(stem, words(text))) + " "


@dataclass
class Term:
    name: str
    description: str = ""
    aliases: Sequence[str] = ()

    @cached_property
    def genus(self) -> str:
        found = _GENUS.search(self.description[:DESCRIPTION_CHARACTERS])
        return (found[1] or found[2]) if found else ""

    @cached_property
    def vectors(self) -> Column:
        """Of the name, the description, and the genus."""
        return np.array(
            [
                vectors.text_vector(text.lower())
                for text in (
                    self.name,
                    f"{self.name} {self.description[:DESCRIPTION_CHARACTERS]}",
                    self.genus or self.name,
                )
            ]
        )


@dataclass
class Taxonomy:
    """`edges` has a row of (child, parent) for each isA fact, as places among the terms."""

    ids: list[str]
    terms: list[Term]
    edges: Column

    def __post_init__(self) -> None:
        self._names = [_phrase(one.name) for one in self.terms]
        self._spellings = [
            tuple(own for one in (term.name, *term.aliases) if (own := _phrase(one)).strip()) for term in self.terms
        ]
        self._texts = [_phrase(one.description[:DESCRIPTION_CHARACTERS]) for one in self.terms]
        self._heads = np.array([(one.split() or [""])[-1] for one in self._names])
        self._genera = np.array([(_phrase(one.genus).split() or [""])[-1] for one in self.terms])
        self._vectors = np.array([one.vectors for one in self.terms]).transpose(1, 0, 2).copy()
        self._vocabulary: dict[str, int] = {}
        held = rows.presence(
            (terms(f"{one.name} {one.description[:DESCRIPTION_CHARACTERS]}") for one in self.terms), self._vocabulary
        )
        self._rarity, self._words = rows.idf(held), rows.tf_idf(held)
        self._children: Matrix = rows.matrix(self.edges[:, 1], self.edges[:, 0], 1, (len(self.ids),) * 2)

    def below(self, node: int) -> Column:
        """Marks a node and its descendants, none of which can be its parent."""
        found = np.arange(len(self.ids)) == node
        while ((more := found | (self._children.T @ found > 0)) != found).any():
            found = more
        return np.asarray(found)

    @cached_property
    def _depths(self) -> Column:
        depths = np.zeros(len(self.ids))
        for _ in range(12):
            np.maximum.at(depths, self.edges[:, 0], depths[self.edges[:, 1]] + 1)
        return depths

    def features(self, term: Term, hidden: int = -1) -> Column:
        """A row for each node as the parent. The `hidden` node's own edges are left out, or its label would leak."""
        name, text, genus = (_phrase(one) for one in (term.name, term.description[:DESCRIPTION_CHARACTERS], term.genus))
        size, (children, parents) = len(self.ids), self.edges[(self.edges != hidden).all(1)].T
        counts = np.bincount(parents, minlength=size)

        def most(values: Column, upward: bool = True) -> Column:
            found = np.zeros(size)
            np.maximum.at(found, *((parents, values[children]) if upward else (children, values[parents])))
            return found

        def total(values: Column) -> Column:
            return np.bincount(parents, values[children], size)

        def votes(alike: Column) -> Column:
            return np.asarray(total(alike) / (alike[children].sum() + 0.5))

        lengths = np.array([len(one) for one in self._names])
        suffix = np.array([name.endswith(own) and name not in own for own in self._spellings])
        places = np.array([text.find(one) for one in self._names])
        mentioned = (places >= 0) & np.array([one not in name for one in self._names])
        defined = np.array([one in genus for one in self._names]) & (lengths > 2)
        same_head = self._heads == (name.split() or [""])[-1]
        spellings = [
            process.cdist([name.strip()], [one.strip() for one in self._names], scorer=one.normalized_similarity)[0]
            for one in (Levenshtein, LCSseq, Postfix, Prefix)
        ]
        by_name, by_text = (own @ term.vectors.T for own in self._vectors[:2])
        own = rows.presence(
            [terms(f"{term.name} {term.description[:DESCRIPTION_CHARACTERS]}")], self._vocabulary, grow=False
        )
        worded = self._words @ rows.unit_rows(rows.scaled(own, by_column=self._rarity)).toarray()[0]
        near_names, near_texts = (
            votes(np.exp(12 * (one - one[children].max(initial=0)))) for one in (by_name[:, 0], by_text[:, 1])
        )
        inside = np.array([len(one) > 6 and name.endswith(one[1:]) for one in self._names]) & ~suffix
        told = set(text.split())
        said = [len(told.intersection(one.split())) / max(len(one.split()), 1) for one in self._names]
        by_genus, region = self._vectors[2] @ term.vectors[2], near_texts + total(near_texts)
        columns = (
            *(
                suffix,
                suffix * lengths / len(name),
                [name.startswith(one) for one in self._names],
                [one in name for one in self._names],
            ),
            *(same_head, *spellings, inside, suffix * np.log1p(counts) / 3),
            *(
                defined,
                defined & np.array([genus.endswith(one) for one in self._names]),
                mentioned,
                mentioned / (1 + np.maximum(places, 0) / 40),
            ),
            *([name in one for one in self._texts], worded, said, (places >= 0) * np.log1p(counts) / 3),
            *(by_name[:, 0], by_name[:, 1], by_text[:, 0], by_text[:, 1], by_name[:, 2]),
            *(
                np.log1p(counts),
                counts == 0,
                self._depths / 5,
                votes(same_head * 1.0),
                votes((self._genera == (genus.split() or [" "])[-1]) * 1.0),
            ),
            *(
                most(by_name[:, 0]),
                np.sqrt(near_names),
                total(by_text[:, 1]) / np.maximum(counts, 1),
                most(by_text[:, 1]),
                np.sqrt(near_texts),
            ),
            *(most(worded), most(mentioned * 1.0), most(suffix * 1.0)),
            *(
                most(defined * 1.0, False),
                most(by_name[:, 1], False),
                most(suffix * 1.0, False),
                np.sqrt(total(near_texts)),
                np.sqrt(votes(np.exp(12 * (worded - worded[children].max(initial=0))))),
                most(spellings[1]),
                np.sqrt(votes(np.exp(12 * (by_genus - by_genus[children].max(initial=0))))),
                total(counts == 0) / np.maximum(counts, 1),
                np.sqrt(most(region, False)),
            ),
        )
        return np.array(columns, float).T
