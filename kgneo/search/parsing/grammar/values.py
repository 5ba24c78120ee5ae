"""Rules that ask for the value of an attribute, or of a property of facts."""

from collections.abc import Iterator

from kgneo.plans.plan import (
    EVERYTHING,
    Attribute,
    Entities,
    FactValue,
    Measure,
    Not,
    Passes,
    Step,
    Test,
    ValueOf,
    all_of,
    conjuncts,
)
from kgneo.search.parsing.grammar.rules import Made, Pair, joins, raises, sense_signals
from kgneo.search.parsing.grammar.steps import is_possessive_over_of
from kgneo.search.parsing.grounding import Fit
from kgneo.search.parsing.operators import Marker
from kgneo.search.parsing.phrases import (
    NO_HEAD,
    Group,
    Phrase,
    Property,
    Role,
    Values,
)
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import FIRM_SOURCES, Term
from kgneo.store.neighbourhood import Slot


def measures_of(term: Term, group: Group, pieces: Pieces) -> Iterator[tuple[Group, Measure, dict[str, float]]]:
    """A term as a measure of a group's members."""
    if not term.of_relation:
        fit = pieces.ground.fit(group, Slot(term.name, attribute=True))
        if fit is not Fit.IMPOSSIBLE and group.role is not Role.CLAIM:
            yield group, Attribute(term.name), {"absent": fit is Fit.ABSENT}
        return
    steps = [part for part in conjuncts(group.members) if isinstance(part, Step)]
    taken = [step for step in steps if step.slots[0].relation == term.of_relation]
    for step in taken:
        yield group, FactValue(step, term.name), {}
    for slot in () if taken or group.role is Role.CLAIM else (Slot(term.of_relation), Slot(term.of_relation, True)):
        if pieces.ground.fit(group, slot.reversed()) in (Fit.PRESENT, Fit.LIKELY):
            yield group, FactValue(Step(EVERYTHING, (slot,)), term.name), {"of_any_fact": 1}


@joins(Property, Group, fills=True)
def value_of(named: Property, group: Group, pair: Pair) -> Iterator[Made]:
    """ "The price of X"; "when was X born"; "what role did X play in Y"."""
    if group.negated or group.run_together:
        return
    for sense in named.senses:
        for measured, measure, signals in measures_of(sense.term, group, pair.pieces):
            if signals.get("absent") and not pair.pieces.may_be_absent(sense):
                continue
            signals |= {"from_modifier": group.role is Role.MODIFIER}
            signals["value_tested"] = any(
                isinstance(part, Passes) and part.measure == measure for part in conjuncts(group.members)
            )
            signals["property_first"] = pair.in_order and pair.pieces.sentence.is_chinese and not sense.is_question
            signals["possessive_over_of"] = is_possessive_over_of(pair)
            signals["value_of_choice"] = group.order is not None and isinstance(group.members, Entities)
            signals["absent_loosely"] = signals.get("absent", False) and sense.source not in FIRM_SOURCES
            yield Made(Values(measured, measure, pair.first.start), sense_signals(sense) | signals)


@raises(Group)
def value_of_fact(claim: Group, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "When did X join Y"; "how much of X goes into Y": only the question word tells the fact's property."""
    asked = pieces.sentence.asked_sort
    if claim.role is not Role.CLAIM or pieces.sentence.is_yes_or_no or not pieces.sentence.question_words:
        return
    for step in (part for part in conjuncts(claim.members) if isinstance(part, Step)):
        properties = pieces.ground.schema.relation(step.slots[0].relation).properties
        sorts = {
            name: "time" if held.is_time else "number" if held.is_amount else "" for name, held in properties.items()
        }
        suiting = [name for name in properties if sorts[name] == asked]
        for name in suiting:
            signals = {
                "unnamed_fact_value": 1,
                "unnamed_among_several": len(suiting) > 1,
                "untold_attribute": not asked,
            }
            yield Made(Values(claim, FactValue(step, name), NO_HEAD), signals)


@raises(Values)
def same_value(values: Values, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "The same colour as X"."""
    subject = values.group
    if pieces.has(Marker.SAME) and subject.role is Role.NAME and isinstance(values.measure, Attribute):
        members = all_of([Passes(values.measure, Test("=", ValueOf(subject.members))), Not(subject.members)])
        yield Made(Group(members, subject.types, Role.MODIFIER), {"fellows": 1, "fellows_as_said": 1})
