"""The phrases that may be a query's concept, each with the features that the quality filter reads."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from rapidfuzz.distance import LCSseq

from kgneo.language.fold import has_han, words
from kgneo.language.phrases import Words, aligned, squashed
from kgneo.language.words import STOP_WORDS, part_of_speech
from kgneo.maths.arrays import Floats
from kgneo.trends.labeller import Group

MAX_WORDS = 9
# Words are hashed into this many categories.
CODES = 250
# Up to two of the four words of the query that the labeller is least sure of are flipped.
UNSURE_WORDS, MAX_FLIPS = 4, 2
# A span of a title is offered if the labeller gives each of its words more than this.
MIN_WORD_PROBABILITY = 0.15
# The log-likelihood of a phrase that the labeller did not score.
UNSCORED = -30
# The untrained score, by reason. A trained filter corrects it. No script fits these weights;
# benchmarks/behaviour.py measures them on UCCM.
WEIGHTS = {
    "pattern": {"core": 0.5, "closed": 1.6, "title_start": 0.3, "holds_pattern": -4.0},
    "alignment": {"aligned": 0.2, "in_titles": 0.5, "same_first": 0.8, "same_last": 0.8},
    "query": {"recall": 2.6, "precision": 2.6, "loose_end": -2.0, "one_word": -1.0},
}
WEIGHED = [name for part in WEIGHTS.values() for name in part]
LABELLER = ["fit_query", "fit_title", "least_query", "least_title", "labelled"]
WORDING = ["first", "last", "before", "after", "first_tag", "last_tag", "dropped", "added", "query_last"]
COUNTS = "whole in_query subsequence size core_size missing extra links de_gap titles closings best_recall".split()
FEATURES = [*WEIGHED, *LABELLER, *COUNTS, *WORDING]


@dataclass
class Candidates:
    phrases: list[Words]
    features: Floats

    def column(self, name: str) -> Floats:
        return self.features[:, FEATURES.index(name)]

    def terms(self) -> dict[str, Floats]:
        return {
            part: np.sum([self.column(name) * weight for name, weight in weights.items()], axis=0)
            for part, weights in WEIGHTS.items()
        }

    def untrained(self) -> Floats:
        return np.asarray(np.sum(list(self.terms().values()), axis=0))


def _code(word: str) -> int:
    return zlib.crc32(word.encode()) % CODES


def _fit(probabilities: list[float], inside: range | tuple[int, ...]) -> tuple[float, float]:
    """How well a choice of words agrees with the labeller: the log of its likelihood, and its worst word."""
    agreed = [
        max(probability if index in inside else 1 - probability, 1e-4)
        for index, probability in enumerate(probabilities)
    ]
    return float(sum(map(np.log, agreed))), min(agreed)


def candidates(group: Group, probabilities: list[list[float]] | None = None) -> Candidates:
    phrases: dict[str, Words] = {}
    notes: dict[str, dict[str, float]] = defaultdict(dict)

    def offer(phrase: Words, **features: float) -> None:
        if name := squashed(phrase):
            phrases.setdefault(name, phrase)
            for feature, value in features.items():
                notes[name][feature] = max(value, notes[name].get(feature, value))

    offer(group.core, core=1)
    offer(group.query, whole=1)
    _offer_query(group, probabilities, offer)
    _offer_titles(group, probabilities, offer)
    rows = [_features(group, name, phrase) | notes[name] for name, phrase in phrases.items()]
    best = max((row["recall"] for row in rows if row["closed"]), default=0)
    table = [[(row | {"best_recall": best})[name] for name in FEATURES] for row in rows]
    return Candidates(list(phrases.values()), np.array(table, float).reshape(-1, len(FEATURES)))


def _offer_query(group: Group, probabilities: list[list[float]] | None, offer: Callable[..., None]) -> None:
    """With a labeller: the query without those of its words that the labeller doubts."""
    if not probabilities:
        return
    marginals, query = probabilities[0], group.query
    doubted = sorted(range(len(query)), key=lambda index: abs(marginals[index] - 0.5))[:UNSURE_WORDS]
    likely = {index for index, probability in enumerate(marginals) if probability > 0.5}
    for size in range(MAX_FLIPS + 1):
        for flipped in combinations(doubted, size):
            inside = tuple(sorted(likely.symmetric_difference(flipped)))
            fit, least = _fit(marginals, inside)
            offer(tuple(query[index] for index in inside), fit_query=fit, least_query=least, labelled=not size)


def _offer_titles(group: Group, probabilities: list[list[float]] | None, offer: Callable[..., None]) -> None:
    """The spans of titles that a pattern closes, that align with the query, or that the labeller favours."""
    core = squashed(group.core)
    for number, title in enumerate(group.texts[1:], 1):
        spans = set(aligned(group.core, title))
        for end in range(1, len(title) + 1):
            closed = bool(group.patterns.closing(title, end))
            for start in range(max(0, end - MAX_WORDS), end):
                span = title[start:end]
                marginals = probabilities[number] if probabilities else []
                favoured = bool(marginals) and min(marginals[start:end]) > MIN_WORD_PROBABILITY
                if (closed or favoured or span in spans) and LCSseq.similarity(squashed(span), core) > 1:
                    offer(span, closed=closed, aligned=span in spans, title_start=start == 0)
                    offer(span, before=_code("".join(title[start - 1 : start])), after=_code("".join(title[end:][:1])))
                    if marginals:
                        fit, least = _fit(marginals, range(start, end))
                        offer(span, fit_title=fit, least_title=least)


def _features(group: Group, name: str, phrase: Words) -> dict[str, float]:
    core, asked = squashed(group.core), squashed(group.query)
    # Han characters are compared one by one, and other text by its words.
    tokens, core_tokens = ([token for token in words(" ".join(text)) if token != "的"] for text in (phrase, group.core))
    shared = LCSseq.similarity(tokens, core_tokens)
    dropped = [word for word in group.core if squashed([word]) not in name]
    added = [word for word in phrase if squashed([word]) not in asked]
    ends = [squashed([phrase[0]]), squashed([phrase[-1]])]
    return dict.fromkeys(FEATURES, 0.0) | {
        "fit_query": UNSCORED,
        "fit_title": UNSCORED,
        "holds_pattern": group.patterns.extract(phrase) != phrase,
        "in_titles": sum(name in title for title in group.titles) / max(len(group.titles), 1),
        "same_first": core.startswith(ends[0]),
        "same_last": core.endswith(ends[1]),
        "recall": shared / max(len(core_tokens), 1),
        "precision": shared / max(len(tokens), 1),
        "loose_end": (any(end in STOP_WORDS for end in ends) and not has_han(ends[0])) or ends[1] in STOP_WORDS,
        "one_word": len(phrase) == 1,
        "in_query": name in asked,
        "subsequence": LCSseq.similarity(name, asked) == len(name),
        "size": len(tokens),
        "core_size": len(core_tokens),
        "missing": len(core_tokens) - shared,
        "extra": len(tokens) - shared,
        "links": name.count("的"),
        "de_gap": name.count("的") - core.count("的"),
        "titles": len(group.titles),
        "closings": sum(name + after in title for title in group.titles for after in group.patterns.after),
        "first": _code(ends[0]),
        "last": _code(ends[1]),
        "first_tag": _code(part_of_speech(phrase[0])),
        "last_tag": _code(part_of_speech(phrase[-1])),
        "dropped": _code("".join(dropped[-1:])),
        "added": _code("".join(added[-1:])),
        "query_last": _code(group.query[-1]),
    }
