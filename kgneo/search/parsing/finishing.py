"""Make plans of a question's phrases: add what its question words ask for, and say how well each fits them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kgneo.language.words import spell_out
from kgneo.plans.plan import (
    EVERYTHING,
    Aggregate,
    Attribute,
    Entities,
    EntitySet,
    FactValue,
    Not,
    OfType,
    Passes,
    Plan,
    Step,
    all_of,
    conjuncts,
    entity_ids,
    walk,
)
from kgneo.plans.schema import UNTYPED
from kgneo.search.parsing.grounding import ONLY_UNTYPED, types_of
from kgneo.search.parsing.literals import Limit
from kgneo.search.parsing.operators import Marker
from kgneo.search.parsing.phrases import NO_HEAD, Group, Link, Phrase, Property, Role, Values, bits
from kgneo.search.parsing.pieces import Pieces

# What each question word may be answered with, beside its own sort.
ALSO_ANSWERED_BY = {"person": ("organisation",), "place": ("organisation", "thing"), "time": (), "number": ()}
# What follows the noun that a Chinese question asks for, where no noun follows its question word.
_ASKED_AFTER = re.compile(r"(?:一共|总共|都)?有(?:哪些|几.?|多少.?|啥|什么)\W*$")
_COPULA = re.compile("[是为]$")


class Draft(NamedTuple):
    """A plan, before its unused words are counted. With `at_most`, it answers only if it has no more values."""

    plan: Plan
    phrase: Phrase
    covered: int
    signals: dict[str, float]
    at_most: int | None = None


def is_whole(phrase: Phrase) -> bool:
    """Whether a phrase asks for something, and waits for nothing."""
    meaning = phrase.meaning
    if isinstance(meaning, Group):
        return meaning.role is not Role.NAME and not meaning.negated
    return isinstance(meaning, Values)


def drafts(phrase: Phrase, pieces: Pieces) -> Iterator[Draft]:
    meaning = phrase.meaning
    if isinstance(meaning, Values):
        yield from _Finisher(phrase, meaning.group, pieces).of_values(meaning)
    elif isinstance(meaning, Group):
        yield from _Finisher(phrase, meaning, pieces).of_members()


class _Finisher:
    def __init__(self, phrase: Phrase, group: Group, pieces: Pieces) -> None:
        self._phrase, self._pieces, self._sentence = phrase, pieces, pieces.sentence
        self._markers = {marker: span for marker, span in pieces.markers if not bits(span) & phrase.covered}
        self._covered = phrase.covered
        self._signals: dict[str, float] = {}
        self._at_most: int | None = None
        self._group = self._limited(self._without_named(self._with_universe(group)))
        self._use_same()

    def of_members(self) -> Iterator[Draft]:
        group, sentence = self._group, self._sentence
        members, is_claim = group.ranked, group.role is Role.CLAIM
        # Where nothing has a type, "who speaks no French" would take in every town and drug.
        if all(isinstance(part, Not) for part in conjuncts(members)):
            return
        is_choice = any(isinstance(part, Entities) for part in conjuncts(group.members)) and not is_claim
        if sentence.is_yes_or_no and not (is_choice and group.order):
            yield self._draft(
                Plan(members, aggregate="exists"),
                {"claim": is_claim, "any_at_all": not is_claim, "any_as_said": not is_claim and sentence.asks_for_any},
            )
        if is_claim:
            return
        if is_choice:
            # In "which is cheaper, A or B", the names say what sort of thing is wanted.
            yield self._draft(Plan(members), {"choice_unranked": group.order is None})
            return
        shape = self._head_signals(group.head) | {
            "no_noun": group.role is Role.MODIFIER and not sentence.question_words,
            "no_condition": all(isinstance(part, OfType) or _is_bare(part) for part in conjuncts(members)),
            "yes_or_no_ignored": sentence.is_yes_or_no,
        }
        if shape["no_condition"] and not sentence.is_request:
            return
        if Marker.COUNT in self._markers:
            counted, uncounted = self._count_signals(self._names_are_numbers())
            yield self._draft(Plan(members, aggregate="count"), shape | counted)
            shape |= uncounted
        else:
            shape |= self._sort_signals(self._sort_of_members())
        yield self._draft(Plan(members), shape)
        if group.order and isinstance(group.order.measure, Attribute | FactValue) and group.order.count == 1:
            # "What is the highest price" asks for the price, and "which has the highest price" for the thing.
            aggregate: Aggregate = "max" if group.order.greatest else "min"
            asks_value = self._asks_for_measure(group.order.measure.name)
            if asks_value:
                yield self._draft(Plan(group.members, group.order.measure, aggregate), {"extreme_value": 1})

    def of_values(self, values: Values) -> Iterator[Draft]:
        profile = self._pieces.ground.schema.values(values.measure)
        members = self._group.ranked
        sort = "time" if profile.is_time else "number" if profile.is_amount else ""
        is_single = self._group.order is not None or (isinstance(members, Entities) and len(members.ids) == 1)
        is_single &= not isinstance(values.measure, FactValue) or self._group.role is Role.CLAIM
        shape = (
            self._head_signals(values.head)
            | self._sort_signals(sort)
            | {
                "values": 1,
                "yes_or_no_ignored": self._sentence.is_yes_or_no and ("alternatives", 1) not in self._phrase.signals,
                "values_of_many": not self._phrase.mentions and self._group.order is None,
            }
        )
        wanted: dict[Marker, Aggregate] = {Marker.COMMONEST: "commonest"}
        if profile.is_amount or profile.kind == "year":
            wanted[Marker.MEAN] = "mean"
        if profile.is_amount and not is_single:
            wanted[Marker.SUM] = "sum"
        for marker, aggregate in wanted.items():
            if marker in self._markers:
                plan = Plan(members, values.measure, aggregate)
                yield self._draft(plan, shape | {"aggregate": 1, "values_of_many": 0}, bits(self._markers[marker]))
                return
        if Marker.COUNT in self._markers and not profile.is_ordered:
            are_numbers = any(character.isdigit() for text in profile.texts[:3] for character in text)
            counted, uncounted = self._count_signals(are_numbers)
            yield self._draft(Plan(members, values.measure, "count"), shape | counted | {"count_of_values": 1})
            shape |= uncounted
        yield self._draft(Plan(members, values.measure), shape)

    def _count_signals(self, are_numbers: bool) -> tuple[dict[str, float], dict[str, float]]:
        """Those for counting the values, and for listing them. 是多少 asks what a number is, and not for a count."""
        copula = bool(_COPULA.search(self._sentence.before(self._markers[Marker.COUNT].start)))
        counted = {"count": 1.0, "count_as_value": copula, "count_of_numbers": are_numbers}
        return counted, {"count_ignored": not are_numbers and not copula}

    def _draft(self, plan: Plan, signals: dict[str, float], also_covers: int = 0) -> Draft:
        return Draft(plan, self._phrase, self._covered | also_covers, self._signals | signals, self._at_most)

    def _with_universe(self, group: Group) -> Group:
        """ "Who did not act" is asked of people, and not of all entities."""
        parts = conjuncts(group.members)
        types = tuple(sorted(group.types - ONLY_UNTYPED))
        is_unbounded = all(
            isinstance(part, Not) or (isinstance(part, Passes) and not isinstance(part.measure, Attribute))
            for part in parts
        )
        # A ranking by an attribute keeps to those who have it anyway.
        is_bounded_by_order = not parts and group.order is not None and isinstance(group.order.measure, Attribute)
        if not types or UNTYPED in group.types or not is_unbounded or is_bounded_by_order:
            return group
        return group.but(members=all_of([OfType(spell_out(types[0]).lower(), types), *parts]))

    def _without_named(self, group: Group) -> Group:
        """ "What else did the director of X make" leaves X out."""
        if (
            Marker.OTHER not in self._markers
            or group.role in (Role.NAME, Role.CLAIM)
            or isinstance(group.members, Entities)
        ):
            return group
        entities = self._pieces.reading.entities
        named = [
            name
            for name in entity_ids(group.members)
            if name in entities and not types_of(entities[name]).isdisjoint(group.types)
        ]
        self._signals["other_ignored"] = not named and not any(isinstance(part, Not) for part in walk(group.members))
        excluded = Not(Entities(tuple(named)))
        return group.but(members=all_of([group.members, excluded])) if named else group

    def _limited(self, group: Group) -> Group:
        """ "Top 5" cuts a ranking. Where nothing is ranked, it is met only if there are no more than five."""
        for phrase in self._pieces.phrases:
            if isinstance(phrase.meaning, Limit) and not phrase.covered & self._covered:
                self._covered |= phrase.covered
                if group.order:
                    return group.but(order=replace(group.order, count=phrase.meaning.first))
                self._at_most = phrase.meaning.first
        return group

    def _use_same(self) -> None:
        """ "The same" needs two relations between one pair, or two ways to one set."""
        if Marker.SAME in self._markers:
            members = self._group.members
            has_pair = any(isinstance(part, Step) and part.also for part in walk(members))
            steps = [part for part in conjuncts(members) if isinstance(part, Step)]
            if (
                has_pair
                or any(name in ("fellows", "shared") for name, _ in self._phrase.signals)
                or (len(steps) > 1 and self._sentence.is_yes_or_no)
            ):
                self._covered |= bits(self._markers[Marker.SAME])

    def _head_signals(self, head: int) -> dict[str, float]:
        """The noun after "which", or after "list", must be what the plan returns."""
        asked = self._asked_nouns()
        if not asked:
            return {}
        start = min(phrase.start for phrase in asked)
        if any(phrase.start <= head < phrase.end for phrase in asked) or (
            head > start and self._sentence.is_compound(start, head)
        ):
            return {"asked_noun": 1}
        kinds = [phrase.meaning for phrase in asked if isinstance(phrase.meaning, Group)]
        is_other_kind = bool(kinds) and all(kind.types.isdisjoint(self._group.types) for kind in kinds)
        return {"other_noun_asked" if head != NO_HEAD or is_other_kind else "asked_noun_lost": 1}

    def _asked_nouns(self) -> list[Phrase]:
        used = [phrase for phrase in self._pieces.phrases if phrase.covered & self._phrase.covered]
        nouns = [phrase for phrase in used if _may_be_noun(phrase)]
        for word in self._sentence.determiners:
            following = [phrase for phrase in nouns if phrase.start >= word.end and not bits(word) & phrase.covered]
            if asked := [phrase for phrase in following if self._sentence.is_attached(word.end, phrase.start)]:
                return asked
        if self._sentence.is_chinese:
            return [phrase for phrase in nouns if _ASKED_AFTER.match(self._sentence.after(phrase.end))]
        if not nouns or self._sentence.is_yes_or_no:
            return []
        first = min(phrase.start for phrase in nouns)
        return [phrase for phrase in nouns if phrase.start == first] if self._sentence.opens_list(first) else []

    def _sort_of_members(self) -> str:
        steps = [part for part in conjuncts(self._group.members) if isinstance(part, Step)]
        return self._pieces.vocabulary.sort_of(self._group.types, steps[0].slots[0] if steps else None) or (
            "" if self._group.types <= ONLY_UNTYPED else "typed"
        )

    def _sort_signals(self, sort: str) -> dict[str, float]:
        asked = self._sentence.asked_sort
        if not asked or not sort:
            return {"sort_unknown": bool(asked)}
        tolerated = sort in ALSO_ANSWERED_BY[asked] or (sort == "typed" and asked in ("person", "place"))
        if {asked, sort} == {"time", "number"}:
            return {"sort_doubtful": 1}
        return {
            "sort_fits": sort == asked,
            "sort_organisation": tolerated and sort == "organisation",
            "sort_doubtful": tolerated and sort != "organisation",
            "sort_clashes": sort != asked and not tolerated,
        }

    def _names_are_numbers(self) -> bool:
        """In a graph whose values are all entities, "how many" asks for one that is called "12"."""
        sample = self._pieces.ground.sample(self._group.members) if self._group.types == ONLY_UNTYPED else None
        return bool(sample) and all(
            re.search(r"\d|^[一二两三四五六七八九十]", found.entity.name()) for found in sample or ()
        )

    def _asks_for_measure(self, name: str) -> bool:
        """Whether a measure's name comes where the noun that is asked for would."""
        sentence = self._sentence
        named = [
            phrase
            for phrase in self._pieces.phrases
            if isinstance(phrase.meaning, Property) and any(sense.term.name == name for sense in phrase.meaning.senses)
        ]
        if not named or sentence.asked_sort == "person":
            return False
        if sentence.is_chinese:
            return sentence.asked_sort in ("number", "time")
        first = min(phrase.start for phrase in named)
        return (self._group.head == NO_HEAD or first < self._group.head) and bool(
            re.match(
                r"(?:of|in|for|among|given|\W*$)",
                sentence.after(max(phrase.end for phrase in named if phrase.start == first)),
            )
        )


def _may_be_noun(phrase: Phrase) -> bool:
    meaning = phrase.meaning
    if isinstance(meaning, Link | Property):
        return isinstance(meaning, Property) or meaning.word is not None
    return isinstance(meaning, Group) and meaning.role is Role.NOUN


def _is_bare(part: EntitySet) -> bool:
    return isinstance(part, Step) and part == Step(EVERYTHING, part.slots)
