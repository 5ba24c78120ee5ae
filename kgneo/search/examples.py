"""Labelled questions as examples of a right choice, and the weights that they teach."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgneo.linking.knowledge import Knowledge, slot_key
from kgneo.linking.linking import LINK_SIGNALS, Reading
from kgneo.linking.slot_features import Matrix
from kgneo.maths.choice import fit_choice
from kgneo.search import answering
from kgneo.store.neighbourhood import Slot

# Set by hand: the penalty on a word's weight, the least weight that is stored, and how often a common cue is seen.
WORD_L2, LEAST_WORD_WEIGHT, COMMON_CUE = 1.0, 0.01, 20


@dataclass
class Example:
    """One row of `features` to an option. `words` are each option's slot and the question's cues."""

    features: Matrix
    right: NDArray[np.bool_]
    importance: float = 1.0
    words: list[tuple[str, list[str]]] = field(default_factory=list)

    def without(self, hidden: NDArray[np.bool_], importance: float) -> "Example":
        words = [option for option, gone in zip(self.words, hidden, strict=False) if not gone]
        return Example(self.features[~hidden], self.right[~hidden], self.importance * importance, words)


def link_example(reading: Reading, entities: Sequence[str]) -> Example:
    rows = [[candidate.features.get(name, 0) for name in LINK_SIGNALS] for candidate in reading.candidates]
    right = np.array([candidate.id in entities for candidate in reading.candidates], bool)
    return Example(np.array(rows, np.float32).reshape(-1, len(LINK_SIGNALS)), right)


def answer_examples(
    reading: Reading, known: Knowledge, entities: Sequence[str], fits: Callable[[Slot], bool], hidden: float
) -> Iterator[Example]:
    """The question as it is, and with the importance `hidden`, as it would be if the graph lacked its answer."""
    offered = answering.options(reading, known)
    if not offered:
        return
    pairs = [(options, slot) for options in offered for slot in options.slots]
    right = np.array([options.subject.id in entities and fits(slot) for options, slot in pairs])
    words = [(slot_key(slot), options.cues) for options, slot in pairs]
    example = Example(np.vstack([options.features for options in offered]), right, words=words)
    yield example
    if right.any():
        # A mirrored relation gives the same values, so it is hidden too.
        ends = [frozenset(reading.entities[options.subject.id].ends.get(slot, ())) for options, slot in pairs]
        answers = frozenset().union(*(values for values, good in zip(ends, right, strict=True) if good))
        mirrored = np.array([2 * len(values & answers) > len(values) for values in ends])
        yield example.without(right | mirrored, hidden)


def fit(
    examples: Sequence[Example],
    prior: Mapping[str, float],
    l2: Mapping[str, float],
    learn_words: bool = False,
    signs: Mapping[str, float] | None = None,
) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """The weights of the features, in the order of `prior`; and those of each slot's words.

    A weight keeps the sign of its prior, or of its entry in `signs`, so that better evidence never scores worse.
    """
    examples = [example for example in examples if len(example.right)]
    features: Any = sparse.csr_array(np.vstack([example.features for example in examples]), dtype=np.float64)
    columns = _word_columns(examples) if learn_words else {}
    if columns:
        places = [
            [columns[slot, cue] for cue in cues if (slot, cue) in columns]
            for example in examples
            for slot, cues in example.words
        ]
        flat = np.array([at for row in places for at in row], np.int32)
        starts = np.cumsum([0, *map(len, places)])
        words = sparse.csr_array((np.ones(len(flat)), flat, starts), (len(places), len(columns)))
        features = sparse.csr_array(sparse.hstack([features, words], format="csr"))
    fitted = fit_choice(
        features,
        np.array([len(example.right) for example in examples]),
        np.concatenate([example.right for example in examples]),
        np.array([example.importance for example in examples]),
        np.array([*prior.values(), *[0.0] * len(columns)]),
        np.array([*(l2[name] for name in prior), *[WORD_L2] * len(columns)]),
        np.sign([*(signs or prior).values(), *[0.0] * len(columns)]),
    ).tolist()
    learnt: dict[str, dict[str, float]] = {}
    for (slot, cue), weight in zip(columns, fitted[len(prior) :], strict=True):
        if abs(weight) >= LEAST_WORD_WEIGHT:
            learnt.setdefault(slot, {})[cue] = round(weight, 2)
    return {name: round(weight, 2) + 0.0 for name, weight in zip(prior, fitted, strict=False)}, learnt


def _word_columns(examples: Sequence[Example]) -> dict[tuple[str, str], int]:
    """A slot may learn the cues that asked for it, and any cue that is common."""
    asked = {
        (slot, cue)
        for example in examples
        for (slot, cues), right in zip(example.words, example.right, strict=True)
        if right
        for cue in cues
    }
    offered = Counter((slot, cue) for example in examples for slot, cues in example.words for cue in cues)
    common = {pair for pair, count in offered.items() if count >= COMMON_CUE}
    return {pair: at for at, pair in enumerate(sorted(asked | common))}
