"""Short-text entity linking (Chen, Liang, Xie and Xiao, 2018), with the graph's concepts as topics.

A candidate's local score is a weighted sum of features, scaled so that 0 means "as likely as no link".
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations
from operator import mul

import numpy as np

from kgneo.language import vectors
from kgneo.language.fold import has_han
from kgneo.language.words import stem
from kgneo.linking import candidates as finding
from kgneo.linking import mention_features
from kgneo.linking.candidates import Candidate
from kgneo.linking.knowledge import Knowledge, knowledge
from kgneo.linking.question import FILLERS, Context, Question, Span
from kgneo.linking.slot_features import COLUMN, COLUMNS, Matrix, Profile, SlotScorer, own_nearness, profile
from kgneo.maths import similarity
from kgneo.maths.assignment import affordable, best_assignment
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, entity_count, neighbourhoods
from kgneo.store.relations import isa_relations

PER_MENTION = 10
# On its name alone, a candidate may fall this far short of a link, or of a rival, and still be looked at.
HOPELESS = -6.0
RIVAL_MARGIN = 5.0
# A mention that falls this far short may still be linked for its coherence with the others.
COHERENCE_MARGIN = -3.0
JOINT_MENTIONS = 8


@dataclass
class Reading:
    """All that was learnt about a query's mentions. `chosen` are the links, the main one first."""

    question: Question
    candidates: list[Candidate] = field(default_factory=list)
    entities: dict[str, Neighbourhood] = field(default_factory=dict)
    # For each candidate, the features of its slots.
    slots: dict[tuple[str, Span], Matrix] = field(default_factory=dict)
    chosen: list[Candidate] = field(default_factory=list)


def read(
    store: Store,
    question: Question,
    only: Span | None = None,
    keep: Callable[[list[str]], list[str]] | None = None,
) -> Reading:
    """Link a question's mentions, or only the given span. `keep` narrows the entities that may be linked."""
    reading = Reading(question)
    if not question.tokens:
        return reading
    known = knowledge(store)
    found = _named(store, question, only, known, keep)
    if only and found and question.context(only).words:
        # The other mentions are not reported, but they tell namesakes apart.
        found += [one for one in _named(store, question, None, known, None) if not one.span.overlaps(only)]
    reading.entities = neighbourhoods(store, [one.id for one in found])
    reading.candidates = [one for one in found if one.id in reading.entities]
    _add_isa_concepts(store, reading, known)
    by_span: dict[Span, list[Candidate]] = defaultdict(list)
    for one in reading.candidates:
        by_span[one.span].append(one)
    for span, rivals in by_span.items():
        _score_in_context(reading, span, rivals, known)
    _choose(reading, by_span, known.link_weights["coherence"], entity_count(store))
    if only:
        reading.candidates = [one for one in reading.candidates if one.span == only]
        reading.chosen = [one for one in reading.chosen if one.span == only]
    return reading


def _total(features: dict[str, float], weights: dict[str, float]) -> float:
    return float(sum(map(mul, map(weights.__getitem__, features), features.values())))


def rank(one: Candidate) -> tuple[float, str, Span]:
    return -one.score, one.id, one.span


def likeliest(reading: Reading, count: int) -> list[Candidate]:
    """Some links, and after them the near misses; but no word that only names a type or a relation."""
    found: list[Candidate] = []
    for one in (*reading.chosen, *sorted(reading.candidates, key=rank)):
        apart = not any(one.span.overlaps(other.span) or one.id == other.id for other in found)
        if (
            apart
            and one.score > COHERENCE_MARGIN
            and (one.features.get("schema_word", 0) < 1 or one in reading.chosen[:1])
        ):
            found.append(one)
    return found[:count]


def _named(
    store: Store, question: Question, only: Span | None, known: Knowledge, keep: Callable[[list[str]], list[str]] | None
) -> list[Candidate]:
    """The candidates that are worth a closer look, judged by their names."""
    found = finding.find(store, question, only, wide=keep is not None)
    if keep:
        passing = set(keep(list({one.id for one in found})))
        found = [one for one in found if one.id in passing]
    mention_features.describe(question, found, known.schema_words, given=only is not None)
    for one in found:
        one.score = _total(one.features, known.link_weights)
    kept: dict[Span, dict[str, Candidate]] = defaultdict(dict)
    room = 2 * PER_MENTION + len(question.tokens)
    for one in sorted(found, key=rank):
        leaders = (next(iter(rivals.values())) for span, rivals in kept.items() if rivals and span.overlaps(one.span))
        hopeful = one.score > HOPELESS and all(one.score > other.score - RIVAL_MARGIN for other in leaders)
        if room and hopeful and len(kept[one.span]) < PER_MENTION and one.id not in kept[one.span]:
            kept[one.span][one.id] = one
            room -= 1
    return [one for rivals in kept.values() for one in rivals.values()]


def _add_isa_concepts(store: Store, reading: Reading, known: Knowledge) -> None:
    """Types come with the node; the concepts that isA facts give take one more query."""
    isa = isa_relations(store)
    new = {one.entity.id: one for one in reading.entities.values() if "profile" not in one.memo}
    if isa and new:
        for entity_id, parents in store.read(query("linking/parents"), ids=list(new), isa=isa):
            profile(new[entity_id], known).concepts |= frozenset(parents)


def _score_in_context(reading: Reading, span: Span, rivals: list[Candidate], known: Knowledge) -> None:
    context = reading.question.context(span)
    profiles = [profile(reading.entities[one.id], known) for one in rivals]
    slots = list(dict.fromkeys(slot for own in profiles for slot in own.slots))
    scorer = SlotScorer(reading.question, context, slots, known)
    topics = context_topics(context, known)
    for one, own in zip(rivals, profiles, strict=True):
        near = own_nearness(context, own)
        reading.slots[one.id, span] = asked = scorer.of(own, near)
        one.features |= _context_features(
            context, own, near, asked, topics, known, one.features, reading.question.language
        )
        one.score = _total(one.features, known.link_weights)


def context_topics(context: Context, known: Knowledge) -> dict[str, float]:
    """v(m): the concept vectors of the context's words, each divided by its distance, scaled to unit length."""
    topics: dict[str, float] = defaultdict(float)
    for word, distance in zip(context.words, context.distances, strict=True):
        for concept, strength in known.concepts(word).items():
            topics[concept] += strength / distance
    length = math.hypot(*topics.values())
    return {concept: strength / length for concept, strength in topics.items()}


def _context_features(
    context: Context,
    own: Profile,
    near: Matrix,
    asked: Matrix,
    topics: dict[str, float],
    known: Knowledge,
    first: dict[str, float],
    language: str,
) -> dict[str, float]:
    best = asked.max(0, initial=0)
    unexplained = float(asked[:, COLUMN["unexplained"]].min()) if len(asked) else math.log1p((1 - near).sum())
    strangers = [
        at
        for at in context.touching
        if near[at] < 0.9 and context.words[at] not in FILLERS and stem(context.words[at]) not in known.schema_words
    ]
    strange = [context.words[at] for at in strangers if not has_han(context.words[at])]
    plain = 1 - max(first.get("proper", 1), first.get("han", 1), first.get("rarest_word", 1) ** 2)
    inexact = "exact" not in first
    return {
        "concepts": sum(topics.get(one, 0) for one in own.concepts) / math.sqrt(max(len(own.concepts), 1)),
        "text": float(near.max(initial=0)),
        "text_words": math.log1p(
            sum(vectors.rarity(word) / 4 for word, one in zip(context.words, near, strict=True) if one > 0.9)
        ),
        "text_touching": float(near[context.touching].max(initial=0)),
        "answerable": _answerable(
            asked, np.array([known.answer_weights[language].get(name, 0) for name in COLUMNS], np.float32)
        )
        * bool(context.words),
        "asks_relation": float(best[COLUMN["name_units"]]),
        "asks_near": float(best[COLUMN["asked_near"]]),
        "asks_new": float(best[COLUMN["new_near"]]),
        "asks_values": float(best[COLUMN["focus_far"]]),
        "asks_person": float(best[COLUMN["asks_far"]]),
        "says_nothing": float(bool(context.words) and all(slot.inverse for slot in own.slots) and bool(own.slots)),
        "plain_unexplained": plain * unexplained,
        "plain_keywords": plain * first.get("keywords", 0),
        "common_keyword": own.common * first.get("keywords", 0),
        "keyword_beside": len(strange) * first.get("keywords", 0),
        "inexact_keywords": inexact * first.get("keywords", 0),
        "stranger_beside": float(len(strange)),
        "name_beside": float(sum(vectors.rarity(word) > 5 or vectors.is_proper(word) for word in strange)),
        "inexact_beside": float(inexact and bool(strangers)),
    }


def _answerable(asked: Matrix, weights: Matrix) -> float:
    """From 0 to about 3: how surely the context asks for one of the entity's slots."""
    return math.log1p(math.exp(min(float((asked @ weights).max(initial=-30)) + 2, 12))) / 4


def pair_coherence(first: Neighbourhood, second: Neighbourhood, total: int) -> float:
    if first is second:
        return 0.0
    return similarity.coherence(pair_ngd(first, second, total), pair_relatedness(first, second))


def pair_ngd(first: Neighbourhood, second: Neighbourhood, total: int) -> float:
    shared = len(first.neighbours & second.neighbours)
    return float(similarity.ngd(shared, first.size, second.size, total)) if shared else 0.0


def pair_relatedness(first: Neighbourhood, second: Neighbourhood) -> float:
    joined = [(slot, first.counts[slot], second.counts[slot.reversed()]) for slot in first.slots_to(second)]
    forward = [(tails, heads) for slot, tails, heads in joined if not slot.inverse]
    return similarity.relatedness(forward, [(tails, heads) for slot, heads, tails in joined if slot.inverse])


def _choose(reading: Reading, by_span: dict[Span, list[Candidate]], weight: float, total: int) -> None:
    """Settle the mentions, then try every assignment of entities to them, "no link" included."""
    mentions: list[list[Candidate]] = []
    for rivals in sorted((sorted(rivals, key=rank) for rivals in by_span.values()), key=lambda one: rank(one[0])):
        free = not any(rivals[0].span.overlaps(other[0].span) for other in mentions)
        if free and rivals[0].score > COHERENCE_MARGIN:
            mentions.append(rivals)
    joint, rest = mentions[:JOINT_MENTIONS], mentions[JOINT_MENTIONS:]
    sizes = affordable([len(rivals) + 1 for rivals in joint])
    joint = [rivals[: size - 1] for rivals, size in zip(joint, sizes, strict=True)]

    def coherence(first: Candidate, second: Candidate) -> float:
        return pair_coherence(reading.entities[first.id], reading.entities[second.id], total)

    pairs = {
        (i, j): weight * np.pad([[coherence(a, b) for b in joint[j]] for a in joint[i]], (0, 1))
        for i, j in combinations(range(len(joint)), 2)
    }
    local = [np.array([*(one.score for one in rivals), 0]) for rivals in joint]
    picks = best_assignment(local, pairs) if joint else []
    chosen = [rivals[at] for rivals, at in zip(joint, picks, strict=True) if at < len(rivals)]
    for one in reading.candidates:
        others = [other for other in chosen if not other.span.overlaps(one.span)]
        one.features["coherence"] = sum(coherence(one, other) for other in others)
        one.score += weight * one.features["coherence"]
    chosen += [rivals[0] for rivals in rest if rivals[0].score > 0]
    reading.chosen = sorted(chosen, key=rank)
