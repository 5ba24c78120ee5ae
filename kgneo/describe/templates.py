"""Template sentences from facts: the description that needs no training.

There are three stages: `select_content` chooses what to say, and `type_sentence` and `relation_sentence` say it.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from kgneo.describe.alignment import TYPE
from kgneo.language.messages import say
from kgneo.language.wording import sentence
from kgneo.plans.around import facts_around
from kgneo.plans.selection import Selection
from kgneo.results import Fact
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.relations import relations

MAX_SENTENCES = 4
MAX_VALUES_PER_SENTENCE = 3
# It stands for a name while a sentence is split around that name.
_PLACEHOLDER = "\0"


class Span(NamedTuple):
    """A run of text, and the fact that it was copied from, if any."""

    text: str
    fact: Fact | None = None


def from_outgoing(store: Store, entity: Entity, facts: list[Fact], sentences: int, lang: str) -> list[Span]:
    """What the entity is, and then a sentence for each of up to `sentences` relations."""
    types = [fact for fact in facts if fact.relation == TYPE]
    spans = type_sentence(types[0], lang) if types else []
    for values in select_content(store, entity, facts)[:sentences]:
        spans += relation_sentence(values, lang)
    return spans


def from_incoming(store: Store, entity: Entity, lang: str) -> list[Span]:
    """Sentences from the facts whose tail is the entity, for one that has few of its own."""
    incoming = [fact for fact in facts_around(store, entity, 1, Selection(), lang)[0] if fact.head != entity.id]
    spans = []
    for fact in incoming[:MAX_SENTENCES]:
        before, _, after = sentence(replace(fact, head_name=_PLACEHOLDER), lang).partition(_PLACEHOLDER)
        spans += [Span(before), Span(fact.head_name, fact), Span(after + say("describe.stop", lang))]
    return spans


def select_content(store: Store, entity: Entity, facts: list[Fact]) -> list[list[Fact]]:
    """The facts by relation: isA first, attributes last, and within those the relations with few values first."""
    by_relation = defaultdict(list)
    for fact in facts:
        if fact.relation != TYPE:
            by_relation[fact.relation].append(fact)

    def priority(values: list[Fact]) -> tuple[bool, bool, bool]:
        relation = values[0].relation
        is_attribute, has_many_values = relation in entity.attributes, len(values) > MAX_VALUES_PER_SENTENCE
        return not relations(store).is_isa(relation), is_attribute, has_many_values

    return sorted(by_relation.values(), key=priority)


def type_sentence(fact: Fact, lang: str) -> list[Span]:
    key = "describe.is_an" if fact.tail_name[:1].lower() in "aeiou" else "describe.is_a"
    return [Span(say(key, lang, name=fact.head_name)), Span(fact.tail_name, fact), Span(say("describe.stop", lang))]


def relation_sentence(values: list[Fact], lang: str) -> list[Span]:
    """One sentence that lists the first few values of one relation."""
    first, listed = values[0], values[:MAX_VALUES_PER_SENTENCE]
    # The tail's spelling may shape the words before it, as a date's does, so those come from the real sentence.
    after = sentence(replace(first, tail_name=_PLACEHOLDER), lang).rpartition(_PLACEHOLDER)[2]
    before = sentence(first, lang).removesuffix(first.tail_name + after)
    if agree := _NUMBER_AGREEMENT.get(lang):
        before = agree(before, values)
    spans = [Span(before), Span(first.tail_name, first)]
    for count, fact in enumerate(listed[1:], 2):
        separator = say("describe.and" if count == len(listed) else "describe.comma", lang)
        spans += [Span(separator), Span(fact.tail_name, fact)]
    ending = after + say("describe.stop_with_more" if len(values) > len(listed) else "describe.stop", lang)
    # A name such as "Apple Inc." brings its own full stop.
    return [*spans, Span(ending.removeprefix(listed[-1].tail_name[-1:]))]


def _english_agreement(before: str, values: list[Fact]) -> str:
    """The words before the values, made to agree with several values or with a concept's plural name."""
    first = values[0]
    is_possessive = "'" in before[len(first.head_name) :]
    if len(values) > 1 and is_possessive and before.endswith(" is "):
        return before.removesuffix("is ") + "includes "
    if before.endswith(" is a ") and first.tail.startswith("concept:") and first.tail_name.endswith("s"):
        return before.removesuffix("a ") + "one of the "
    return before


# The languages that mark number.
_NUMBER_AGREEMENT = {"en": _english_agreement}
