"""A taxonomy's terms and edges, indexed for matching."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgneo.language import vectors
from kgneo.language.fold import words
from kgneo.language.words import stem, terms
from kgneo.maths import vectors as rows
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix

DESCRIPTION_CHARACTERS = 300
# Depths are counted up to this, so that a cycle cannot run on.
MAX_DEPTH = 12
# The rows of `Term.vectors`.
NAME, TEXT, GENUS = range(3)
# What a definition says that its subject is.
_GENUS = re.compile(
    r"\b(?:is|are|was|refers to|means)\s+(?:(?:an?|the|any|one)\s+)?"
    r"(?:(?:\w+\s+)?(?:types?|kinds?|forms?|variety|branch|sub-?\w+|field|style|area)\s+of\s+)?"
    r"(.+?)(?=\s(?:that|which|of|made|with|from|in|used|for|consisting|prepared|concerned|produced|containing|where)\b|[.;(]|$)"
    r"|是(?:一[种个类门款部])?([^，。；]+)",
    re.IGNORECASE,
)


def padded_stems(text: str) -> str:
    """The stems with a space around each, so that a substring test matches whole words."""
    return " " + " ".join(map(stem, words(text))) + " "


def last_word(phrase: str) -> str:
    return phrase.strip().rpartition(" ")[2]


@dataclass
class Term:
    name: str
    description: str = ""
    aliases: Sequence[str] = ()

    @property
    def opening(self) -> str:
        return self.description[:DESCRIPTION_CHARACTERS]

    @property
    def text(self) -> str:
        return f"{self.name} {self.opening}"

    @cached_property
    def genus(self) -> str:
        """The class that the description puts it in: `soft cheese` for "Brie is a soft cheese from France"."""
        match = _GENUS.search(self.opening)
        return (match[1] or match[2]) if match else ""

    @cached_property
    def vectors(self) -> Column:
        """The unit vectors of its NAME, TEXT and GENUS."""
        return np.array([vectors.text_vector(text.lower()) for text in (self.name, self.text, self.genus or self.name)])


@dataclass
class Taxonomy:
    """`edges` has a row of (child, parent) for each isA fact, as indices of the terms."""

    ids: list[str]
    terms: list[Term]
    edges: Column

    def __post_init__(self) -> None:
        self.names = [padded_stems(term.name) for term in self.terms]
        self.aliases = [
            tuple(name for name in map(padded_stems, (term.name, *term.aliases)) if name.strip()) for term in self.terms
        ]
        self.texts = [padded_stems(term.opening) for term in self.terms]
        self.heads = np.array([last_word(name) for name in self.names])
        self.genus_heads = np.array([last_word(padded_stems(term.genus)) for term in self.terms])
        # In shape (3, nodes, dimensions).
        self.vectors = np.array([term.vectors for term in self.terms]).transpose(1, 0, 2).copy()
        self._vocabulary: dict[str, int] = {}
        presence = rows.presence((terms(term.text) for term in self.terms), self._vocabulary)
        self._idf, self._tf_idf = rows.idf(presence), rows.tf_idf(presence)
        self._children: Matrix = rows.matrix(self.edges[:, 1], self.edges[:, 0], 1, (len(self.ids),) * 2)

    def word_cosines(self, term: Term) -> Column:
        """The TF-IDF cosine of a term's text with each node's."""
        presence = rows.presence([terms(term.text)], self._vocabulary, grow=False)
        return np.asarray(self._tf_idf @ rows.unit_rows(rows.scaled(presence, by_column=self._idf)).toarray()[0])

    def parents(self, node: int) -> Column:
        return np.asarray(self.edges[self.edges[:, 0] == node, 1])

    def subtree(self, node: int) -> Column:
        """A mask of a node and its descendants, none of which can be its parent."""
        mask = np.arange(len(self.ids)) == node
        while ((grown := mask | (self._children.T @ mask > 0)) != mask).any():
            mask = grown
        return np.asarray(mask)

    @cached_property
    def depths(self) -> Column:
        depths = np.zeros(len(self.ids))
        for _ in range(MAX_DEPTH):
            np.maximum.at(depths, self.edges[:, 0], depths[self.edges[:, 1]] + 1)
        return depths
