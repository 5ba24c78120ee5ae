"""The query-title graph of GIANT (Liu and others, 2020), and the order of its chosen tokens."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from kgneo.language.fold import has_han

UNREACHABLE = 1e6
EXACT = 12
PARSERS = {True: "zh_core_web_sm", False: "en_core_web_sm"}


@cache
def _parser(chinese: bool) -> Any:
    if not (find_spec("spacy") and find_spec(PARSERS[chinese])):
        return None
    import spacy

    return spacy.load(PARSERS[chinese], exclude=["ner", "lemmatizer"])


def dependencies(words: Sequence[str]) -> list[tuple[int, int]]:
    """(head, dependant) among the words, by spaCy where it and its small model for the language are installed."""
    if not words or (parser := _parser(has_han("".join(words)))) is None:
        return []
    from spacy.tokens import Doc

    return [(token.head.i, token.i) for token in parser(Doc(parser.vocab, list(words))) if token.head.i != token.i]


def order(texts: Sequence[Sequence[int]], chosen: set[int]) -> list[int]:
    """The chosen nodes as they stand together in a text; else by the shortest tour from the start to the end."""
    if not chosen:
        return []
    for text in texts:
        for start in range(len(text) - len(chosen) + 1):
            if set(text[start : start + len(chosen)]) == chosen:
                return list(text[start : start + len(chosen)])
    size = 1 + max(map(max, filter(None, texts)))
    start, end, steps = size, size + 1, np.zeros((size + 2, size + 2))
    for text in texts:
        own = [node for node in text if node in chosen]
        for first, second in [*pairwise(text), *([(start, own[0]), (own[-1], end)] if own else ())]:
            steps[first, second] = first != second
    stops = [start, *sorted(chosen), end]
    distances = np.minimum(shortest_path(steps, indices=stops)[:, stops], UNREACHABLE).tolist()
    return [stops[at] for at in _tour(distances)]


def _tour(distances: list[list[float]]) -> list[int]:
    """The inner stops, from the first stop to the last: exactly by Held and Karp's method, or nearest first."""
    inner, last = range(1, len(distances) - 1), len(distances) - 1
    tours: dict[tuple[frozenset[int], int], tuple[float, list[int]]] = {(frozenset(), 0): (0, [])}
    for _ in inner:
        longer: dict[tuple[frozenset[int], int], tuple[float, list[int]]] = {}
        for (seen, at), (length, tour) in tours.items():
            for stop in set(inner) - seen:
                option = length + distances[at][stop], [*tour, stop]
                longer[seen | {stop}, stop] = min(option, longer.get((seen | {stop}, stop), option))
        tours = longer if len(inner) <= EXACT else dict([min(longer.items(), key=lambda pair: pair[1])])
    return min((length + distances[at][last], tour) for (_, at), (length, tour) in tours.items())[1]
