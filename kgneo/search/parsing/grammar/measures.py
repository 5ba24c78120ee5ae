"""Rules that test an attribute, or a property of facts, against a number, a date or a text."""

import re
from collections.abc import Iterator

from kgneo.language.inflection import lemma
from kgneo.language.quantities import NO_UNIT, tidy
from kgneo.plans.plan import (
    Attribute,
    EntitySet,
    FactTest,
    Name,
    Or,
    Passes,
    Test,
    all_of,
    any_of,
    conjuncts,
)
from kgneo.plans.profiles import ValueProfile
from kgneo.search.parsing.grammar.rules import Made, Pair, joins, raises, sense_signals
from kgneo.search.parsing.literals import Literal
from kgneo.search.parsing.operators import Marker, english
from kgneo.search.parsing.phrases import (
    Group,
    Link,
    Meaning,
    Phrase,
    Property,
    Role,
    Text,
)
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import Sense, Term

# Where a question names no attribute, it is guessed only if no more than this many suit.
MOST_GUESSES = 8
# A number that is this many times beyond all of an attribute's values is probably in another unit.
OUT_OF_RANGE = 8
MOST_TRUTH_VALUES = 4
_DENIAL = re.compile(r"(?:no|n|false|none|not .*|non.*|0)$|[否非无不未没]", re.IGNORECASE)
_NAME_WORD = re.compile(english("names?|titles?") + r"(?: that| which| is)?$|(?:名字|名称|标题)[里中]?$")


def testing(term: Term, tests: tuple[Test, ...], pieces: Pieces) -> Meaning:
    """Tests of an attribute are a modifier. Those of a fact's property wait for a step along its relation."""
    if term.of_relation:
        relation = Sense(Term(term.of_relation, is_relation=True), "name", is_verb=True, by_head=True)
        return Link((relation,), None, tuple(FactTest(term.name, test) for test in tests))
    members = all_of(Passes(Attribute(term.name), test) for test in tests)
    return Group(members, frozenset(pieces.vocabulary.profile(term).types), Role.MODIFIER)


def bounds_of(literal: Literal, profile: ValueProfile) -> tuple[tuple[Test, ...], dict[str, float]] | None:
    """A literal's tests in the unit of some values, if it can be compared with them."""
    if profile.is_time:
        is_date = isinstance(literal.tests[0].operand, str)
        return (literal.tests, {}) if literal.is_time and (profile.kind == "date" or not is_date) else None
    is_year_number = literal.is_time and not isinstance(literal.tests[0].operand, str)
    if not profile.is_amount or not (literal.is_amount or is_year_number):
        return None
    dimensions = literal.unit.dimension, profile.unit.dimension
    if all(dimensions) and dimensions[0] != dimensions[1]:
        return None
    if all(dimensions):
        scales = [literal.unit.size / profile.unit.size]
    elif literal.is_time:
        scales = [1.0]
    else:
        # A price of 18.98 may be in 万元, and a question may leave the 万 out as well.
        magnitude = (
            profile.unit.size
            if profile.unit.size >= 1e3 and profile.unit.dimension not in ("time", "length", "mass", "data")
            else 1
        )
        scales = [1 / magnitude, 1, 1 / literal.magnitude]
    for scale in scales:
        tests = tuple(Test(test.operator, tidy(float(test.operand) * scale)) for test in literal.tests)  # type: ignore[arg-type]
        if in_range := any(_is_in_range(test, profile) for test in tests):
            break
    else:
        tests = tuple(Test(test.operator, tidy(float(test.operand) * scales[0])) for test in literal.tests)  # type: ignore[arg-type]
    unchecked = literal.unit != NO_UNIT and not dimensions[1]
    return tests, {
        "out_of_range": not in_range and not all(dimensions),
        "unchecked_unit": unchecked,
        "time_as_amount": literal.is_time and not literal.is_amount,
    }


def _is_in_range(test: Test, profile: ValueProfile) -> bool:
    if profile.least is None or profile.most is None or not isinstance(test.operand, int | float):
        return True
    least = profile.least / OUT_OF_RANGE if profile.least > 0 else profile.least * OUT_OF_RANGE - 1
    return test.operand == 0 or least <= test.operand <= abs(profile.most) * OUT_OF_RANGE


@joins(Property, Literal)
def bound(named: Property, literal: Literal, pair: Pair) -> Iterator[Made]:
    """ "Released after 2000"; "more than 300 pages"; 价格低于十万."""
    for sense in named.senses:
        if bounds := bounds_of(literal, pair.pieces.vocabulary.profile(sense.term)):
            yield Made(testing(sense.term, bounds[0], pair.pieces), sense_signals(sense) | bounds[1])


@raises(Literal)
def bound_unnamed(literal: Literal, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "From the 1980s"; "under 90 minutes": the kind of value tells the attribute."""
    vocabulary = pieces.vocabulary
    last_word = lemma(pieces.question.tokens[phrase.end - 1])
    by_unit = vocabulary.units.get(literal.unit_word or last_word, set())
    if not (literal.compares or literal.is_time or literal.unit != NO_UNIT or by_unit):
        return
    suiting = []
    for term in vocabulary.ordered_terms:
        profile = vocabulary.profile(term)
        same_dimension = literal.unit != NO_UNIT and literal.unit.dimension == profile.unit.dimension
        is_told = profile.is_time or same_dimension or term in by_unit
        if (is_told or not (literal.unit_word or literal.counts)) and (bounds := bounds_of(literal, profile)):
            suiting.append((term, is_told, *bounds))
    for term, is_told, tests, signals in suiting if len(suiting) <= 2 * MOST_GUESSES else ():
        signals |= {"unnamed_attribute": 1, "untold_attribute": not is_told, "unnamed_property": bool(term.of_relation)}
        yield Made(testing(term, tests, pieces), signals)


@joins(Property, Text)
def match_text(named: Property, text: Text, pair: Pair) -> Iterator[Made]:
    """ "A tagline that mentions 'speed'"."""
    for sense in named.senses:
        if pair.pieces.vocabulary.profile(sense.term).kind == "text":
            yield Made(testing(sense.term, (Test(text.operator, text.text),), pair.pieces), sense_signals(sense))


@raises(Text)
def match_name(text: Text, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Whose title starts with 'The'"."""
    if text.operator != "=" and (word := _NAME_WORD.search(pieces.sentence.before(phrase.start))):
        named = Group(Passes(Name(), Test(text.operator, text.text)), frozenset(), Role.MODIFIER)
        yield Made(named, {}, 1 << pieces.sentence.span(*word.span()).start)


@joins(Property, Group, fills=True)
def name_tested(named: Property, group: Group, pair: Pair) -> Iterator[Made]:
    """ "Status" with "active", which says its attribute itself."""
    parts = conjuncts(group.members)
    first = parts[0].parts[0] if parts and isinstance(parts[0], Or) else next(iter(parts), None)
    if group.role is Role.MODIFIER and isinstance(first, Passes) and len(parts) == 1 and pair.touching:
        for sense in named.senses:
            if first.measure == Attribute(sense.term.name) and not sense.is_question:
                yield Made(group, {"restated": 1})


@joins(Property, Link)
def name_tested_fact(named: Property, link: Link, pair: Pair) -> Iterator[Made]:
    """ "The role" with "Neo"."""
    if link.word is None and pair.touching and any(sense.term.name == link.facts[0].name for sense in named.senses):
        yield Made(link, {"restated": 1})


def _truth(term: Term, holds: bool, pieces: Pieces) -> EntitySet | None:
    """The entities for which a yes-or-no attribute says yes, or no. Its values may be words: 医保疾病, 非医保疾病."""
    profile, attribute = pieces.vocabulary.profile(term), Attribute(term.name)
    if term.of_relation:
        return None
    if profile.kind == "boolean":
        return Passes(attribute, Test("=", holds))
    usual = profile.texts[:MOST_TRUTH_VALUES]
    denials = [text for text in usual if _DENIAL.match(text)]
    if profile.kind != "text" or not any(text in denials for text in usual[:2]):
        return None
    texts = [text for text in usual if (text in denials) != holds]
    return any_of(Passes(attribute, Test("=", text)) for text in texts) if texts else None


@raises(Property)
def affirm(named: Property, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Vegetarian"; 能走医保."""
    for sense in named.senses[:MOST_GUESSES]:
        if members := _truth(sense.term, True, pieces):
            types = frozenset(pieces.vocabulary.profile(sense.term).types)
            yield Made(Group(members, types, Role.MODIFIER), sense_signals(sense) | {"truth": 1})


@joins(Marker, Property)
def deny(marker: Marker, named: Property, pair: Pair) -> Iterator[Made]:
    """ "Not in stock"; 不能报销."""
    for sense in named.senses[:MOST_GUESSES] if pair.in_order else ():
        if members := _truth(sense.term, False, pair.pieces):
            types = frozenset(pair.pieces.vocabulary.profile(sense.term).types)
            yield Made(Group(members, types, Role.MODIFIER), sense_signals(sense) | {"denial": 1})
