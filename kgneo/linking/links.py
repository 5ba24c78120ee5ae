"""`link`: a reading as results, each score split into its parts."""

from collections import defaultdict

from kgneo.language.messages import message, say
from kgneo.linking import linking
from kgneo.linking.candidates import Candidate
from kgneo.linking.knowledge import knowledge
from kgneo.linking.linking import LINK_SIGNALS, Reading
from kgneo.linking.question import Question
from kgneo.linking.resolve import index_advice
from kgneo.plans.selection import Selection
from kgneo.results import Link, Reason, Results
from kgneo.store.connection import Store

RUNNERS_UP = 4
# The reasons of a link, in the order in which they are shown.
PARTS = ("name", "mention", "popularity", "concepts", "text", "relations", "coherence")


def link(store: Store, text: str, mention: str | None, k: int, selection: Selection) -> Results[Link]:
    question = Question(text)
    only = question.find(mention) if mention else None
    reading = linking.read(store, question, only, (lambda ids: selection.keep(store, ids)) if selection else None)
    links = as_links(store, reading)[:k]
    if links:
        return Results(links)
    best = min(reading.candidates, key=linking.rank, default=None)
    if best:
        name = reading.entities[best.id].entity.name()
        return Results([], notes=[message("linking.closest", name=name, score=best.score)])
    advice = index_advice(store)
    return Results(
        [], notes=[message("linking.no_link_because", advice=advice) if advice else message("linking.no_link")]
    )


def as_links(store: Store, reading: Reading) -> list[Link]:
    weights = knowledge(store).link_weights
    links = []
    for chosen in reading.chosen:
        rivals: dict[str, Candidate] = {}
        for candidate in sorted(reading.candidates, key=linking.rank):
            if candidate.id != chosen.id and candidate.span.overlaps(chosen.span) and len(rivals) < RUNNERS_UP:
                rivals.setdefault(candidate.id, candidate)
        links.append(_as_link(reading, chosen, weights))
        links[-1].runners_up = [_as_link(reading, candidate, weights) for candidate in rivals.values()]
    return links


def _as_link(reading: Reading, candidate: Candidate, weights: dict[str, float]) -> Link:
    question, entity = reading.question, reading.entities[candidate.id].entity
    parts: dict[str, float] = defaultdict(float)
    for feature, value in candidate.features.items():
        parts[LINK_SIGNALS[feature].part] += weights[feature] * value
    reasons = [Reason(part, say(f"linking.reason_{part}", question.language), parts[part]) for part in PARTS]
    start, end = question.offsets(candidate.span)
    name, description = entity.name(question.language), entity.description(question.language)
    return Link(candidate.id, name, candidate.score, reasons, question.text[start:end], start, end, description)
