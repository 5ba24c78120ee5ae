"""Pieces for the words of the graph's vocabulary, and guesses at the words that it lacks."""

from collections.abc import Iterator
from itertools import combinations

from kgneo.language.inflection import phrase_key, root
from kgneo.language.lexicon import lexicon
from kgneo.language.words import STOP_WORDS, spell_out
from kgneo.linking.question import Span, Word
from kgneo.plans.plan import Attribute, FactTest, Passes, Test
from kgneo.search.parsing.function_words import FUNCTION_WORDS
from kgneo.search.parsing.phrases import Group, Link, Property, Role, bits
from kgneo.search.parsing.pieces import JOINED_MARKERS, NAMESAKES, Pieces
from kgneo.search.parsing.senses import FIRM_SOURCES, Sense, Term

LONGEST_WORDING = 10


def add_wordings(pieces: Pieces) -> None:
    vocabulary = pieces.vocabulary
    values: list[tuple[Term, str, Span]] = []
    for span, wording in _spans(pieces):
        senses = list(vocabulary.senses.get(wording, ()))
        if span.end - span.start == 1:
            by_root = vocabulary.roots.get(root(pieces.question.tokens[span.start]), ())
            senses += [
                sense
                for sense in by_root
                if not any(sense.term == other.term and other.source != "loose" for other in senses)
            ]
        if all(token in STOP_WORDS for token in pieces.question.tokens[span.start : span.end]):
            is_idle = any(word.start == span.end for word in pieces.sentence.question_words)  # The 有 of 有哪些.
            senses = [sense for sense in senses if sense.source == "name" or (sense.source != "part" and not is_idle)]
        senses = _of_this_form(pieces, senses, span)
        pieces.add_senses(senses, span)
        kind = None if pieces.question.key(span) in STOP_WORDS else vocabulary.kinds.get(wording)
        if kind:
            members = pieces.with_subtypes(spell_out(kind.types[0]).lower(), kind.types)
            if members:
                noun = Group(members, frozenset(members.types), Role.NOUN, span.start)
                pieces.add(noun, span, {"kind": 1, f"kind_{kind.source}": kind.source in ("loose", "part")})
        values += [(term, text, span) for term, text in vocabulary.values.get(wording, ())[:NAMESAKES]]
        if forbidden := vocabulary.forbidden.get(wording):
            _add_forbidden(pieces, forbidden, span)
        _add_chains(pieces, wording, span)
        if not senses and not kind and any(not listed.loose for _, listed in lexicon().senses(wording)):
            pieces.lacking.append(span)
    _add_values(pieces, values)


def add_guesses(pieces: Pieces) -> None:
    for word in _unknown_words(pieces):
        if any(word.span.overlaps(span) for span in pieces.lacking):
            continue
        is_han = pieces.question.han[word.span.start]
        touches_name = any(phrase.mentions and phrase.end == word.span.start for phrase in pieces.phrases)
        signals = {
            "guess_by_characters": is_han,
            "guess_after_name": touches_name and not pieces.question.gap(word.span.start).strip(),
        }
        pieces.add_senses(pieces.vocabulary.guesses(word.text), word.span, signals)


def _spans(pieces: Pieces) -> Iterator[tuple[Span, str]]:
    tokens = pieces.question.tokens
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + LONGEST_WORDING, len(tokens)) + 1):
            span = Span(start, end)
            edges = [edge for edge in span if edge not in pieces.question.boundaries]
            if end - start > 1 or all(map(pieces.ends_in_particle, edges)):
                yield span, phrase_key(tokens[start:end])


def _of_this_form(pieces: Pieces, senses: list[Sense], span: Span) -> list[Sense]:
    """ "Manage" and "manager" have one stem, but "manage" is no noun."""
    word = pieces.question.key(span)
    if not word.isascii() or span.end - span.start > 1 or not pieces.vocabulary.nouns.isdisjoint((word, word[:-1])):
        return senses
    verbs = {sense.term for sense in senses if sense.is_verb}
    return [sense for sense in senses if sense.is_verb or sense.term not in verbs]


def _add_values(pieces: Pieces, values: list[tuple[Term, str, Span]]) -> None:
    """Among hundreds of attributes, nearly any word is a value of one. There, the question must name it too."""
    properties = (phrase.meaning for phrase in pieces.phrases if isinstance(phrase.meaning, Property))
    named = {sense.term for word in properties for sense in word.senses if sense.source in FIRM_SOURCES}
    for term, text, span in values:
        if term in named or not pieces.vocabulary.is_open:
            _add_value(pieces, term, text, span)
    for (term, _, first), (other, _, second) in combinations(values, 2):
        # "Is it red or blue" asks for the colour.
        connective = pieces.sentence.between(first.end, max(first.end, second.start)).strip("的 ,")
        if term == other and (connective == "还是" or (connective == "or" and pieces.sentence.is_yes_or_no)):
            pieces.add_senses(
                [Sense(term, "name", is_question=True)], Span(first.start, second.end), {"alternatives": 1}
            )


def _unknown_words(pieces: Pieces) -> list[Word]:
    """The words with a meaning that no piece has whole."""
    return [
        word
        for word in pieces.question.words
        if bits(word.span) & pieces.content
        and not bits(word.span) & pieces.binding
        and not any(phrase.covered & bits(word.span) == bits(word.span) for phrase in pieces.phrases)
    ]


def _add_value(pieces: Pieces, term: Term, text: str, span: Span) -> None:
    if pieces.question.key(span) in FUNCTION_WORDS:
        return
    signals = {"value": 1, "short_value": len(pieces.question.key(span)) < 2}
    if term.of_relation:
        relation = Sense(Term(term.of_relation, is_relation=True), "name", is_verb=True, by_head=True)
        pieces.add(Link((relation,), None, (FactTest(term.name, Test("=", text)),)), span, signals)
    else:
        types = frozenset(pieces.vocabulary.profile(term).types)
        pieces.add(Group(Passes(Attribute(term.name), Test("=", text)), types, Role.MODIFIER), span, signals)


def _add_forbidden(pieces: Pieces, senses: list[Sense], verb: Span) -> None:
    """不宜吃 asks for 忌吃."""
    for marker, span in pieces.markers:
        between = pieces.question.tokens[span.end : verb.start]
        if marker in JOINED_MARKERS and span.end <= verb.start and len(between) <= 1:
            pieces.add(Link(tuple(senses), verb), Span(span.start, verb.end), {"forbidding": 1})


def _add_chains(pieces: Pieces, wording: str, span: Span) -> None:
    for steps in pieces.vocabulary.chains(wording):
        ways = tuple(
            tuple(Sense(Term(slot.relation, is_relation=True), "lexicon", by_head=slot.inverse) for slot in slots)
            for slots in steps
        )
        pieces.add(Link(ways[0], span, onward=ways[1:]), span, {})
