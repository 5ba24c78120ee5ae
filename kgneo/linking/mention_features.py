"""How well a span fits a name, and how likely it is to be a name at all. These need no more than the name."""

import math
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from kgneo.language import vectors
from kgneo.language.names import Name
from kgneo.language.words import STOP_WORDS, stem
from kgneo.linking.candidates import Candidate
from kgneo.linking.matching import EXACT, INFLECTED, PART, TYPO, Match
from kgneo.linking.question import Question, Span


def describe(question: Question, candidates: Sequence[Candidate], schema: frozenset[str], given: bool) -> None:
    """Set each candidate's first features."""
    whole = {one.span for one in candidates if one.match.kind in (EXACT, INFLECTED)}
    exact = {one.span for one in candidates if one.match.kind == EXACT}
    spans = {one.span for one in candidates}
    by_span = {span: _span_features(question, span, schema, whole, spans) for span in spans}
    degrees: dict[Span, dict[str, int]] = defaultdict(dict)
    for one in candidates:
        degrees[one.span][one.id] = one.degree
    top = {span: max(found.values()) for span, found in degrees.items()}
    for one in candidates:
        span = by_span[one.span]
        features = _name_features(question, one.match, span)
        # Told which span to link, we need not ask whether it is a name.
        features |= {"given": 1.0} if given else span
        features["short_form"] = float(one.match.name.alias and _shortens(one.match.name, one.main_name))
        features["popularity"] = math.log1p(one.degree) / math.log1p(max(top[one.span], 1))
        features["less_popular"] = math.log((1 + top[one.span]) / (1 + one.degree))
        features["well_known"] = span["keywords"] * span["name_like"] * min(math.log1p(one.degree) / 6, 1) * (not given)
        if one.match.kind != EXACT:
            features["dominance"] = (1 + one.degree) / (len(degrees[one.span]) + sum(degrees[one.span].values()))
            features["exact_rival"] = float(one.span in exact)
            features["shared_part"] = math.log(len(degrees[one.span]))
            features["given_inexact"] = float(given)
        one.features = features


def _shortens(alias: Name, name: Name) -> bool:
    """Whether an alias is some of the name's words or the start of its initials, and not a nickname."""
    initials = "".join(token[0] for token in name.tokens if token not in STOP_WORDS)
    return set(alias.tokens) < set(name.tokens) or (len(alias.key) > 1 and initials.startswith(alias.key))


def _span_features(
    question: Question, span: Span, schema: frozenset[str], whole: set[Span], spans: set[Span]
) -> dict[str, float]:
    tokens = question.tokens[span.start : span.end]
    weight = sum(question.weights[span.start : span.end])
    content = [word.text for word in question.words if word.span.overlaps(span) and word.text not in STOP_WORDS]
    han = question.han[span.start] or question.han[span.end - 1]
    named = [question.key(span)] if han else [stem(word) for word in content]
    in_schema = sum(word in schema for word in named) / max(len(named), 1)
    typed = question.typed(span)
    mixed_case = not question.text.istitle() and not question.text.isupper()
    alone = len(tokens) == len(question.tokens)
    proper = any(map(vectors.is_proper, content))
    context = question.context(span)
    # "crime films" is as good as a sentence: the graph's own word for a type frames the name.
    framed = bool(context.words) and all(stem(word) in schema for word in context.words)
    keywords = not (alone or context.sentence or framed)
    rarest = max(map(vectors.rarity, content), default=0) / vectors.RAREST * (not han)
    share = weight / max(sum(question.weights), 1e-9)
    return {
        "keywords": float(keywords),
        "name_like": float(proper or rarest > 0.8 or len(content) > 1),
        "keyword_name": float(keywords and (proper or rarest > 0.8)),
        "keyword_share": share * keywords,
        "bias": 1.0,
        "han": float(han),
        "rarity": math.log1p(weight),
        "rarest_word": rarest,
        "length": math.log(len(tokens)) * (not han),
        "han_length": math.log(len(tokens)) * han,
        "proper": float(proper),
        "function_words": float(not weight and not alone),
        "loose_edge": float(bool(weight) and not (question.weights[span.start] and question.weights[span.end - 1])),
        "schema_word": in_schema * (not alone),
        "short": float(len(question.key(span)) <= (1 if han else 3) and not alone),
        "number": float(question.key(span).isdigit()),
        "capital": float(mixed_case and span.start > 0 and typed[:1].isupper() and not proper),
        "quoted": float(question.is_quoted(span)),
        "alone": float(alone),
        "share": share * (not keywords),
        "first": float(not any(question.weights[: span.start])),
        "cuts_word": float((span.start not in question.boundaries) + (span.end not in question.boundaries)),
        "inside_name": float(any(map(span.inside, whole))),
        "inside_part": float(any(map(span.inside, spans))),
        "hyphenated": float(sum(question.gap(at) in ("-", ".", "·") for at in span)),
        "possessive": float(question.tokens[span.end : span.end + 1] in (["s"], ["的"])),
    }


def _name_features(question: Question, match: Match, span: dict[str, float]) -> dict[str, float]:
    name, key = match.name, question.key(match.span)
    features = {
        match.kind: 1.0,
        "name_similarity": Levenshtein.normalized_similarity(key, name.key),
        "alias": float(name.alias),
        "code_alias": float(
            name.alias
            and len(key) <= 3
            and not span["han"]
            and not span["proper"]
            and not question.typed(match.span).isupper()
        ),
        "plain_alias": float(name.alias and not span["proper"] and span["rarest_word"] < 0.7 and not span["han"]),
    }
    if match.kind in (EXACT, INFLECTED):
        features["respaced"] = float(match.span.end - match.span.start != len(name.tokens) and not span["alone"])
    elif match.kind == TYPO:
        changed = [one for one in question.tokens[match.span.start : match.span.end] if one not in name.tokens]
        features["typo_real_word"] = float(
            not span["han"] and all(vectors.rarity(one) <= 5 or vectors.is_proper(one) for one in changed)
        )
        features["typo_alone"] = span["alone"]
    elif match.kind == PART:
        first, last, size = match.places[0], match.places[-1] + 1, len(name.tokens)
        gaps = last - first > len(match.places)
        edges = {0, size, *name.breaks}
        left_out = [token for at, token in enumerate(name.tokens) if at not in match.places]
        prefix = "han_" if span["han"] else ""
        features |= {
            f"{prefix}part_share": len(key) / len(name.key),
            f"{prefix}part_start": float(first == 0),
            f"{prefix}part_end": float(last == size),
            f"{prefix}part_gaps": float(gaps),
            "han_part": span["han"],
            "part_whole": float(not gaps and first in edges and last in edges),
            "part_proper": span["proper"],
            "surname": float(last == size and size <= 3 and span["name_like"] and not span["han"]),
            "part_ordinary": float(not span["name_like"] and not span["han"]),
            "part_typo": float(key != "".join(name.tokens[at] for at in match.places)),
            "part_rare": span["rarest_word"],
            # "Lakers" leaves out a name; "Beatles" and "Disney" leave out only ordinary words.
            "part_plain_rest": float(
                not span["han"] and all(vectors.rarity(one) <= 5 and not vectors.is_proper(one) for one in left_out)
            ),
        }
    return features
