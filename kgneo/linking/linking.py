"""Short-text entity linking (Chen, Liang, Xie and Xiao, 2018), with the graph's concepts as topics.

A candidate's local score is a weighted sum of features, scaled so that 0 means "as likely as no link".
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from kgneo.linking import candidates as finding
from kgneo.linking import mention_signals
from kgneo.linking.candidates import Candidate
from kgneo.linking.context_signals import CONTEXT_SIGNALS, ContextFit, context_topics
from kgneo.linking.knowledge import Knowledge, knowledge
from kgneo.linking.matching import EXACT
from kgneo.linking.mention_signals import GIVEN_SIGNALS, NAME_SIGNALS, SPAN_SIGNALS, Mention
from kgneo.linking.question import Question, Span
from kgneo.linking.signals import Signal, measure
from kgneo.linking.slot_features import Matrix, SlotScorer, own_nearness, profile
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
# It is computed from the candidate's coherence with each of the other links.
COHERENCE: Signal[list[float]] = Signal("coherence", 4, sum, "coherence")
_SIGNAL_LISTS: list[list[Signal[Any]]] = [*NAME_SIGNALS.values(), SPAN_SIGNALS, GIVEN_SIGNALS, CONTEXT_SIGNALS]
LINK_SIGNALS = {signal.name: signal for signals in (*_SIGNAL_LISTS, [COHERENCE]) for signal in signals}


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
    candidates, mentions = _named(store, question, only, known, keep)
    if only and candidates and question.context(only).words:
        # The other mentions are not reported, but they tell namesakes apart.
        others, other_mentions = _named(store, question, None, known, None)
        candidates += [candidate for candidate in others if not candidate.span.overlaps(only)]
        mentions = other_mentions | mentions
    reading.entities = neighbourhoods(store, [candidate.id for candidate in candidates])
    reading.candidates = [candidate for candidate in candidates if candidate.id in reading.entities]
    _add_isa_concepts(store, reading, known)
    by_span: dict[Span, list[Candidate]] = defaultdict(list)
    for candidate in reading.candidates:
        by_span[candidate.span].append(candidate)
    for span, rivals in by_span.items():
        _score_in_context(reading, mentions[span], rivals, known)
    _choose(reading, by_span, known.link_weights[COHERENCE.name], entity_count(store))
    if only:
        reading.candidates = [candidate for candidate in reading.candidates if candidate.span == only]
        reading.chosen = [candidate for candidate in reading.chosen if candidate.span == only]
    return reading


def _total(features: dict[str, float], weights: dict[str, float]) -> float:
    return sum(weights[name] * value for name, value in features.items())


def rank(candidate: Candidate) -> tuple[float, str, Span]:
    return -candidate.score, candidate.id, candidate.span


def likeliest(reading: Reading, count: int) -> list[Candidate]:
    """Some links, and after them the near misses; but no word that only names a type or a relation."""
    likely: list[Candidate] = []
    for candidate in (*reading.chosen, *sorted(reading.candidates, key=rank)):
        apart = not any(candidate.span.overlaps(other.span) or candidate.id == other.id for other in likely)
        if (
            apart
            and candidate.score > COHERENCE_MARGIN
            and (candidate.features.get("schema_word", 0) < 1 or candidate in reading.chosen[:1])
        ):
            likely.append(candidate)
    return likely[:count]


def _named(
    store: Store, question: Question, only: Span | None, known: Knowledge, keep: Callable[[list[str]], list[str]] | None
) -> tuple[list[Candidate], dict[Span, Mention]]:
    """The candidates that are worth a closer look, judged by their names; and their mentions."""
    candidates = finding.find(store, question, only, wide=keep is not None)
    if keep:
        passing = set(keep(list({candidate.id for candidate in candidates})))
        candidates = [candidate for candidate in candidates if candidate.id in passing]
    mentions = mention_signals.describe(question, candidates, known.schema_words, given=only is not None)
    for candidate in candidates:
        candidate.score = _total(candidate.features, known.link_weights)
    kept: dict[Span, dict[str, Candidate]] = defaultdict(dict)
    room = 2 * PER_MENTION + len(question.tokens)
    for candidate in sorted(candidates, key=rank):
        leaders = (
            next(iter(rivals.values())) for span, rivals in kept.items() if rivals and span.overlaps(candidate.span)
        )
        hopeful = candidate.score > HOPELESS and all(candidate.score > other.score - RIVAL_MARGIN for other in leaders)
        if room and hopeful and len(kept[candidate.span]) < PER_MENTION and candidate.id not in kept[candidate.span]:
            kept[candidate.span][candidate.id] = candidate
            room -= 1
    return [candidate for rivals in kept.values() for candidate in rivals.values()], mentions


def _add_isa_concepts(store: Store, reading: Reading, known: Knowledge) -> None:
    """Types come with the node; the concepts that isA facts give take one more query."""
    isa = isa_relations(store)
    new = {
        neighbourhood.entity.id: neighbourhood
        for neighbourhood in reading.entities.values()
        if "profile" not in neighbourhood.memo
    }
    if isa and new:
        for entity_id, parents in store.read(query("linking/parents"), ids=list(new), isa=isa):
            profile(new[entity_id], known).concepts |= frozenset(parents)


def _score_in_context(reading: Reading, mention: Mention, rivals: list[Candidate], known: Knowledge) -> None:
    context = reading.question.context(mention.span)
    profiles = [profile(reading.entities[candidate.id], known) for candidate in rivals]
    slots = list(dict.fromkeys(slot for own in profiles for slot in own.slots))
    scorer = SlotScorer(reading.question, context, slots, known)
    topics = context_topics(context, known)
    for candidate, own in zip(rivals, profiles, strict=True):
        nearness = own_nearness(context, own)
        reading.slots[candidate.id, mention.span] = slot_features = scorer.of(own, nearness)
        fit = ContextFit(mention, context, topics, known, own, candidate.match.kind != EXACT, nearness, slot_features)
        candidate.features |= measure(CONTEXT_SIGNALS, fit)
        candidate.score = _total(candidate.features, known.link_weights)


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
    for rivals in sorted((sorted(rivals, key=rank) for rivals in by_span.values()), key=lambda ranked: rank(ranked[0])):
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
    local = [np.array([*(candidate.score for candidate in rivals), 0]) for rivals in joint]
    picks = best_assignment(local, pairs) if joint else []
    chosen = [rivals[at] for rivals, at in zip(joint, picks, strict=True) if at < len(rivals)]
    for candidate in reading.candidates:
        others = [other for other in chosen if not other.span.overlaps(candidate.span)]
        candidate.features |= measure([COHERENCE], [coherence(candidate, other) for other in others])
        candidate.score += weight * candidate.features[COHERENCE.name]
    chosen += [rivals[0] for rivals in rest if rivals[0].score > 0]
    reading.chosen = sorted(chosen, key=rank)
