"""Rules for graded adjectives: superlatives, comparisons, and "how tall"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kgneo.language.quantities import NO_UNIT
from kgneo.plans.plan import (
    EVERYTHING,
    Attribute,
    Operator,
    Order,
    Test,
    ValueOf,
)
from kgneo.search.parsing.degrees import OF_AMOUNTS, OF_DIMENSIONS, OF_TIMES
from kgneo.search.parsing.grammar.measures import MOST_GUESSES, bounds_of, testing
from kgneo.search.parsing.grammar.rules import Made, Pair, joins, raises, sense_signals
from kgneo.search.parsing.grammar.values import measures_of
from kgneo.search.parsing.grounding import Fit
from kgneo.search.parsing.literals import Literal
from kgneo.search.parsing.operators import english
from kgneo.search.parsing.phrases import (
    Graded,
    Group,
    Phrase,
    Property,
    Role,
)
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import Sense
from kgneo.store.neighbourhood import Slot

_THAN = re.compile(english("than"))


@joins(Graded, Property)
def grade(graded: Graded, named: Property, pair: Pair) -> Iterator[Made]:
    """ "The highest price"; "released first"; 评分最高."""
    if graded.term is not None:
        return
    vocabulary, adjective = pair.pieces.vocabulary, graded.degree.adjective
    for sense in named.senses:
        profile = vocabulary.profile(sense.term)
        usual = OF_TIMES | OF_AMOUNTS if profile.is_time else OF_AMOUNTS
        usual = usual | OF_DIMENSIONS.get(profile.unit.dimension, {})
        more = vocabulary.adjectives.get(adjective, {}).get(sense.term, usual.get(adjective))
        if more is not None and profile.is_ordered:
            yield Made(replace(graded, term=sense.term, more=more != graded.degree.reversed), sense_signals(sense))


@raises(Graded)
def grade_unnamed(graded: Graded, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Cheapest" tells its attribute, and "latest" that it is a time."""
    if graded.term is not None:
        return
    vocabulary, adjective = pieces.vocabulary, graded.degree.adjective
    told = vocabulary.adjectives.get(adjective, {})
    guessed = {}
    for term in vocabulary.ordered_terms:
        profile = vocabulary.profile(term)
        if profile.is_time and adjective in OF_TIMES:
            guessed[term] = OF_TIMES[adjective]
        elif adjective in (by_unit := OF_DIMENSIONS.get(profile.unit.dimension, {})):
            guessed[term] = by_unit[adjective]
    for term, more in ((guessed if len(guessed) <= MOST_GUESSES else {}) | told).items():
        if vocabulary.profile(term).is_ordered or graded.degree.grade == "asking":
            signals = {
                "graded_guess_of_fact": term not in told and bool(term.of_relation),
                "graded": 1,
                "graded_guess": term not in told,
                "unnamed_property": bool(term.of_relation),
            }
            yield Made(replace(graded, term=term, more=more != graded.degree.reversed), signals)


@raises(Graded)
def rank_or_ask(graded: Graded, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Cheapest" ranks whatever it comes to describe, and "how tall" names an attribute."""
    if graded.term is None:
        return
    if graded.degree.grade == "asking":
        yield Made(Property((Sense(graded.term, "name", is_question=True),)), {})
    elif not graded.term.of_relation and ranks(graded, pieces):
        types = frozenset(pieces.vocabulary.profile(graded.term).types)
        order = Order(Attribute(graded.term.name), graded.more, graded.count)
        yield Made(Group(EVERYTHING, types, Role.MODIFIER, order=order), {})


def ranks(graded: Graded, pieces: Pieces) -> bool:
    """A comparative ranks too, in "which is cheaper, A or B"."""
    if graded.degree.grade == "comparative":
        return (
            not _THAN.search(pieces.sentence.text)
            and len({phrase.start for phrase in pieces.phrases if phrase.mentions}) > 1
        )
    return graded.degree.grade == "superlative"


@joins(Graded, Group, fills=True)
def rank_by_fact(graded: Graded, group: Group, pair: Pair) -> Iterator[Made]:
    """ "The highest rated film", where ratings are properties of reviews."""
    if graded.term and graded.term.of_relation and ranks(graded, pair.pieces) and not (group.order or group.negated):
        for ranked, measure, signals in measures_of(graded.term, group, pair.pieces):
            if group.role in (Role.NOUN, Role.MODIFIER):
                yield Made(ranked.but(order=Order(measure, graded.more, graded.count)), signals)


@joins(Graded, Group)
def compare(graded: Graded, other: Group, pair: Pair) -> Iterator[Made]:
    """ "Cheaper than X"; "released before X"; 比X贵."""
    if graded.term is None or graded.term.of_relation or graded.degree.grade != "comparative" or other.negated:
        return
    sentence = pair.pieces.sentence
    by_preposition = sentence.question.tokens[pair.first.end - 1] in ("after", "before")
    marked = (
        (_THAN.search(pair.gap) or by_preposition)
        if pair.in_order
        else sentence.before(pair.second.start).endswith("比")
    )
    if marked and other.role in (Role.NAME, Role.NOUN):
        fit = pair.pieces.ground.fit(other, Slot(graded.term.name, attribute=True))
        if fit in (Fit.PRESENT, Fit.LIKELY):
            yield Made(testing(graded.term, (Test(_operator(graded), ValueOf(other.ranked)),), pair.pieces), {})


@joins(Graded, Literal)
def compare_with_number(graded: Graded, literal: Literal, pair: Pair) -> Iterator[Made]:
    """ "Longer than two hours"."""
    if graded.term and graded.degree.grade == "comparative" and not literal.compares:
        compared = literal._replace(tests=(Test(_operator(graded), literal.tests[0].operand),))
        if bounds := bounds_of(compared, pair.pieces.vocabulary.profile(graded.term)):
            yield Made(testing(graded.term, bounds[0], pair.pieces), bounds[1])


def _operator(graded: Graded) -> Operator:
    return ">" if graded.more else "<"


@joins(Literal, Graded)
def first_few(literal: Literal, graded: Graded, pair: Pair) -> Iterator[Made]:
    """ "The three oldest"; 最贵的三款."""
    count = literal.tests[0].operand
    is_count = isinstance(count, int) and 0 < count <= 100 and not literal.compares and literal.unit == NO_UNIT
    if (
        is_count
        and isinstance(count, int)
        and graded.degree.grade == "superlative"
        and graded.count == 1
        and pair.touching
    ):
        yield Made(replace(graded, count=count), {})
