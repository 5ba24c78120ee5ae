"""A plan's answer: its values, the sentence that says them, and the facts behind them."""

import json
from collections.abc import Mapping
from typing import Any

from kgneo.language import fold
from kgneo.language.messages import message, say
from kgneo.language.wording import joined, sentence
from kgneo.plans import running, written
from kgneo.plans.as_json import to_json
from kgneo.plans.plan import Attribute, Entities, OfType, Plan, Step, conjuncts, entity_ids
from kgneo.plans.running import Outcome
from kgneo.plans.selection import Selection
from kgneo.plans.sentences import Narrator
from kgneo.results import Answer, Answered, Condition, Fact, Named, Reason, Result
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot, neighbourhoods
from kgneo.store.relations import relations

# An answer lists this many values, or k if that is more.
VALUES = 100


def listed(k: int) -> int:
    return max(k, VALUES)


def query(store: Store, given: str | Mapping[str, Any], k: int, selection: Selection, language: str | None) -> Answered:
    """`query`: the answer to a plan that is written as JSON."""
    notes: list[str] = []
    plan = written.from_json(store, given, notes)
    language = language or fold.language(given if isinstance(given, str) else json.dumps(given, ensure_ascii=False))
    answered = answer(store, plan, k, selection, language, confidence=1.0)
    answered.notes[:0] = notes
    return answered


def answer(
    store: Store,
    plan: Plan,
    k: int,
    selection: Selection,
    language: str,
    confidence: float,
    outcome: Outcome | None = None,
) -> Answered:
    """A plan is run unless its `outcome` is given."""
    outcome = outcome or running.run(store, plan, listed(k), language, selection)
    facts = running.supporting_facts(store, plan, outcome.members[:k], language)
    all_facts = list({(fact.head, fact.relation, fact.tail): fact for own in facts.values() for fact in own}.values())
    narrator = Narrator(store, plan, language)
    found = Answer(
        values=outcome.values,
        total=outcome.total,
        confidence=confidence,
        text=narrator.answer(outcome, next(iter(facts.values()), [])),
        reading=narrator.reading(several=outcome.total != 1 or plan.aggregate is not None),
        plan=to_json(plan),
        cypher=running.cypher(store, plan, listed(k), language, selection),
        facts=all_facts,
    )
    if conditions := _conditions(store, plan, language):
        vars(found).update(vars(conditions[0]), conditions=conditions[1:])
    notes: list[str] = []
    if selection and not outcome.supported:
        notes.append(message("plans.filtered", conditions="; ".join(selection.texts)))
    if outcome.skipped:
        notes.append(message("plans.skipped", count=outcome.skipped))
    return Answered(_results(store, plan, found, facts, selection, language)[:k], found, notes=notes)


def _conditions(store: Store, plan: Plan, language: str) -> list[Condition]:
    """The slots of named entities that a plan's values lie in, if that is all that it says of them."""
    asked: list[tuple[str, Slot]] = []
    for part in conjuncts(plan.members):
        match part, plan.value:
            case Entities((entity_id,)), Attribute(name):
                asked.append((entity_id, Slot(name, attribute=True)))
            case Step(Entities((entity_id,)), (slot, *others), (), ()), None if others in ([], [slot.reversed()]):
                asked.append((entity_id, slot))
            case OfType(), _:
                pass
            case _:
                return []
    named, names = neighbourhoods(store, entity_ids(plan)), relations(store)
    return [
        Condition(
            entity_id,
            slot.relation,
            slot.inverse,
            named[entity_id].entity.name(language),
            names.name(slot.relation, language),
        )
        for entity_id, slot in ([] if plan.aggregate else asked)
    ]


def _results(
    store: Store, plan: Plan, found: Answer, facts: dict[str, list[Fact]], selection: Selection, language: str
) -> list[Result]:
    """The members, and then the entities that the question names."""
    names = {value.id: value.name for value in found.values if isinstance(value, Named)}
    about = neighbourhoods(store, entity_ids(plan))
    names |= {entity_id: named.entity.name(language) for entity_id, named in about.items()}
    names |= entities.names(store, [member for member in facts if member not in names], language)
    results = []
    for member, own in facts.items():
        text = joined([sentence(fact, language) for fact in own], language) or found.reading
        results.append(Result(member, names[member], found.confidence, [Reason("fact", text, found.confidence, own)]))
    score = found.confidence / 2
    reasons = [Reason("link", say("plans.asked_about", language), score)]
    passing = selection.keep(store, [entity_id for entity_id in about if entity_id not in facts])
    return results + [Result(entity_id, names[entity_id], score, reasons) for entity_id in passing]
