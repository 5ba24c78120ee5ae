"""Rules that follow a relation which the question names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from kgneo.language.inflection import is_doer, phrase_key
from kgneo.plans.plan import (
    EVERYTHING,
    MOST_STEPS,
    And,
    EntitySet,
    FactTest,
    Not,
    Step,
    all_of,
    chain_length,
    conjuncts,
)
from kgneo.search.parsing.grammar.direction import asks_named_end, is_passive, used_as_verb
from kgneo.search.parsing.grammar.rules import Made, Pair, joins, raises, sense_signals
from kgneo.search.parsing.grounding import ONLY_UNTYPED, Fit
from kgneo.search.parsing.operators import Marker, english
from kgneo.search.parsing.phrases import NO_HEAD, Group, Link, Phrase, Role
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import FIRM_SOURCES, SOURCES, Sense
from kgneo.search.parsing.sexes import of_sex
from kgneo.store.neighbourhood import Slot

# Of a word's senses, this many are tried where nothing narrows them down.
BARE_SENSES = 4
MOST_WAYS = 4
Way = tuple[Sense, Slot, dict[str, float]]
_PRONOUN = re.compile(english("they|them|it|themselves|their own|he|she") + "|自己")
_CIRCUMSTANCE = re.compile(english("with|during|when|if|alongside"))


@joins(Link, Group)
def follow(link: Link, group: Group, pair: Pair) -> Iterator[Made]:
    """ "Directed by Nolan"; "the director of Inception"."""
    if group.role is Role.CLAIM or chain_length(group.members) + len(link.onward) >= MOST_STEPS:
        return
    pieces = pair.pieces
    is_far_fetched = not pair.second.mentions or (group.role is Role.MODIFIER and not pieces.is_untyped)
    if pieces.vocabulary.is_open and pieces.reading.chosen and is_far_fetched:
        return
    tested = {
        part.slots[0].relation
        for part in conjuncts(group.members)
        if isinstance(part, Step) and part.facts and part.source == EVERYTHING
    }
    for sense, slot, signals in ways(link, group, pair):
        if slot.relation in tested:
            continue  # In "reviewed films with a rating above 80", the rating is of that review.
        is_noun = link.word is not None and slot.inverse == sense.by_head and _is_noun(pieces, link, sense)
        role, head = (Role.NOUN, pair.first.start) if is_noun else (Role.MODIFIER, NO_HEAD)
        for members, more in _reached(link, group, slot, pair):
            for onward in link.onward:
                slot = Slot(onward[0].term.name, inverse=onward[0].by_head)
                members = Step(members, (slot,))
            if link.word and is_noun and (sense.source == "loose" or link.onward):
                sex = of_sex(pieces.question.key(link.word), pieces.ground.far_types(slot), pieces)
                members = all_of([members, sex]) if sex else members
            if link.negated != group.negated:
                members, role, head = Not(members), Role.MODIFIER, NO_HEAD
            reached = Group(members, pieces.ground.far_types(slot), role, head)
            yield Made(reached, signals | more | {"possessive_over_of": is_possessive_over_of(pair)})


def is_possessive_over_of(pair: Pair) -> bool:
    """ "The son of X's father" is the son of her father, and not the father of her son."""
    owner = pair.second
    if pair.in_order or not pair.gap.startswith(" '") or not owner.mentions:
        return False
    return (
        " of " in f" {pair.pieces.sentence.between(owner.start, min(mention.span.start for mention in owner.mentions))}"
    )


def _is_noun(pieces: Pieces, link: Link, sense: Sense) -> bool:
    return link.word is not None and not used_as_verb(pieces.sentence, link.word, sense)


def ways(link: Link, group: Group, pair: Pair) -> list[Way]:
    """The likeliest relations and directions in which a link may be followed from a group."""
    pieces, senses = pair.pieces, link.senses
    if pieces.vocabulary.is_open and group.role is not Role.NAME and not pieces.is_untyped:
        # Some part of some name would let any word go on from any set.
        senses = tuple(sense for sense in senses if sense.source in FIRM_SOURCES)
    found = [way for sense in senses for way in _directions(link, sense, group, pair)]
    return sorted(found, key=lambda way: -pieces.weights.score(way[2].items()))[:MOST_WAYS]


def _directions(link: Link, sense: Sense, group: Group, pair: Pair) -> Iterator[Way]:
    pieces, name = pair.pieces, sense.term.name
    fits = {slot: pieces.ground.fit(group, slot) for slot in (Slot(name), Slot(name, inverse=True))}
    usable = (Fit.PRESENT, Fit.LIKELY, Fit.ABSENT) if pieces.may_be_absent(sense) else (Fit.PRESENT, Fit.LIKELY)
    slots = [slot for slot, fit in fits.items() if fit in usable]
    if not slots:
        return
    is_symmetric, is_sure = name in pieces.vocabulary.symmetric, sense.source in FIRM_SOURCES
    expected = None
    if link.word and not is_symmetric and not _is_circumstance(sense, pair):
        expected = sense.by_head == asks_named_end(pieces.sentence, link.word, sense, pair.second.span)
    wrong_form = link.word is not None and used_as_verb(pieces.sentence, link.word, sense) != sense.is_verb
    for slot in slots[:1] if is_symmetric else slots:
        against = expected is not None and slot.inverse != expected
        absent = fits[slot] is Fit.ABSENT and not (is_symmetric and Fit.PRESENT in fits.values())
        if absent and against:
            continue
        reversible = pieces.ground.schema.relation(name).reversible and Fit.IMPOSSIBLE not in fits.values()
        signals = {
            "against_grammar": against,
            "reversed": against and reversible,
            "firmly_reversed": against and reversible and is_sure and group.types == ONLY_UNTYPED,
            "backwards": slot.inverse and sense.source in ("lexicon", "loose"),
            "absent": absent,
            "absent_untyped": absent and group.types == ONLY_UNTYPED,
            "absent_loosely": absent and not is_sure,
            "from_modifier": group.role is Role.MODIFIER,
            "unsaid_relation": link.word is None,
            "wrong_form": wrong_form,
        }
        yield sense, slot, sense_signals(sense) | signals


def _is_circumstance(sense: Sense, pair: Pair) -> bool:
    """In "eat with a fever" the fever neither eats nor is eaten, so grammar tells no direction."""
    return pair.in_order and sense.is_verb and bool(_CIRCUMSTANCE.search(pair.gap))


def _reached(link: Link, group: Group, slot: Slot, pair: Pair) -> Iterator[tuple[EntitySet, dict[str, float]]]:
    pieces = pair.pieces
    others = [_parallel(senses, slot, pieces) for senses in link.others]
    if None in others:
        return
    further = tuple(other for other in others if other)
    slots = (slot, slot.reversed()) if slot.relation in pieces.vocabulary.symmetric else (slot,)

    def reached(source: EntitySet) -> EntitySet:
        step = replace(pieces.ground.step(source, slots), facts=link.facts)
        if link.either:
            return replace(step, slots=slots + further)
        if pieces.has(Marker.SAME) or group.role is Role.NAME:
            return replace(step, also=further)
        return all_of([step, *(pieces.ground.step(source, (other,)) for other in further)])

    if mutual := _mutual(group, slot, pair):
        yield mutual, {"mutual": 1}
        return
    yield from for_each(group, reached, pieces)


def for_each(
    group: Group, reached: Callable[[EntitySet], EntitySet], pieces: Pieces
) -> Iterator[tuple[EntitySet, dict[str, float]]]:
    """Of "A and B": what both reach, or what either does."""
    if not group.several:
        yield reached(group.ranked), {}
        return
    both, each = pieces.has(Marker.BOTH) or pieces.has(Marker.SAME), pieces.has(Marker.EACH)
    if not each and not group.negated:
        yield all_of(map(reached, group.several)), {"shared": 1, "shared_as_said": both}
    if (not both and not group.run_together) or group.negated:
        yield reached(group.members), {"pooled": not each and not group.negated}


def _parallel(senses: tuple[Sense, ...], slot: Slot, pieces: Pieces) -> Slot | None:
    """The slot of another word that joins the same kinds of thing as a slot does, the same way."""
    ground = pieces.ground
    for sense in sorted(senses, key=lambda sense: SOURCES.index(sense.source)):
        for other in (Slot(sense.term.name, slot.inverse), Slot(sense.term.name, not slot.inverse)):
            ends = ((other, slot), (other.reversed(), slot.reversed()))
            if other.relation != slot.relation and all(
                ground.far_types(one) & ground.far_types(two) for one, two in ends
            ):
                return other
    return None


def _mutual(group: Group, slot: Slot, pair: Pair) -> Step | None:
    """ "Acted in the films that they directed" puts two relations between one pair."""
    sentence, argument = pair.pieces.sentence, pair.second
    around = sentence.between(argument.start, min(argument.end + 2, len(sentence.question.tokens)))
    if not pair.in_order or not _PRONOUN.search(around):
        return None
    parts = conjuncts(group.members)
    for part in parts:
        if isinstance(part, Step) and part.source == EVERYTHING and part.slots[0].relation != slot.relation:
            rest = pair.pieces.ground.step(all_of(other for other in parts if other is not part), (slot,))
            return replace(rest, also=(part.slots[0].reversed(),))
    return None


@raises(Link)
def have_relation(link: Link, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Directors"; "that have been reviewed"; "with no manager"."""
    if link.others or link.onward:
        return
    if pieces.vocabulary.is_open and pieces.reading.chosen and not (link.negated or link.facts):
        return  # Nearly any word is some relation's name there.
    usable = [sense for sense in link.senses if sense.source != "guess"]
    for sense in sorted(usable, key=lambda sense: SOURCES.index(sense.source))[:BARE_SENSES]:
        named = Slot(sense.term.name, inverse=sense.by_head)
        word = pieces.question.key(link.word) if link.word else ""
        is_noun = _is_noun(pieces, link, sense)
        if is_noun and sense.is_verb and not is_doer(word):
            named = named.reversed()
        passive = (
            link.word is not None and not is_noun and is_passive(pieces.sentence, link.word, sense, link.word.start)
        )
        for slot in (named, named.reversed()):
            members: EntitySet = Step(EVERYTHING, (slot,), facts=link.facts)
            signals = sense_signals(sense)
            if is_noun and slot == named and not link.negated:
                group = Group(members, pieces.ground.far_types(slot), Role.NOUN, phrase.start)
                kind = pieces.vocabulary.kinds.get(phrase_key(pieces.question.tokens[phrase.start : phrase.end]))
                yield Made(
                    group, signals | {"bare_noun": 1, "bare_noun_of_type": kind is not None and kind.source == "name"}
                )
                continue
            against = link.word is not None and (slot == named) == (is_noun or passive)
            reversible = pieces.ground.schema.relation(slot.relation).reversible
            signals |= {"bare_link": not (link.negated or link.facts), "bare_test": bool(link.facts)}
            signals |= {"against_grammar": against, "reversed": against and reversible}
            signals["bare_before_name"] = link.word is not None and _precedes_name(phrase, pieces)
            members = Not(members) if link.negated else members
            yield Made(Group(members, pieces.ground.far_types(slot), Role.MODIFIER), signals)


def _precedes_name(phrase: Phrase, pieces: Pieces) -> bool:
    names = (link.span for link in pieces.reading.chosen if link.span.start >= phrase.end)
    return any(
        pieces.sentence.between(phrase.end, name.start).strip() in ("", "by", "the", "了", "过") for name in names
    )


@joins(Link, Link, fills=True)
def restate(first: Link, second: Link, pair: Pair) -> Iterator[Made]:
    """ "Played" with "Neo"; "reviewed" with "a rating above 80"."""
    if second.word is not None or first.others or (first.word is None and not pair.in_order):
        return
    tested = {sense.term for sense in second.senses}
    if senses := tuple(sense for sense in first.senses if sense.term in tested):
        yield Made(replace(first, senses=senses, facts=first.facts + second.facts), {})


@joins(Link, Group, fills=True)
def narrow_step(link: Link, group: Group, pair: Pair) -> Iterator[Made]:
    """ "Reviewed a film" with "with a rating above 80": the test is of the step that was taken."""
    if link.word is None and not link.negated:
        tested = _with_facts(group.members, link.senses[0].term.name, link.facts)
        if tested != group.members:
            yield Made(group.but(members=tested), {})


def _with_facts(members: EntitySet, relation: str, facts: tuple[FactTest, ...]) -> EntitySet:
    if isinstance(members, And):
        return all_of(_with_facts(part, relation, facts) for part in members.parts)
    if not isinstance(members, Step):
        return members
    if members.slots[0].relation == relation:
        return replace(members, facts=members.facts + facts)
    return replace(members, source=_with_facts(members.source, relation, facts))
