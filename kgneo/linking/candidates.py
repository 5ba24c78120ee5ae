"""Find the entities that a query's spans may name, in one round trip."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from kgneo.language import names, vectors
from kgneo.linking import matching
from kgneo.linking.matching import EXACT, Match
from kgneo.linking.question import Question, Span
from kgneo.queries import query
from kgneo.store.connection import Store

NAMESAKES = 20
NEAR_NAMES = 20
# Lucene refuses a query with more than 1,024 clauses, and a fuzzy term expands to as many as 50.
CLAUSES = 300
FUZZY_TERMS = 6


@dataclass
class Candidate:
    """An entity that a span may name. `features` fill up as more is learnt about it."""

    id: str
    match: Match
    degree: int
    main_name: names.Name
    features: dict[str, float] = field(default_factory=dict)
    score: float = 0.0

    @property
    def span(self) -> Span:
        return self.match.span


def lucene(field_name: str, tokens: list[str], han: list[bool], extra: list[str] | None = None) -> str:
    """A full-text query for any of the tokens, and for pairs of Han characters. Tokens are always literal."""
    pairs = [f"{a} {b}" for (a, b), both in zip(pairwise(tokens), pairwise(han), strict=True) if all(both) and a and b]
    phrases = list(dict.fromkeys([*filter(None, tokens), *pairs]))[:CLAUSES]
    clauses = ['"' + phrase.replace("\\", "\\\\").replace('"', '\\"') + '"' for phrase in phrases] + (extra or [])
    return f"{field_name}:({' '.join(clauses)})" if clauses else ""


def find(store: Store, question: Question, only: Span | None, wide: bool) -> list[Candidate]:
    """Every way in which a span matches a name, whole or in part. Look `wide` where a filter will follow."""
    breadth = 100 if wide else 1
    keys = matching.spans(question, only)
    start, end = only or (0, len(question.tokens))
    tokens = [question.tokens[at] if only or question.weights[at] else "" for at in range(start, end)]
    unknown = [
        token
        for token in dict.fromkeys(tokens)
        if 3 < len(token) < 40 and token.isalpha() and vectors.rarity(token) >= 5
    ]
    whole, near = store.read(
        query("linking/candidates"),
        keys=list(keys),
        namesakes=NAMESAKES * breadth,
        words=lucene("kg_names", tokens, question.han[start:end]),
        unknown=unknown[:FUZZY_TERMS],
        limit=NEAR_NAMES * breadth + 2 * min(len(tokens), 100),
    )[0]
    candidates = []
    for key, entity_id, lines, degree in whole:
        name = min(
            (spelling for spelling in map(names.decode, lines) if spelling.key == key), key=_is_alias, default=None
        )
        if name:
            candidates += [
                Candidate(entity_id, Match(span, kind, name), degree, names.decode(lines[0]))
                for span, kind in keys[key]
            ]
    exact = {(candidate.id, candidate.span) for candidate in candidates if candidate.match.kind == EXACT}
    for entity_id, lines, degree in near:
        own = [span for other, span in exact if other == entity_id]
        matches = _inexact(question, lines, only)
        candidates += [
            Candidate(entity_id, match, degree, names.decode(lines[0]))
            for match in matches
            if not _covered(match.span, own)
        ]
    # 丰田 is the first word of 丰田混动轿车, and so is no abbreviation of 丰收的田野.
    words = {candidate.span for candidate in candidates if matching.is_whole_words(candidate.match)}
    return [
        candidate for candidate in candidates if not (candidate.span in words and matching.has_gaps(candidate.match))
    ]


def _is_alias(name: names.Name) -> bool:
    return name.alias


def _inexact(question: Question, lines: list[str], only: Span | None) -> Iterator[Match]:
    for line in lines:
        yield from matching.inexact(question, names.decode(line), only)


def _covered(span: Span, exact: list[Span]) -> bool:
    return any(span == other or span.inside(other) for other in exact)
