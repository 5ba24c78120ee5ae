"""How well a span fits a name, and how likely it is to be a name at all. These signals need no more than the name."""

import math
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from kgneo.language import vectors
from kgneo.language.names import Name
from kgneo.language.words import STOP_WORDS, stem
from kgneo.linking.candidates import Candidate
from kgneo.linking.matching import EXACT, INFLECTED, LOOSE, PART, TYPO
from kgneo.linking.question import Question, Span
from kgneo.linking.signals import RARE, Signal, is_everyday, measure, within

# A word with more than this share of the greatest rarity looks like a name.
NAME_RARITY = 0.8
# An entity is fully well known once the logarithm of its degree reaches this, at about 400 facts.
WELL_KNOWN_LOG_DEGREE = 6
PERSON_NAME_TOKENS = 3


class Mention:
    """A span of the question, and the candidates for it. `given` says that the caller chose the span."""

    def __init__(
        self, question: Question, span: Span, by_span: dict[Span, list[Candidate]], schema: frozenset[str], given: bool
    ) -> None:
        self.question, self.span, self.given = question, span, given
        self.key = question.key(span)
        self.tokens = question.tokens[span.start : span.end]
        self.weights = question.weights[span.start : span.end]
        self.han = question.han[span.start] or question.han[span.end - 1]
        self.alone = len(self.tokens) == len(question.tokens)
        self.share = sum(self.weights) / max(sum(question.weights), 1e-9)

        content = [word.text for word in question.words if word.span.overlaps(span) and word.text not in STOP_WORDS]
        stems = [self.key] if self.han else [stem(word) for word in content]
        self.schema_share = sum(word in schema for word in stems) / max(len(stems), 1)
        self.proper = any(map(vectors.is_proper, content))
        self.rarest = 0.0 if self.han else max(map(vectors.rarity, content), default=0) / vectors.RAREST
        self.has_name_word = self.proper or self.rarest > NAME_RARITY
        self.name_like = self.has_name_word or len(content) > 1

        context = question.context(span)
        # "crime films" is as good as a sentence: the graph's own word for a type frames the name.
        framed = bool(context.words) and all(stem(word) in schema for word in context.words)
        self.among_keywords = not (self.alone or context.sentence or framed)

        self.degrees = {candidate.id: candidate.degree for candidate in by_span[span]}
        self.top_degree, self.total_degree = max(self.degrees.values()), sum(self.degrees.values())
        self.has_exact_match = any(candidate.match.kind == EXACT for candidate in by_span[span])
        # How the longer spans around this one match their names.
        self.outer_kinds = {
            candidate.match.kind for other, rivals in by_span.items() if span.inside(other) for candidate in rivals
        }

    @property
    def plainness(self) -> float:
        """From 0, for what must be a name, to 1, for the commonest of words."""
        return 0.0 if self.given or self.proper or self.han else 1 - self.rarest**2


class NameMatch:
    """One candidate's name beside its mention."""

    def __init__(self, mention: Mention, candidate: Candidate) -> None:
        self.mention, self.han = mention, mention.han
        self.kind, self.name, self.places = candidate.match.kind, candidate.match.name, candidate.match.places
        self.degree, self.main_name = candidate.degree, candidate.main_name


SPAN_SIGNALS: list[Signal[Mention]] = within(
    "mention",
    Signal("bias", -5, lambda _: 1),
    Signal("han", 0, lambda mention: mention.han),
    Signal("rarity", 1, lambda mention: math.log1p(sum(mention.weights))),
    Signal("rarest_word", 1, lambda mention: mention.rarest),
    Signal("length", 1, lambda mention: 0 if mention.han else math.log(len(mention.tokens))),
    Signal("han_length", 1, lambda mention: math.log(len(mention.tokens)) if mention.han else 0),
    Signal("name_like", 0.5, lambda mention: mention.name_like),
    Signal("function_words", -4, lambda mention: not any(mention.weights) and not mention.alone),
    Signal("loose_edge", 0, lambda mention: any(mention.weights) and not (mention.weights[0] and mention.weights[-1])),
    Signal("schema_word", -2, lambda mention: 0 if mention.alone else mention.schema_share),
    Signal("number", -1, lambda mention: mention.key.isdigit()),
    Signal("quoted", 2, lambda mention: mention.question.is_quoted(mention.span)),
    Signal("alone", 3, lambda mention: mention.alone),
    Signal("share", 2, lambda mention: 0 if mention.among_keywords else mention.share),
    Signal("first", 0, lambda mention: not any(mention.question.weights[: mention.span.start])),
    Signal("cuts_word", -2, lambda mention: sum(edge not in mention.question.boundaries for edge in mention.span)),
    Signal("inside_name", -3, lambda mention: not mention.outer_kinds.isdisjoint((EXACT, INFLECTED))),
    Signal("inside_part", -1, lambda mention: bool(mention.outer_kinds)),
    Signal("hyphenated", -1, lambda mention: sum(mention.question.gap(at) in ("-", ".", "·") for at in mention.span)),
    Signal("possessive", 0.5, lambda mention: mention.question.tokens[mention.span.end :][:1] in (["s"], ["的"])),
    Signal("keywords", 0, lambda mention: mention.among_keywords),
    Signal("keyword_name", 1, lambda mention: mention.among_keywords and mention.has_name_word),
    Signal("keyword_share", 1, lambda mention: mention.share if mention.among_keywords else 0),
)
# Told which span to link, we need not ask whether it is a name: these take the place of `SPAN_SIGNALS`.
GIVEN_SIGNALS: list[Signal[Mention]] = within("mention", Signal("given", 1, lambda _: 1))


def _shortens(alias: Name, name: Name) -> bool:
    """Whether an alias is some of the name's words or the start of its initials, and not a nickname."""
    initials = "".join(token[0] for token in name.tokens if token not in STOP_WORDS)
    return set(alias.tokens) < set(name.tokens) or (len(alias.key) > 1 and initials.startswith(alias.key))


def _well_known(match: NameMatch) -> float:
    """Among keywords, a name is likelier to be meant the more facts its entity has."""
    if match.mention.given or not (match.mention.among_keywords and match.mention.name_like):
        return 0
    return min(math.log1p(match.degree) / WELL_KNOWN_LOG_DEGREE, 1)


def _popularity(match: NameMatch) -> float:
    return math.log1p(match.degree) / math.log1p(max(match.mention.top_degree, 1))


def _dominance(match: NameMatch) -> float:
    """The candidate's smoothed share of the facts of all the mention's candidates."""
    return (1 + match.degree) / (len(match.mention.degrees) + match.mention.total_degree)


def _is_respaced(match: NameMatch) -> bool:
    return len(match.mention.tokens) != len(match.name.tokens) and not match.mention.alone


def _typo_is_real_word(match: NameMatch) -> bool:
    changed = [token for token in match.mention.tokens if token not in match.name.tokens]
    return not match.han and all(vectors.rarity(token) <= RARE or vectors.is_proper(token) for token in changed)


def _has_gaps(match: NameMatch) -> bool:
    return match.places[-1] - match.places[0] >= len(match.places)


def _ends_name(match: NameMatch) -> bool:
    return match.places[-1] + 1 == len(match.name.tokens)


def _is_whole_section(match: NameMatch) -> bool:
    """Whether a part runs from one break of the name to another, as a title does before its colon."""
    edges = {0, len(match.name.tokens), *match.name.breaks}
    return not _has_gaps(match) and match.places[0] in edges and match.places[-1] + 1 in edges


def _is_surname(match: NameMatch) -> bool:
    is_short = len(match.name.tokens) <= PERSON_NAME_TOKENS
    return _ends_name(match) and is_short and match.mention.name_like and not match.han


def _leaves_out_plain_words(match: NameMatch) -> bool:
    """`Lakers` leaves out a name; `Beatles` and `Disney` leave out only ordinary words."""
    left_out = [token for at, token in enumerate(match.name.tokens) if at not in match.places]
    return not match.han and all(map(is_everyday, left_out))


def _part_has_typo(match: NameMatch) -> bool:
    return match.mention.key != "".join(match.name.tokens[at] for at in match.places)


def _key_share(match: NameMatch) -> float:
    return len(match.mention.key) / len(match.name.key)


_NAME: list[Signal[NameMatch]] = within(
    "name",
    Signal("name_similarity", 1, lambda match: Levenshtein.normalized_similarity(match.mention.key, match.name.key)),
    Signal("alias", -0.5, lambda match: match.name.alias),
    Signal("short_form", 1, lambda match: match.name.alias and _shortens(match.name, match.main_name)),
)
_POPULARITY: list[Signal[NameMatch]] = within(
    "popularity",
    Signal("popularity", 0.3, _popularity),
    Signal("less_popular", -0.3, lambda match: math.log((1 + match.mention.top_degree) / (1 + match.degree))),
    Signal("well_known", 1, _well_known),
)
_INEXACT: list[Signal[NameMatch]] = [
    Signal("exact_rival", -1, lambda match: match.mention.has_exact_match, "name"),
    Signal("shared_part", -0.3, lambda match: math.log(len(match.mention.degrees)), "name"),
    Signal("given_inexact", 1, lambda match: match.mention.given, "name"),
    Signal("dominance", 1, _dominance, "popularity"),
]
_RESPACED = Signal("respaced", -1, _is_respaced)
_BY_KIND: dict[str, list[Signal[NameMatch]]] = {
    EXACT: [Signal("exact", 3, lambda _: 1), _RESPACED],
    INFLECTED: [Signal("inflected", 2, lambda _: 1), _RESPACED],
    TYPO: [
        Signal("typo", 0, lambda _: 1),
        Signal("typo_real_word", -2, _typo_is_real_word),
        Signal("typo_alone", 1, lambda match: match.mention.alone),
    ],
    PART: [
        Signal("part", -2, lambda _: 1),
        Signal("part_share", 1, lambda match: 0 if match.han else _key_share(match)),
        Signal("part_start", 0, lambda match: not match.han and match.places[0] == 0),
        Signal("part_end", 1, lambda match: not match.han and _ends_name(match)),
        Signal("part_gaps", -1, lambda match: not match.han and _has_gaps(match)),
        Signal("han_part", 0, lambda match: match.han),
        Signal("han_part_share", 1, lambda match: _key_share(match) if match.han else 0),
        Signal("han_part_start", 1, lambda match: match.han and match.places[0] == 0),
        Signal("han_part_end", 0.5, lambda match: match.han and _ends_name(match)),
        Signal("han_part_gaps", 0, lambda match: match.han and _has_gaps(match)),
        Signal("part_whole", 2, _is_whole_section),
        Signal("part_rare", 1, lambda match: match.mention.rarest),
        Signal("part_plain_rest", 0, _leaves_out_plain_words),
        Signal("surname", 1, _is_surname),
        Signal("part_ordinary", -2, lambda match: not match.mention.name_like and not match.han),
        Signal("part_typo", -1, _part_has_typo),
    ],
    LOOSE: [Signal("loose", -3, lambda _: 1)],
}
# For each kind of match, the signals that apply to it. The others are 0.
NAME_SIGNALS = {
    kind: [*within("name", *signals), *_NAME, *_POPULARITY, *([] if kind == EXACT else _INEXACT)]
    for kind, signals in _BY_KIND.items()
}


def describe(
    question: Question, candidates: Sequence[Candidate], schema: frozenset[str], given: bool
) -> dict[Span, Mention]:
    """Set each candidate's first features, and return their mentions."""
    by_span: dict[Span, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_span[candidate.span].append(candidate)
    mentions = {span: Mention(question, span, by_span, schema, given) for span in by_span}
    for span, mention in mentions.items():
        shared = measure(GIVEN_SIGNALS if given else SPAN_SIGNALS, mention)
        for candidate in by_span[span]:
            candidate.features = measure(NAME_SIGNALS[candidate.match.kind], NameMatch(mention, candidate)) | shared
    return mentions
