"""Line a name up with the spans of a query that may stand for it."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from kgneo.language.fold import has_han
from kgneo.language.names import KEY_LENGTH, Name
from kgneo.language.words import segment, stem
from kgneo.linking.question import Question, Span

EXACT, INFLECTED, TYPO, PART, LOOSE = "exact", "inflected", "typo", "part", "loose"
SPAN_TOKENS = 40
# Plurals, and adjectives of places: Kenyan, Egyptian, Canadian, Italian, Japanese, Chinese.
_ENDINGS = [("s", ""), ("ies", "y"), ("an", "a"), ("ian", ""), ("ian", "a"), ("ian", "y"), ("ese", ""), ("ese", "a")]


class Match(NamedTuple):
    """For a part of a name, `places` are the name's tokens that the span has."""

    span: Span
    kind: str
    name: Name
    places: tuple[int, ...] = ()


def spans(question: Question, only: Span | None) -> dict[str, list[tuple[Span, str]]]:
    """The keys to look up, each with the spans that spell it and how."""
    size = len(question.tokens)
    every = [Span(start, end) for start in range(size) for end in range(start + 1, min(size, start + SPAN_TOKENS) + 1)]
    keys: dict[str, list[tuple[Span, str]]] = {}
    for span in [only] if only else dict.fromkeys([*every, Span(0, size)]):
        key = question.key(span)
        if 0 < len(key) <= KEY_LENGTH:
            keys.setdefault(key, []).append((span, EXACT))
            if span.end - span.start <= 3 and len(question.tokens[span.end - 1]) > 3:
                for ending, plain in _ENDINGS:
                    if key.endswith(ending) and len(key) - len(ending) > 2 + (ending[-1] != "s"):
                        keys.setdefault(key.removesuffix(ending) + plain, []).append((span, INFLECTED))
    return keys


def inexact(question: Question, name: Name, only: Span | None) -> Iterator[Match]:
    """Typos of the whole name, and parts of it: a surname, a short form, an abbreviation."""
    has_match = False
    for match in _typos(question, name, only):
        has_match = True
        yield match
    for match in _parts(question, name, only):
        has_match = True
        yield match
    if (
        only
        and not has_match
        and has_han(name.key)
        and LCSseq.normalized_similarity(question.key(only), name.key) >= 0.3
    ):
        yield Match(only, LOOSE, name)


def has_gaps(match: Match) -> bool:
    """Whether a part of a Chinese name leaves out characters between its own, as 北外 does."""
    return match.kind == PART and has_han(match.name.key) and match.places[-1] - match.places[0] >= len(match.places)


def is_whole_words(match: Match) -> bool:
    """Whether a part of a Chinese name is one or more of its words, side by side."""
    if match.kind != PART or not has_han(match.name.key) or has_gaps(match):
        return False
    edges = {edge for word in segment(list(match.name.tokens)) for edge in word}
    return {match.places[0], match.places[-1] + 1} <= edges


def _typos(question: Question, name: Name, only: Span | None) -> Iterator[Match]:
    length = len(name.key)
    if length < (4 if has_han(name.key) else 5):
        return
    allowed = 1 if length < 12 else 2
    tokens = question.tokens
    if LCSseq.similarity(name.key, question.whole) < length - allowed:
        return
    for start in [only.start] if only else range(len(tokens)):
        key = ""
        for end in range(start + 1, (only.end if only else len(tokens)) + 1):
            key += tokens[end - 1]
            if len(key) > length + allowed:
                break
            if len(key) < length - allowed or (only and end != only.end):
                continue
            # `Rocky 2` is no typo of `Rocky 3`, nor `C++` of `C#`; and a word more or less is a part.
            if 0 < OSA.distance(key, name.key, score_cutoff=allowed) <= allowed and _same_marks(key, name.key):
                own = tuple(tokens[start:end])
                if not {own[1:], own[:-1]} & {name.tokens} and own not in (name.tokens[1:], name.tokens[:-1]):
                    same_stems = list(map(stem, own)) == list(map(stem, name.tokens))
                    yield Match(Span(start, end), INFLECTED if same_stems else TYPO, name)


def _same_marks(first: str, second: str) -> bool:
    return [c for c in first if not c.isalpha()] == [c for c in second if not c.isalpha()]


def _parts(question: Question, name: Name, only: Span | None) -> Iterator[Match]:
    """The longest runs of the query's tokens that stand in the name in the same order."""
    own = name.tokens
    tokens = [_respelled(token, own) if token in question.rare else token for token in question.tokens]
    if set(own).isdisjoint(tokens):
        return
    reached = 0
    for start in [only.start] if only else range(len(tokens)):
        if tokens[start] not in own or not (only or question.weights[start]):
            continue
        places: list[int] = []
        for token in tokens[start : only.end if only else None]:
            after = places[-1] + 1 if places else 0
            if token not in own[after:]:
                break
            places.append(own.index(token, after))
        end = start + len(places)
        while not only and end > start and not question.weights[end - 1]:
            end -= 1
        span = Span(start, end)
        # One ordinary word is part of a great many names, and stands for none of them.
        if not only and end == start + 1 and len(tokens) > 1 and question.tokens[start] in question.ordinary:
            continue
        if end > reached and end - start < len(own) and len(question.key(span)) > 1 and only in (None, span):
            reached = end
            yield Match(span, PART, name, _together(own, tuple(tokens[start:end])) or tuple(places[: end - start]))


def _respelled(token: str, own: tuple[str, ...]) -> str:
    """The name's own token, where this one is a typo of it."""
    if len(token) < 6 or token in own:
        return token
    return next((word for word in own if OSA.distance(token, word, score_cutoff=1) == 1), token)


def _together(own: tuple[str, ...], run: tuple[str, ...]) -> tuple[int, ...]:
    starts = [at for at in range(len(own) - len(run) + 1) if own[at : at + len(run)] == run]
    return tuple(range(starts[-1], starts[-1] + len(run))) if starts else ()
