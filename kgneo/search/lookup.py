"""Read the values that a question asks for: one slot's, or those that several entities have in common."""

import math
from itertools import product

import numpy as np

from kgneo.language.wording import joined, sentence
from kgneo.language.words import stem
from kgneo.linking import linking
from kgneo.linking.knowledge import Knowledge, knowledge
from kgneo.linking.linking import Reading
from kgneo.linking.question import FILLERS
from kgneo.plans.selection import Selection, type_members
from kgneo.queries import query
from kgneo.results import Answer, Condition, Named, Reason, Result
from kgneo.search import answering
from kgneo.search.answering import Choice
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.relations import relations

# An answer lists this many values, or k if that is more.
VALUES = 100
SLOTS_TRIED = 8
LIST_MENTIONS = 3
# Where the slots of a list question have values in common, they need be no surer than this on average.
LIST_THRESHOLD = -2.5
# A word is accounted for by a relation if its vector is this near to one of the relation's words.
NEAR_ENOUGH = 0.4
NEGATIONS = frozenset("not no never without except 不 没 没有 未 非 除了".split())


def answer(
    store: Store, reading: Reading, k: int, selection: Selection, notes: list[str]
) -> tuple[Answer, list[Result]] | None:
    """The answer and its results, if the reading is sure enough. Its subject becomes the main link."""
    known = knowledge(store)
    choices = _list_question(store, reading)
    if not choices:
        best = answering.choose(reading, known)
        if best is None or best.score <= 0:
            return None
        choices = [best]
    if unused := unused_words(reading, choices, known):
        notes.append(f"No answer: these words could not be used: {', '.join(unused)}.")
        return None
    first, lang = choices[0], reading.question.language
    subject = reading.entities[first.subject.id].entity
    score = max(choice.score for choice in choices)
    # Values that meet several conditions are evidence in themselves; their bonus is set by hand, not fitted.
    confidence = 1 / (1 + math.exp(-(max(score, 0) + bool(choices[1:]))))
    if first.slot.attribute:
        passes = selection.keep(store, [subject.id])
        values = naming.as_list(naming.native(subject.attributes[first.slot.relation])) if passes else []
        total = len(values)
    else:
        total, values = _entities(store, reading, choices, max(k, VALUES), selection)
    asked = [
        Condition(
            one.subject.id,
            one.slot.relation,
            one.slot.inverse,
            reading.entities[one.subject.id].entity.name(lang),
            known.relations.name(one.slot.relation, lang),
        )
        for one in choices
    ]
    if not values:
        notes += [f"No value of {asked[0].entity_name} · {asked[0].relation_name} passes the filter."] * bool(selection)
        return None
    subjects = [one.subject for one in choices]
    reading.chosen = subjects + [
        one for one in reading.chosen if not any(one.span.overlaps(other.span) for other in subjects)
    ]
    found = Answer(**vars(asked[0]), values=values, total=total, confidence=confidence, conditions=asked[1:])
    return found, _results(store, found, choices, asked, lang, selection)[:k]


def unused_words(reading: Reading, choices: list[Choice], known: Knowledge) -> list[str]:
    """The words with a meaning that neither a mention, a chosen relation nor a type accounts for."""
    context = reading.question.context(*(choice.subject.span for choice in choices))
    places = np.concatenate([known.wording(choice.slot).places.ravel() for choice in choices])
    nearness = known.similarities(context.words)[:, places].max(1, initial=0)
    harmless = FILLERS | {context.words[at] for at in context.focus}
    return [
        word
        for word, near in zip(context.words, nearness, strict=True)
        if word in NEGATIONS or (near < NEAR_ENOUGH and word not in harmless and stem(word) not in known.type_words)
    ]


def _results(
    store: Store, found: Answer, choices: list[Choice], asked: list[Condition], lang: str, selection: Selection
) -> list[Result]:
    """The values, then the entities that were asked about."""
    results = []
    for value in found.values:
        if isinstance(value, Named):
            facts = [
                relations(store).fact((one.entity, one.entity_name), choice.slot, (value.id, value.name), lang)
                for one, choice in zip(asked, choices, strict=True)
            ]
            reason = Reason("fact", joined([sentence(fact, lang) for fact in facts], lang), found.confidence, facts)
            results.append(Result(value.id, value.name, found.confidence, [reason]))
    score = found.confidence / (2 if results else 1)
    passing = set(selection.keep(store, [one.entity for one in asked])) - {one.id for one in results}
    reasons = [Reason("link", "问题所问的实体" if lang == "zh" else "the question is about it", score)]
    return results + [Result(one.entity, one.entity_name, score, reasons) for one in asked if one.entity in passing]


def _entities(
    store: Store, reading: Reading, choices: list[Choice], limit: int, selection: Selection
) -> tuple[int, list[Named]]:
    slots = [[one.subject.id, naming.relationship_type(one.slot.relation), one.slot.inverse] for one in choices]
    # The smallest slot is walked, and the others are checked.
    sizes = [reading.entities[one.subject.id].counts[one.slot] for one in choices]
    slots.insert(0, slots.pop(sizes.index(min(sizes))))
    total, values, typed_total, typed = store.read(
        query("search/values", filter=selection.cypher),
        slots=slots,
        labels=_asked_labels(store, reading, choices),
        k=limit,
        naming=store.naming(reading.question.language),
        **selection.parameters,
    )[0]
    if typed_total:
        total, values = typed_total, typed
    return total, [Named(one, naming.display(name)) for one, name in values]


def _asked_labels(store: Store, reading: Reading, choices: list[Choice]) -> list[str]:
    """In "science fiction films", the word "films" rules out the books."""
    context = reading.question.context(*(one.subject.span for one in choices))
    if not context.words or not all(one.slot.inverse for one in choices):
        return []
    known = knowledge(store)
    said = {
        stem(word)
        for one in choices
        for name in known.relations.wordings(one.slot.relation)
        for word in name.lower().split()
    }
    for at in (*context.focus, len(context.words) - 1):
        word = context.words[at]
        if stem(word) in known.type_words and stem(word) not in said:
            labels: dict[str, list[str]] = store.live.value("asked labels", dict)
            if word not in labels:
                labels[word] = [naming.label(one) for one in type_members(store, word)[0]]
            return labels[word]
    return []


def _list_question(store: Store, reading: Reading) -> list[Choice]:
    """For "films by Nolan with DiCaprio": the likeliest slots of the mentions that have values in common."""
    question, known = reading.question, knowledge(store)
    mentions = [one for one in reading.chosen if one.features.get("schema_word", 0) < 1][:LIST_MENTIONS]
    if len({one.id for one in mentions}) < max(2, len(mentions)):
        return []
    words = [word for word in question.context(*(one.span for one in mentions)).words if word not in FILLERS]
    found = [reading.entities[one.id] for one in mentions]
    if not words or not frozenset.intersection(*(one.neighbours for one in found)):
        return []
    ranked = [answering.among_others(reading, one, mentions, known)[:SLOTS_TRIED] for one in mentions]
    for choices in sorted(product(*ranked), key=lambda picked: -sum(one.score for one in picked)):
        if sum(one.score for one in choices) / len(choices) < LIST_THRESHOLD:
            break
        ends = sorted((entity.ends[one.slot] for entity, one in zip(found, choices, strict=True)), key=len)
        if set(ends[0]).intersection(*ends[1:]):
            return sorted(choices, key=lambda one: linking.rank(one.subject))
    return []
