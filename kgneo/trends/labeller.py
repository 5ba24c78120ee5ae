"""A conditional random field that marks the words of a query or title that belong to its concept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite

from kgneo.language.fold import fold
from kgneo.language.phrases import TITLES, Patterns, Words, all_words, clauses, squashed
from kgneo.language.words import part_of_speech

# The L1 and L2 penalties. No script fits them.
CRF_PARAMETERS = {"c1": 0.05, "c2": 1.0, "max_iterations": 60}


@dataclass
class Group:
    """A query with its clicked titles. `texts` are the query and then each distinct clause of the titles."""

    query: Words
    titles: list[str]
    texts: list[Words]
    patterns: Patterns

    @classmethod
    def of(cls, query: str, titles: Sequence[str], patterns: Patterns) -> "Group":
        asked, kept = all_words(query), titles[:TITLES]
        letters = set(squashed(asked))
        parts = [
            clause for title in kept for clause in clauses(title) if len(letters.intersection(squashed(clause))) > 1
        ]
        return cls(asked, [squashed(all_words(title)) for title in kept], [asked, *dict.fromkeys(parts)], patterns)

    @cached_property
    def core(self) -> Words:
        return self.patterns.extract(self.query)

    @cached_property
    def features(self) -> list[list[list[str]]]:
        return [self._features(words, index == 0) for index, words in enumerate(self.texts)]

    def _features(self, words: Words, is_query: bool) -> list[list[str]]:
        asked = squashed(self.query)
        folded = ["<", "<", *map(fold, words), ">", ">"]
        closed = [index for index in range(1, len(words)) if self.patterns.closing(words, index)]

        def seen(text: str) -> str:
            if is_query:
                return str(round(2 * sum(text in title for title in self.titles) / max(len(self.titles), 1) + 0.49))
            return "2" if text in asked else "1" if set(text) & set(asked) else "0"

        marks = ["<", *map(seen, folded[2:-2]), ">"]
        rows = []
        for index, word in enumerate(folded[2:-2]):
            before, after, mark, tag = folded[index + 1], folded[index + 3], marks[index + 1], part_of_speech(word)
            ahead = min((end - index for end in closed if end >= index), default=-1)
            row = [
                f"w={word}|{mark}",
                f"t={tag}|{mark}",
                f"b={before}|{mark}",
                f"a={after}|{mark}",
                f"wa={word}|{after}",
                f"m={'|'.join(marks[index : index + 3])}",
                f"pairs={seen(before + word)}|{seen(word + after)}",
                f"closing={min(ahead, 6)}|{any(end < index for end in closed)}|{mark}",
                f"place={min(index, 3)}|{min(len(words) - index, 3)}|{mark}",
                f"ends={asked.startswith(word)}|{squashed(self.core).endswith(word)}",
            ]
            rows.append([f"{is_query:d}{feature}" for feature in row] + [f"w={word}"])
        return rows


def marked(words: Words, concept: str, whole: bool) -> list[bool] | None:
    """Which words spell the squashed concept. Unless it must be `whole`, they are those that it holds in order."""
    folded = [fold(word) for word in words]
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if "".join(folded[start:end]) == concept:
                return [start <= index < end for index in range(len(words))]
    if whole:
        return None
    marks, index = [], 0
    for word in folded:
        position = concept.find(word, index)
        marks.append(position >= 0)
        index = position + len(word) if position >= 0 else index
    return marks


def _tags(marks: list[bool]) -> list[str]:
    return ["O" if not mark else "I" if index and marks[index - 1] else "B" for index, mark in enumerate(marks)]


def fit(examples: Iterable[tuple[Group, str]]) -> bytes:
    """Train on groups with their squashed concepts."""
    trainer = pycrfsuite.Trainer(params=CRF_PARAMETERS, verbose=False)
    for group, concept in examples:
        for index, (words, features) in enumerate(zip(group.texts, group.features, strict=True)):
            trainer.append(features, _tags(marked(words, concept, whole=index > 0) or [False] * len(words)))
    with TemporaryDirectory() as folder:
        trainer.train(str(Path(folder, "model")))
        return Path(folder, "model").read_bytes()


class Labeller:
    def __init__(self, model: bytes) -> None:
        # The tagger reads the bytes in place, so they must outlive it.
        self._model = model
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)

    def probabilities(self, group: Group) -> list[list[float]]:
        """For each word of each text, the probability that it is in the concept."""
        marginals = []
        for features in group.features:
            self._tagger.set(features)
            outside = "O" in self._tagger.labels()
            marginals.append(
                [1 - self._tagger.marginal("O", index) if outside else 1.0 for index in range(len(features))]
            )
        return marginals


def phrase(group: Group, probabilities: list[list[float]]) -> Words:
    """The phrase that the labeller marks in most texts; the query's, where they tie."""
    marks = (
        tuple(word for word, probability in zip(words, marginals, strict=True) if probability > 0.5)
        for words, marginals in zip(group.texts, probabilities, strict=True)
    )
    return next((words for words, _ in Counter(words for words in marks if words).most_common(1)), ())
