"""`link`: a reading as results, each score split into its parts."""

from collections import defaultdict

from kgneo.linking import linking
from kgneo.linking.candidates import Candidate
from kgneo.linking.knowledge import knowledge
from kgneo.linking.linking import Reading
from kgneo.linking.question import Question
from kgneo.linking.resolve import index_advice
from kgneo.linking.weights import LINK_PARTS
from kgneo.plans.selection import Selection
from kgneo.results import Link, Reason, Results
from kgneo.store.connection import Store

RUNNERS_UP = 4
TEXTS = {
    "name": ("how well the words match its name", "与名称的匹配程度"),
    "mention": ("how likely the words are to be a name", "这些词像不像一个名称"),
    "popularity": ("how well connected it is among its namesakes", "在同名实体中的热度"),
    "concepts": ("the other words suit its concepts", "上下文与其概念相符"),
    "text": ("the other words are like its own text", "上下文与其描述相近"),
    "relations": ("the other words ask about its relations", "上下文问到它的关系或属性"),
    "coherence": ("it is close to the other linked entities", "与其他已链接实体相关"),
}
_PART = {feature: part for part, features in LINK_PARTS.items() for feature in features}


def link(store: Store, text: str, mention: str | None, k: int, selection: Selection) -> Results[Link]:
    question = Question(text)
    only = question.find(mention) if mention else None
    reading = linking.read(store, question, only, (lambda ids: selection.keep(store, ids)) if selection else None)
    links = as_links(store, reading)[:k]
    if links:
        return Results(links)
    best = min(reading.candidates, key=linking.rank, default=None)
    closest = best and f"The closest, {reading.entities[best.id].entity.name()}, scored {best.score:.1f}."
    return Results([], notes=[f"Nothing fits well enough to link. {closest or index_advice(store)}".strip()])


def as_links(store: Store, reading: Reading) -> list[Link]:
    weights = knowledge(store).link_weights
    links = []
    for chosen in reading.chosen:
        rivals: dict[str, Candidate] = {}
        for one in sorted(reading.candidates, key=linking.rank):
            if one.id != chosen.id and one.span.overlaps(chosen.span) and len(rivals) < RUNNERS_UP:
                rivals.setdefault(one.id, one)
        links.append(_as_link(reading, chosen, weights))
        links[-1].runners_up = [_as_link(reading, one, weights) for one in rivals.values()]
    return links


def _as_link(reading: Reading, one: Candidate, weights: dict[str, float]) -> Link:
    question, entity = reading.question, reading.entities[one.id].entity
    parts: dict[str, float] = defaultdict(float)
    for feature, value in one.features.items():
        parts[_PART[feature]] += weights[feature] * value
    reasons = [Reason(part, texts[question.language == "zh"], parts[part]) for part, texts in TEXTS.items()]
    start, end = question.offsets(one.span)
    name, description = entity.name(question.language), entity.description(question.language)
    return Link(one.id, name, one.score, reasons, question.text[start:end], start, end, description)
