"""Rules that count for each member: "more than two films", "the most players"."""

from collections.abc import Iterator
from dataclasses import replace

from kgneo.language.inflection import is_past
from kgneo.language.quantities import NO_UNIT
from kgneo.plans.plan import (
    EVERYTHING,
    Count,
    Order,
    Passes,
    Step,
    all_of,
    conjuncts,
)
from kgneo.search.parsing.degrees import OF_COUNTS
from kgneo.search.parsing.grammar.measures import MOST_GUESSES
from kgneo.search.parsing.grammar.rankings import ranks
from kgneo.search.parsing.grammar.rules import Made, Pair, joins, raises, sense_signals
from kgneo.search.parsing.grammar.steps import ways
from kgneo.search.parsing.grammar.unnamed import unnamed_paths
from kgneo.search.parsing.literals import Literal
from kgneo.search.parsing.phrases import (
    Graded,
    Group,
    Link,
    Phrase,
    Role,
    Tally,
)
from kgneo.search.parsing.pieces import Pieces
from kgneo.store.neighbourhood import Slot


@joins(Graded, Group)
def most_of(graded: Graded, counted: Group, pair: Pair) -> Iterator[Made]:
    """ "The most films"."""
    if _counts(graded, pair) and counted.role is Role.NOUN and not (counted.order or counted.negated):
        yield Made(Tally(counted, most=OF_COUNTS[graded.degree.adjective], count=graded.count), {"tally": 1})


@joins(Graded, Link)
def most_linked(graded: Graded, link: Link, pair: Pair) -> Iterator[Made]:
    """ "The most cited"; "sells the most"."""
    if not _counts(graded, pair) or link.word is None or link.others or link.negated:
        return
    word = pair.pieces.question.tokens[link.word.start]
    is_passive = (pair.in_order and is_past(word)) or pair.pieces.sentence.before(link.word.start).endswith("被")
    for sense in link.senses[:MOST_GUESSES]:
        for slot in (Slot(sense.term.name), Slot(sense.term.name, inverse=True)) if sense.is_verb else ():
            against = (slot.inverse == sense.by_head) == is_passive
            reversible = pair.pieces.ground.schema.relation(slot.relation).reversible
            order = Order(Count(Step(EVERYTHING, (slot,), facts=link.facts)), OF_COUNTS[graded.degree.adjective])
            signals = {"tally": 1, "tally_by_verb": 1, "against_grammar": against, "reversed": against and reversible}
            ranked = Group(EVERYTHING, pair.pieces.ground.far_types(slot), Role.MODIFIER, order=order)
            yield Made(ranked, sense_signals(sense) | signals)


def _counts(graded: Graded, pair: Pair) -> bool:
    return graded.term is None and graded.degree.adjective in OF_COUNTS and ranks(graded, pair.pieces)


@joins(Literal, Group)
def number_of(literal: Literal, counted: Group, pair: Pair) -> Iterator[Made]:
    """ "More than two films"."""
    is_count = literal.is_amount and not literal.is_time and literal.unit == NO_UNIT and literal.magnitude == 1
    if is_count and counted.role is Role.NOUN and pair.touching and not (counted.order or counted.negated):
        signals = {"tally": 1, "exact_tally": not literal.compares, "tally_after_noun": not pair.in_order}
        yield Made(Tally(counted, literal.tests), signals)


@joins(Link, Tally)
def tally_by_link(link: Link, tally: Tally, pair: Pair) -> Iterator[Made]:
    """ "Directed more than two films"."""
    if link.others or link.negated:
        return
    for _, slot, signals in ways(link, tally.counted, pair):
        step = replace(pair.pieces.ground.step(tally.counted.members, (slot,)), facts=link.facts)
        yield Made(_tallied(tally, step, pair.pieces), signals)


@joins(Group, Tally)
def tally_of_group(head: Group, tally: Tally, pair: Pair) -> Iterator[Made]:
    """ "The team with the most players"."""
    if head.negated or head.order or head.role is Role.CLAIM:
        return
    ground, counted = pair.pieces.ground, tally.counted
    for (slot, *further), signals in unnamed_paths(counted, head.types, pair.pieces):
        if not further:
            tallied = _tallied(tally, ground.step(counted.members, (slot,)), pair.pieces)
            role = Role.CLAIM if head.role is Role.NAME and tally.tests else Role.NOUN
            members = ground.intersection(head.members, tallied.members)
            yield Made(
                head.but(members=members, order=tallied.order, role=role, several=()), signals | {"unnamed_tally": 1}
            )


@raises(Tally)
def tally_by_noun(tally: Tally, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "The most reviews": the noun names the relation."""
    for part in conjuncts(tally.counted.members):
        if isinstance(part, Step) and part.source == EVERYTHING:
            slot = part.slots[0].reversed()
            rest = all_of(other for other in conjuncts(tally.counted.members) if other is not part)
            yield Made(_tallied(tally, Step(rest, (slot,), facts=part.facts), pieces), {"tally_by_noun": 1})


def _tallied(tally: Tally, step: Step, pieces: Pieces) -> Group:
    members = all_of(Passes(Count(step), test) for test in tally.tests)
    order = None if tally.tests else Order(Count(step), tally.most, tally.count)
    return Group(members, pieces.ground.far_types(*step.slots), Role.MODIFIER, order=order)
