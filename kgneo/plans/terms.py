"""The types, relations, attributes and values that a user writes in a filter or a plan, as parts of a plan."""

import datetime
import re
from collections.abc import Callable
from typing import NamedTuple

from kgneo.errors import InputError
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key, words
from kgneo.language.inflection import phrase_key
from kgneo.language.messages import message
from kgneo.language.quantities import read_amount, tidy
from kgneo.language.words import spell_out
from kgneo.linking import linking, resolve
from kgneo.plans.plan import TEXT_OPERATORS, OfType, Operator, Test
from kgneo.plans.profiles import ValueProfile
from kgneo.queries import query, quote
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot, neighbourhoods
from kgneo.store.relations import isa_relations, relations, tokens

# A short form may stand for an entity whose link score is above this.
LEAST_GUESS = -2
MOST_NAMESAKES = 200


class Properties(NamedTuple):
    relations: list[str]
    attributes: list[str]


def find_type(store: Store, text: str) -> OfType | None:
    """The types and the concept entities that a name stands for, with all their subtypes."""
    known = tokens(store)["types"]
    types = [name for name in known if name == text]
    types = types or [name for name in known if _stems(spell_out(name)) == _stems(text)]
    return with_subtypes(store, spell_out(types[0]) if types else text, types + resolve.named(store, text))


def with_subtypes(store: Store, name: str, concepts: list[str]) -> OfType | None:
    """Some types or concept entities, with all that isA facts put below them. None if they have no members."""
    known, below = tokens(store)["types"], []
    if isa := isa_relations(store):
        kinds = "|".join(quote(naming.relationship_type(relation)) for relation in isa)
        below = store.value(query("plans/filter/subtypes", kinds=kinds), ids=concepts, types=known)
    types = tuple(sorted({*concepts, *below}.intersection(known)))
    return OfType(name, types, tuple(sorted(set(below)))) if types or below else None


def type_named(store: Store, text: str) -> OfType:
    if found := find_type(store, text):
        return found
    raise resolve.unknown("type", text, tokens(store)["types"])


def properties_named(store: Store, text: str) -> Properties:
    """The relations and the attributes that a name stands for: by id, else by name, else by its stems."""
    known, names = tokens(store), relations(store)
    # An attribute called `name` is stored as `_name`, and is then what the user means.
    keys = {stored: stored for stored in known["keys"]}
    keys |= {name: stored for stored in known["keys"] for name in naming.Layout().attributes({stored: True})}
    ways: list[Callable[[str], bool]] = [
        lambda name: name == text,
        lambda name: key(text) in names.keys(name),
        lambda name: any(_stems(wording) == _stems(text) for wording in names.wordings(name)),
    ]
    for fits in ways:
        fitting = [name for name in keys if fits(name)]
        in_use = store.value(query("plans/filter/keys_in_use"), keys=[keys[name] for name in fitting])
        found = Properties(list(filter(fits, known["relations"])), [name for name in fitting if keys[name] in in_use])
        if any(found):
            return found
    raise resolve.unknown("relation or attribute", text, [names.name(name) for name in (*known["relations"], *keys)])


def ends_named(store: Store, text: str, slots: list[Slot]) -> tuple[list[str], list[Slot]]:
    """The entities that a text names and that have one of some slots, with those slots.

    If none has, the slots are turned round: `DIRECTED=Nolan` can only mean the films that he directed. Of the entities
    that a short form may mean, the slots pick one.
    """
    exact = resolve.named(store, text)
    for guessing in (False, True):
        ids = exact
        if guessing and exact[:1] != [text]:
            guesses = sorted(resolve.near(store, text).candidates, key=linking.rank)
            ids = [guess.id for guess in guesses if guess.score > LEAST_GUESS]
        entities = neighbourhoods(store, ids[:MOST_NAMESAKES]).values()
        for tried in (slots, [slot.reversed() for slot in slots if slot.inverse]):
            ends = [found.entity.id for found in entities if any(slot in found.counts for slot in tried)]
            if ends:
                return ends[:1] if guessing else ends, tried
    return exact, slots


def test_of(operator: Operator, value: str | float | bool, profile: ValueProfile, where: str) -> Test:
    """A test against a value as it was typed. An amount is put in the unit of the values that it is compared with."""
    if not isinstance(value, str) or operator in TEXT_OPERATORS:
        return Test(operator, value)
    spelling = Spelling()
    spelling.see(value, where)
    try:
        spelling.settle()
    except InputError:
        raise InputError(message("plans.unclear_date", where=where)) from None
    parsed = spelling.parse(value)
    if isinstance(parsed, int | float) and not isinstance(parsed, bool):
        return Test(operator, parsed)
    if isinstance(parsed, datetime.date):
        return Test(operator, parsed.isoformat())
    amount = read_amount(value) if profile.is_amount else None
    if amount and amount.low == amount.high and amount.unit.dimension in (profile.unit.dimension, ""):
        return Test(operator, tidy(amount.low * amount.unit.size / profile.unit.size))
    if operator != "=" and not re.fullmatch(r"\d{4}-\d\d", value):
        raise InputError(message("plans.not_comparable", where=where, operator=operator, value=value))
    return Test(operator, value)


def _stems(text: str) -> str:
    return phrase_key(words(text))
