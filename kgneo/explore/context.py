"""How well a pair of entities fits the words of `related --about`: the context model P(R|s, e), as a log lift.

In the graph, the text of a pair is the names of the relations that join it, with the candidate's own words.
No script fits the constants here.
"""

import math

import numpy as np

from kgneo.language import vectors
from kgneo.linking.knowledge import FAR, knowledge
from kgneo.maths.arrays import Floats
from kgneo.maths.related import context_lift
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, Slot

# The text of a pair is taken to be this many words long, and a relation's name to be said this often.
PAIR_WORDS = 10.0
RELATION_EMPHASIS = 30
# A relation's name matches a word from this cosine on.
MIN_COSINE = 0.4
# The log of the background probability of the commonest word. A word's rarity is taken from it.
COMMONEST_LOG_PROBABILITY = -2


def relation_matches(store: Store, slots: list[Slot], words: list[str]) -> Floats:
    """How nearly each slot's names say each word, from 0 to 1, in shape (slots, words)."""
    lexicon = knowledge(store)
    wordings = [lexicon.wording(slot) for slot in slots]
    similarities = lexicon.similarities(words)
    cosines = np.array(
        [similarities[:, wording.places[:FAR]].max(axis=(1, 2), initial=0) for wording in wordings], float
    )
    return np.where(cosines >= MIN_COSINE, cosines**2, 0).reshape(len(slots), len(words))


def relation_counts(store: Store, source: Neighbourhood, words: list[str]) -> dict[int, Floats]:
    """Pseudo-counts of the words, for the neighbours under a relation whose names match any."""
    counts: dict[int, Floats] = {}
    for ends, matches in zip(source.ends.values(), relation_matches(store, list(source.ends), words), strict=True):
        if matches.any():
            for node in ends:
                counts[node] = np.maximum(counts.get(node, 0), RELATION_EMPHASIS * matches)
    return counts


def graph_lift(counts: list[Floats], words: list[str]) -> Floats:
    """The log lift of each pair, given how often its text has each word."""
    background = np.array([math.exp(COMMONEST_LOG_PROBABILITY - vectors.rarity(word)) for word in words])
    lengths = np.array([PAIR_WORDS])
    return np.array([context_lift(row[None], lengths, background, PAIR_WORDS).sum() for row in counts])
