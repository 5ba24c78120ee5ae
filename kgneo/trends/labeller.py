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
        parts = [one for title in kept for one in clauses(title) if len(letters.intersection(squashed(one))) > 1]
        return cls(asked, [squashed(all_words(title)) for title in kept], [asked, *dict.fromkeys(parts)], patterns)

    @cached_property
    def core(self) -> Words:
        return self.patterns.extract(self.query)

    @cached_property
    def features(self) -> list[list[list[str]]]:
        return [self._features(words, at == 0) for at, words in enumerate(self.texts)]

    def _features(self, words: Words, is_query: bool) -> list[list[str]]:
        asked = squashed(self.query)
        folded = ["<", "<", *map(fold, words), ">", ">"]
        closed = [at for at in range(1, len(words)) if self.patterns.closing(words, at)]

        def seen(text: str) -> str:
            if is_query:
                return str(round(2 * sum(text in title for title in self.titles) / max(len(self.titles), 1) + 0.49))
            return "2" if text in asked else "1" if set(text) & set(asked) else "0"

        marks = ["<", *map(seen, folded[2:-2]), ">"]
        rows = []
        for at, word in enumerate(folded[2:-2]):
            before, after, mark, tag = folded[at + 1], folded[at + 3], marks[at + 1], part_of_speech(word)
            ahead = min((one - at for one in closed if one >= at), default=-1)
            row = [
                f"w={word}|{mark}",
                f"t={tag}|{mark}",
                f"b={before}|{mark}",
                f"a={after}|{mark}",
                f"wa={word}|{after}",
                f"m={'|'.join(marks[at : at + 3])}",
                f"pairs={seen(before + word)}|{seen(word + after)}",
                f"closing={min(ahead, 6)}|{any(one < at for one in closed)}|{mark}",
                f"place={min(at, 3)}|{min(len(words) - at, 3)}|{mark}",
                f"ends={asked.startswith(word)}|{squashed(self.core).endswith(word)}",
            ]
            rows.append([f"{is_query:d}{one}" for one in row] + [f"w={word}"])
        return rows


def marked(words: Words, concept: str, whole: bool) -> list[bool] | None:
    """Which words spell the squashed concept. Unless it must be `whole`, they are those that it holds in order."""
    folded = [fold(word) for word in words]
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if "".join(folded[start:end]) == concept:
                return [start <= at < end for at in range(len(words))]
    if whole:
        return None
    marks, at = [], 0
    for word in folded:
        found = concept.find(word, at)
        marks.append(found >= 0)
        at = found + len(word) if found >= 0 else at
    return marks


def _tags(marks: list[bool]) -> list[str]:
    return ["O" if not mark else "I" if at and marks[at - 1] else "B" for at, mark in enumerate(marks)]


def fit(examples: Iterable[tuple[Group, str]]) -> bytes:
    """Train on groups with their squashed concepts."""
    trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 1.0, "max_iterations": 60}, verbose=False)
    for group, concept in examples:
        for at, (words, features) in enumerate(zip(group.texts, group.features, strict=True)):
            trainer.append(features, _tags(marked(words, concept, whole=at > 0) or [False] * len(words)))
    with TemporaryDirectory() as folder:
        trainer.train(str(Path(folder, "model")))
        return Path(folder, "model").read_bytes()


class Labeller:
    def __init__(self, model: bytes) -> None:
        # The tagger reads the bytes in place, so they must outlive it.
        self._model = model
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)

    def chances(self, group: Group) -> list[list[float]]:
        """For each word of each text, the probability that it is in the concept."""
        found = []
        for features in group.features:
            self._tagger.set(features)
            outside = "O" in self._tagger.labels()
            found.append([1 - self._tagger.marginal("O", at) if outside else 1.0 for at in range(len(features))])
        return found


def phrase(group: Group, chances: list[list[float]]) -> Words:
    """The phrase that the labeller marks in most texts; the query's, where they tie."""
    marks = (
        tuple(word for word, chance in zip(words, own, strict=True) if chance > 0.5)
        for words, own in zip(group.texts, chances, strict=True)
    )
    return next((words for words, _ in Counter(one for one in marks if one).most_common(1)), ())
