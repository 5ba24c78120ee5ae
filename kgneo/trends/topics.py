"""`topics`: the hottest topics, or those near a query."""

import math

import numpy as np

from kgneo.errors import InputError
from kgneo.events import heat as item_heat
from kgneo.events.behaviour import behaviour
from kgneo.events.rules import rules_of
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.linking.question import Question
from kgneo.maths.heat import DAY
from kgneo.plans.selection import Selection
from kgneo.results import Named, Reason, Results, Topic
from kgneo.store import entities, log, models
from kgneo.store.connection import Store
from kgneo.trends.clustering import METHODS, terms
from kgneo.trends.forming import Formed, Topics

# A topic is near a query if its cosine is at least this, and this share of the nearest topic's.
NEAR, NEAREST_SHARE = 0.03, 0.4
NEAR_ITEMS = 20


def built(store: Store) -> Topics | None:
    return store.cached("topics", lambda: Topics.of(model) if (model := models.load(store, "topics")) else None)


def _formed(store: Store, count: int | None, method: str) -> Topics:
    """The topics of the last build; or, for another method or count or before any build, ones formed now."""
    if count is not None and count < 1:
        raise InputError(f"--count is the number of topics to form, so it must be at least 1, not {count}.")
    if method == "default" and count is None and (stored := built(store)):
        return stored

    def form() -> Topics:
        from kgneo.trends.building import find

        known = (behaviour(store), item_heat.current(store)) if log.live_state(store).size else None
        return find(store, known, count or int(rules_of(store.settings).topics), method, afresh=True).topics

    return store.cached(("topics", count, method), form)


def topics(
    store: Store, text: str | None, method: str, count: int | None, items: int | None, k: int, selection: Selection
) -> Results[Topic]:
    if items is not None and items < 0:
        raise InputError(f"--items is how many items to list for each topic, so it cannot be {items}.")
    items = NEAR_ITEMS if text and items is None else items
    found = _formed(store, count, chosen("--method", method, METHODS))
    results = listed(store, found, Question(text).text if text else "", items, k, selection)
    if results:
        return Results(results)
    empty = "No hot topic is near that." if found.topics else "There are no queries or titles to form topics from."
    return Results([], notes=[empty])


def listed(store: Store, found: Topics, text: str, items: int | None, k: int, selection: Selection) -> list[Topic]:
    heated = any(one.heat for one in found.topics)
    scores = np.array([one.heat if heated else len(one.items) for one in found.topics], float)
    lang = language(text or "".join(one.name for one in found.topics[:50]))
    heat = item_heat.built(store)
    step = heat[0].step if heat else DAY
    if text and found.topics:
        nearness = found.nearness([terms(text)]).toarray()[0]
        nearness *= [is_fresh(one, step) for one in found.topics]
        scores = np.log1p(scores) * nearness * (nearness >= max(NEAR, NEAREST_SHARE * nearness.max()))
    histories = np.array([one.history for one in found.topics]).reshape(len(scores), -1) if len(scores) else None
    results: list[Topic] = []
    for at in np.argsort(-scores, kind="stable").tolist():
        if len(results) == k or (text and not scores[at]):
            break
        topic = found.topics[at]
        kept = selection.first(store, topic.items, items) if items else selection.keep(store, topic.items)
        if kept or not selection:
            assert histories is not None
            names = entities.names(store, kept[:items], lang if text else "")
            trend = item_heat.TRENDS[item_heat.trends(histories)[0][at]]
            reasons = [Reason("recency" if heated else "size", _text(topic, bool(text), heated, lang), scores[at])]
            members = [Named(*one) for one in names.items()]
            history = [int(one) for one in topic.history]
            concepts = _siblings(topic, text)
            results.append(
                Topic(topic.id, topic.name, scores[at], reasons, trend, history, members, len(topic.items), concepts)
            )
    return results


def is_fresh(topic: Formed, step: float) -> bool:
    """Whether anyone showed interest in it in the log's last week. Without times, nothing goes stale."""
    if topic.concepts:
        return any(age <= item_heat.WINDOW for *_, age in topic.concepts)
    return not topic.history or any(topic.history[-math.ceil(item_heat.WINDOW / step) :])


def _siblings(topic: Formed, text: str) -> list[str]:
    """For a query, the fresh concepts by `similarity · log(1 + heat)`; a concept is half similar by its topic."""
    if not text:
        return [name for _, name, _, _ in topic.concepts]
    asked = set(terms(text))

    def merit(name: str, heat: float) -> float:
        return (1 + len(asked & (own := set(terms(name)))) / max(len(asked | own), 1)) * math.log1p(heat)

    fresh = [(merit(name, heat), name) for _, name, heat, age in topic.concepts if age <= item_heat.WINDOW]
    return [name for _, name in sorted(fresh, key=lambda pair: -pair[0])]


def _text(topic: Formed, near: bool, heated: bool, lang: str) -> str:
    count = len(topic.items)
    if lang == "zh":
        return "与查询相近，" * near + (f"{count}个条目的热度" if heated else f"有{count}个条目")
    return "near the query, times " * near + (f"the heat of its {count:,} items" if heated else f"its {count:,} items")
