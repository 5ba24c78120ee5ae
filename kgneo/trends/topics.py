"""`topics`: the hottest topics, or those near a query."""

import math

import numpy as np

from kgneo.errors import InputError
from kgneo.events import heat as item_heat
from kgneo.events.behaviour import behaviour
from kgneo.events.rules import rules_of
from kgneo.ingest.options import chosen
from kgneo.language.fold import fold, has_han, language
from kgneo.language.messages import message, say
from kgneo.language.words import content_words, stem
from kgneo.linking.question import Question
from kgneo.maths.arrays import Floats
from kgneo.maths.heat import DAY
from kgneo.plans.selection import Selection
from kgneo.results import Named, Reason, Results, Topic
from kgneo.store import entities, log, models
from kgneo.store.connection import Store
from kgneo.trends.clustering import METHODS, terms
from kgneo.trends.forming import TopicCluster, Topics

# A topic is near a query if it is about this share of the query's words, weighted by their rarity. It is about the
# words of its name and concepts, and those that no topic is named for, from this weight in its unit profile.
# No script fits these.
MIN_COVER, MIN_TERM_WEIGHT = 0.5, 0.2
NEAR_ITEMS = 20
# The topics' language is told from so many of their names.
LANGUAGE_SAMPLE = 50


def built(store: Store) -> Topics | None:
    return store.cached("topics", lambda: Topics.of(model) if (model := models.load(store, "topics")) else None)


def _formed(store: Store, count: int | None, method: str) -> Topics:
    """The topics of the last build; or, for another method or count or before any build, ones formed now."""
    if count is not None and count < 1:
        raise InputError(message("trends.topic_count", count=count))
    if method == "default" and count is None and (stored := built(store)):
        return stored

    def form() -> Topics:
        from kgneo.trends.building import find

        known = (behaviour(store), item_heat.current(store)) if log.live_state(store).size else None
        return find(store, known, count or int(rules_of(store.settings).topics), method).topics

    return store.cached(("topics", count, method), form)


def topics(
    store: Store, text: str | None, method: str, count: int | None, items: int | None, k: int, selection: Selection
) -> Results[Topic]:
    if items is not None and items < 0:
        raise InputError(message("trends.item_count", items=items))
    items = NEAR_ITEMS if text and items is None else items
    model = _formed(store, count, chosen("--method", method, METHODS))
    results = listed(store, model, Question(text).text if text else "", items, k, selection)
    if results:
        return Results(results)
    empty = message("trends.no_near_topic") if model.topics else message("trends.no_topics")
    return Results([], notes=[empty])


def listed(store: Store, model: Topics, text: str, items: int | None, k: int, selection: Selection) -> list[Topic]:
    """The k best topics by heat, or by size where there is no log. For a query: by cosine · log(1 + that)."""
    if not model.topics:
        return []
    has_heat = any(topic.heat for topic in model.topics)
    scores = np.array([topic.heat if has_heat else len(topic.items) for topic in model.topics], float)
    lang = language(text or "".join(topic.name for topic in model.topics[:LANGUAGE_SAMPLE]))
    if text:
        heat = item_heat.built(store)
        step = heat[0].step if heat else DAY
        cosines = model.cosines([terms(text)]).toarray()[0]
        cosines[[not is_fresh(topic, step) for topic in model.topics]] = 0
        is_near = _cover(model, text) >= MIN_COVER
        scores = np.where(is_near, np.log1p(scores) * cosines, 0)
    histories = np.array([topic.history for topic in model.topics]).reshape(len(scores), -1)
    trends = item_heat.trends(histories, np.array([topic.heat for topic in model.topics]))[0]
    results: list[Topic] = []
    for row in np.argsort(-scores, kind="stable").tolist():
        if len(results) == k or (text and not scores[row]):
            break
        topic = model.topics[row]
        kept = selection.first(store, topic.items, items) if items else selection.keep(store, topic.items)
        if selection and not kept:
            continue
        why = say("trends.topic_heat" if has_heat else "trends.topic_size", lang, count=len(topic.items))
        if text:
            why = say("trends.near_query", lang, text=why)
        reasons = [Reason("recency" if has_heat else "size", why, scores[row])]
        members = [Named(*pair) for pair in entities.names(store, kept[:items], lang if text else "").items()]
        trend, history = item_heat.TRENDS[trends[row]], [int(users) for users in topic.history]
        concepts = _siblings(topic, text)
        results.append(
            Topic(topic.id, topic.name, scores[row], reasons, trend, history, members, len(topic.items), concepts)
        )
    return results


def _cover(model: Topics, text: str) -> Floats:
    """For each topic, the share of a text's words that it is about. A word of no title is as rare as any."""
    cover, total = np.zeros(len(model.topics)), 0.0
    names = [" ".join([topic.name, *(concept[1] for concept in topic.concepts)]) for topic in model.topics]
    name_terms = [set(terms(name)) for name in names]
    for word in dict.fromkeys(map(stem, content_words(text))):
        is_about = np.array([word in own for own in name_terms])
        if has_han(word) and len(word) > 1:
            is_about |= np.array([word in fold(name) for name in names])
        column = model.vocabulary.get(word)
        if column is not None and not is_about.any():
            is_about |= model.profiles[:, [column]].toarray()[:, 0] >= MIN_TERM_WEIGHT
        rarity = float(model.rarity.max(initial=1) if column is None else model.rarity[column])
        cover, total = cover + rarity * is_about, total + rarity
    return cover / max(total, 1)


def is_fresh(topic: TopicCluster, step: float) -> bool:
    """Whether anyone showed interest in it in the log's last week. Without times, nothing goes stale."""
    if topic.concepts:
        return any(age <= item_heat.WINDOW for *_, age in topic.concepts)
    return not topic.history or any(topic.history[-math.ceil(item_heat.WINDOW / step) :])


def _siblings(topic: TopicCluster, text: str) -> list[str]:
    """For a query, the fresh concepts by `similarity · log(1 + heat)`; a concept is half similar by its topic."""
    if not text:
        return [name for _, name, _, _ in topic.concepts]
    asked = set(terms(text))

    def score(name: str, heat: float) -> float:
        return (1 + len(asked & (words := set(terms(name)))) / max(len(asked | words), 1)) * math.log1p(heat)

    fresh = [(score(name, heat), name) for _, name, heat, age in topic.concepts if age <= item_heat.WINDOW]
    return [name for _, name in sorted(fresh, key=lambda pair: -pair[0])]
