"""Pieces for what shapes a plan: negations, numbers, graded adjectives and quotations."""

import re

from kgneo.language.inflection import lemma
from kgneo.language.quantities import CURRENCIES, UNITS
from kgneo.linking.question import Span
from kgneo.plans.plan import Operator
from kgneo.search.parsing.degrees import find_degrees
from kgneo.search.parsing.literals import Limit, Literal, find_literals
from kgneo.search.parsing.operators import Marker, english
from kgneo.search.parsing.phrases import Graded, Text, bits
from kgneo.search.parsing.pieces import BINDING_MARKERS, JOINED_MARKERS, Pieces
from kgneo.search.parsing.senses import Sense

_TEXT_OPERATORS: dict[Operator, re.Pattern[str]] = {
    "starts with": re.compile(english(r"(?:start|begin)\w* with") + r"(?: the)?(?: letter| word)?\W*$|以\W*$"),
    "ends with": re.compile(english(r"end\w* (?:with|in)") + r"(?: the)?(?: letter| word)?\W*$"),
    "contains": re.compile(
        english(r"(?:contain|includ|mention|featur)\w*(?: the)?(?: word| phrase| text| term)?|the (?:word|phrase)")
        + r"\W*$|(?:包含|含有?|提到|带有?)\W*$"
    ),
    "=": re.compile(english(r"stat\w+|say\w*|reading|equal to") + r"\W*$"),
}


def add_operators(pieces: Pieces) -> None:
    for marker, span in pieces.markers:
        if marker in JOINED_MARKERS:
            pieces.add(marker, span, {})
        if marker in BINDING_MARKERS and not _is_inside_word(pieces, span):
            _bind(pieces, span, barrier=marker in JOINED_MARKERS)
        if marker is Marker.COUNT:
            _add_asked_unit(pieces, span.end)
    for literal, span in find_literals(pieces.sentence, pieces.vocabulary.units):
        pieces.add(literal, span, {})
        is_article = isinstance(literal, Literal) and not literal.compares and literal.tests[0].operand == 1
        if not is_article and not _is_inside_word(pieces, span) and not _counts_the_answer(pieces, literal, span):
            _bind(pieces, span, barrier=isinstance(literal, Literal))
    for degree, span in find_degrees(pieces.sentence):
        if any(
            isinstance(phrase.meaning, Literal | Limit) and phrase.covered & bits(span) == bits(span)
            for phrase in pieces.phrases
        ):
            continue
        if pieces.question.typed(span)[0].isupper() and any(
            link.span.end == span.start for link in pieces.reading.chosen
        ):
            continue  # The Max of "X2 Pro Max" is part of a name.
        pieces.add(Graded(degree), span, {})
        if degree.grade != "asking" and not _is_inside_word(pieces, span):
            _bind(pieces, span)
    for text, span in pieces.sentence.quotations():
        _add_quotation(pieces, text, span)


def _add_asked_unit(pieces: Pieces, start: int) -> None:
    """ "How many minutes" asks for an attribute that is a length of time."""
    vocabulary = pieces.vocabulary
    for span in (Span(start, end) for end in range(start + 1, min(start + 3, len(pieces.question.tokens)) + 1)):
        word = pieces.question.key(span)
        dimensions = CURRENCIES if word == "钱" else [UNITS[word].dimension] if word in UNITS else []
        terms = [term for term in vocabulary.ordered_terms if vocabulary.profile(term).unit.dimension in dimensions]
        terms += sorted(vocabulary.units.get(lemma(word), ()), key=str)
        pieces.add_senses([Sense(term, "loose", is_question=True) for term in dict.fromkeys(terms)], span)


def _add_quotation(pieces: Pieces, text: str, span: Span) -> None:
    before = pieces.sentence.between(0, span.start)
    for operator, pattern in _TEXT_OPERATORS.items():
        if lead := pattern.search(before):
            pieces.add(Text(text, operator), Span(pieces.sentence.span(*lead.span()).start, span.end), {})
            break
    else:
        pieces.add(Text(text, "="), span, {})
    _bind(pieces, span)


def _bind(pieces: Pieces, span: Span, barrier: bool = True) -> None:
    pieces.binding |= bits(span)
    pieces.barriers |= bits(span) if barrier else 0


def _is_inside_word(pieces: Pieces, span: Span) -> bool:
    """非 in 非洲 negates nothing, but 不 and 最 keep their force at the start of a word."""
    if span.start not in pieces.question.boundaries:
        return True
    return span.end not in pieces.question.boundaries and pieces.question.tokens[span.start] not in "不没最忌禁"


def _counts_the_answer(pieces: Pieces, literal: object, span: Span) -> bool:
    """In 哪三个 the number only says how many the asker expects."""
    after_question_word = any(word.end == span.start for word in pieces.sentence.determiners)
    return isinstance(literal, Literal) and not literal.compares and literal.counts and after_question_word
