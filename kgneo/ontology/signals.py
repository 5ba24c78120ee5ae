"""The signals by which a term is matched to a parent in a taxonomy (after Mao and others, 2020).

To add one, add a `Signal` to `SIGNALS`. Priors are the weights before training, which the taxonomy's own edges then
adjust, so a prior of 0 leaves the weight to them. No script fits the priors; benchmarks/language.py measures them.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix

from kgneo.maths.arrays import Column
from kgneo.ontology.taxonomy import GENUS, NAME, TEXT, Taxonomy, Term, last_word, padded_stems

# The inverse temperature with which the children nearest to the term vote for their parents.
VOTE_SHARPNESS = 12
VOTE_SMOOTHING = 0.5
# These bring a depth, the log of a count of children, and a position in characters to about 1.
DEPTH_SCALE, SIZE_SCALE, POSITION_SCALE = 5, 3, 40
# A name of at least this many characters, padding included, may be the end of a longer word.
MIN_COMPOUND_CHARACTERS = 7


class Match:
    """A term beside every node of a taxonomy as its parent. Arrays have shape (nodes,).

    The `hidden` node's own edges are left out, or its label would leak.
    """

    def __init__(self, taxonomy: Taxonomy, term: Term, hidden: int = -1) -> None:
        self.taxonomy = taxonomy
        self.name, self.text, self.genus = map(padded_stems, (term.name, term.opening, term.genus))
        self._children, self._parents = taxonomy.edges[(taxonomy.edges != hidden).all(1)].T
        self._size = len(taxonomy.ids)
        self.child_counts = np.bincount(self._parents, minlength=self._size)
        self.log_size = np.log1p(self.child_counts)
        self.name_lengths = self.by_name(len)
        self.is_suffix = np.array([self.name.endswith(names) and self.name not in names for names in taxonomy.aliases])
        self.same_head = taxonomy.heads == last_word(self.name)
        self.same_genus = (taxonomy.genus_heads == last_word(self.genus)) & (taxonomy.genus_heads != "")
        # Where the term's description first mentions the node, or -1.
        self.positions = self.by_name(self.text.find)
        self.is_mentioned = (self.positions >= 0) & self.by_name(lambda name: name not in self.name)
        self.is_in_genus = self.by_name(lambda name: name in self.genus and name.strip() != "")
        # The cosines of the nodes' names and texts with the term's NAME, TEXT and GENUS, in shape (3, nodes).
        self.name_cosines = (taxonomy.vectors[NAME] @ term.vectors.T).T
        self.text_cosines = (taxonomy.vectors[TEXT] @ term.vectors.T).T
        self.genus_cosines = taxonomy.vectors[GENUS] @ term.vectors[GENUS]
        self.word_cosines = taxonomy.word_cosines(term)
        self.text_votes = self.soft_votes(self.text_cosines[TEXT])

    def by_name(self, function: Callable[[str], Any]) -> Column:
        return np.array([function(name) for name in self.taxonomy.names])

    def spelling(self, metric: Any) -> Column:
        names = [name.strip() for name in self.taxonomy.names]
        return np.asarray(process.cdist([self.name.strip()], names, scorer=metric.normalized_similarity)[0])

    @cached_property
    def common_subsequence(self) -> Column:
        return self.spelling(LCSseq)

    def ends_compound(self) -> Column:
        """Whether the node's name ends a longer word of the term, as `berry` ends `blueberry`."""
        ends = self.by_name(lambda name: len(name) >= MIN_COMPOUND_CHARACTERS and self.name.endswith(name[1:]))
        return np.asarray(ends & ~self.is_suffix)

    def share_of_words_mentioned(self) -> Column:
        words = set(self.text.split())
        return self.by_name(lambda name: len(words.intersection(name.split())) / max(len(name.split()), 1))

    def best_child(self, values: Column) -> Column:
        best = np.zeros(self._size)
        np.maximum.at(best, self._parents, values[self._children].astype(float))
        return best

    def best_parent(self, values: Column) -> Column:
        best = np.zeros(self._size)
        np.maximum.at(best, self._children, values[self._parents].astype(float))
        return best

    def sum_of_children(self, values: Column) -> Column:
        return np.bincount(self._parents, values[self._children], self._size)

    def mean_child(self, values: Column) -> Column:
        return np.asarray(self.sum_of_children(values) / np.maximum(self.child_counts, 1))

    def votes(self, weights: Column) -> Column:
        """Each node's share of the votes, when every child gives its weight to its parent."""
        return np.asarray(self.sum_of_children(weights) / (weights[self._children].sum() + VOTE_SMOOTHING))

    def soft_votes(self, cosines: Column) -> Column:
        """`votes`, weighted by a softmax of the children's cosines."""
        return self.votes(np.exp(VOTE_SHARPNESS * (cosines - cosines[self._children].max(initial=0))))


class Signal(NamedTuple):
    """`reason` is the kind of reason that it counts towards, whose text is `ontology.KIND` in the catalogue."""

    name: str
    reason: str
    prior: float
    compute: Callable[[Match], ArrayLike]


SIGNALS = (
    Signal("suffix", "lexical", 4, lambda m: m.is_suffix),
    Signal("suffix share", "lexical", 1, lambda m: m.is_suffix * m.name_lengths / len(m.name)),
    Signal("prefix", "lexical", 0, lambda m: m.by_name(m.name.startswith)),
    Signal("contains", "lexical", 0.5, lambda m: m.by_name(lambda name: name in m.name)),
    Signal("same head", "lexical", 0.3, lambda m: m.same_head),
    Signal("edit similarity", "lexical", 0, lambda m: m.spelling(Levenshtein)),
    Signal("common subsequence", "lexical", 0, lambda m: m.common_subsequence),
    Signal("common ending", "lexical", 0.5, lambda m: m.spelling(Postfix)),
    Signal("common start", "lexical", 0, lambda m: m.spelling(Prefix)),
    Signal("ends a compound", "lexical", 2, Match.ends_compound),
    Signal("suffix by size", "lexical", 0.5, lambda m: m.is_suffix * m.log_size / SIZE_SCALE),
    Signal("in genus", "description", 2.5, lambda m: m.is_in_genus),
    Signal("ends genus", "description", 1, lambda m: m.is_in_genus & m.by_name(m.genus.endswith)),
    Signal("mentioned", "description", 0.7, lambda m: m.is_mentioned),
    Signal("early", "description", 0.5, lambda m: m.is_mentioned / (1 + np.maximum(m.positions, 0) / POSITION_SCALE)),
    Signal("mentions term", "description", 0.5, lambda m: [m.name in text for text in m.taxonomy.texts]),
    Signal("word cosine", "description", 1, lambda m: m.word_cosines),
    Signal("words mentioned", "description", 0.5, Match.share_of_words_mentioned),
    Signal("mention by size", "description", 0.3, lambda m: np.where(m.positions >= 0, m.log_size / SIZE_SCALE, 0)),
    Signal("name to name", "semantic", 3, lambda m: m.name_cosines[NAME]),
    Signal("text to name", "semantic", 1.5, lambda m: m.name_cosines[TEXT]),
    Signal("name to text", "semantic", 0.5, lambda m: m.text_cosines[NAME]),
    Signal("text to text", "semantic", 0.5, lambda m: m.text_cosines[TEXT]),
    Signal("genus to name", "semantic", 1, lambda m: m.name_cosines[GENUS]),
    Signal("children", "structural", 0.5, lambda m: m.log_size),
    Signal("is leaf", "structural", -1, lambda m: m.child_counts == 0),
    Signal("depth", "structural", 0, lambda m: m.taxonomy.depths / DEPTH_SCALE),
    Signal("head votes", "structural", 1.5, lambda m: m.votes(m.same_head)),
    Signal("genus votes", "structural", 1, lambda m: m.votes(m.same_genus)),
    Signal("best child name", "structural", 1.5, lambda m: m.best_child(m.name_cosines[NAME])),
    Signal("name votes", "structural", 1, lambda m: np.sqrt(m.soft_votes(m.name_cosines[NAME]))),
    Signal("mean child text", "structural", 1, lambda m: m.mean_child(m.text_cosines[TEXT])),
    Signal("best child text", "structural", 1, lambda m: m.best_child(m.text_cosines[TEXT])),
    Signal("text votes", "structural", 1, lambda m: np.sqrt(m.text_votes)),
    Signal("best child words", "structural", 1, lambda m: m.best_child(m.word_cosines)),
    Signal("child mentioned", "structural", 0.3, lambda m: m.best_child(m.is_mentioned)),
    Signal("child is suffix", "structural", 0, lambda m: m.best_child(m.is_suffix)),
    Signal("parent in genus", "structural", 0.3, lambda m: m.best_parent(m.is_in_genus)),
    Signal("best parent name", "structural", 0.3, lambda m: m.best_parent(m.name_cosines[TEXT])),
    Signal("parent is suffix", "structural", 0.3, lambda m: m.best_parent(m.is_suffix)),
    Signal("grandchild votes", "structural", 0.3, lambda m: np.sqrt(m.sum_of_children(m.text_votes))),
    Signal("word votes", "structural", 1, lambda m: np.sqrt(m.soft_votes(m.word_cosines))),
    Signal("best child spelling", "structural", 0.5, lambda m: m.best_child(m.common_subsequence)),
    Signal("near genus votes", "structural", 0.5, lambda m: np.sqrt(m.soft_votes(m.genus_cosines))),
    Signal("leaf children", "structural", 0, lambda m: m.mean_child(m.child_counts == 0)),
    Signal(
        "parent votes",
        "structural",
        0.5,
        lambda m: np.sqrt(m.best_parent(m.text_votes + m.sum_of_children(m.text_votes))),
    ),
)
NAMES = [signal.name for signal in SIGNALS]
PRIORS = np.array([signal.prior for signal in SIGNALS], float)


def features(taxonomy: Taxonomy, term: Term, hidden: int = -1) -> Column:
    """The signals' values, in shape (nodes, signals)."""
    match = Match(taxonomy, term, hidden)
    return np.array([signal.compute(match) for signal in SIGNALS], float).T


def by_reason(terms: Column) -> dict[str, Column]:
    """Weighted features, summed for each kind of reason."""
    reasons = np.array([signal.reason for signal in SIGNALS])
    return {reason: terms[:, reasons == reason].sum(1) for reason in dict.fromkeys(reasons.tolist())}
