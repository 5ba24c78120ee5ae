"""`trending`: what is hot, rising and falling."""

from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.heat import TRENDS, current, measure
from kgneo.ingest.options import chosen
from kgneo.ingest.times import instant, spelled_time
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.language.wording import duration
from kgneo.plans.selection import Selection
from kgneo.results import Reason, Trend, Trending
from kgneo.store import entities
from kgneo.store.connection import Store

METHODS = ("default", "pagerank", "xing-ghorbani", "newton", "users")
# Read beyond the k hottest, since some may have left the graph.
SPARE_ITEMS = 100


def trending(
    store: Store, at: Any, method: str, trend: str | None, k: int, selection: Selection, lang: str | None
) -> Trending:
    method = chosen("--method", method, METHODS)
    require_log(store)
    if at is None and method == "default":
        heat = current(store)
    else:
        log = behaviour(store)
        if at is not None and not log.span:
            raise InputError(message("trends.at_needs_times"))
        heat = measure(log, method, None if at is None else instant(at, "--at", store.settings.time_zone) / 1000)
    kinds, change = heat.trends()
    order = np.arange(len(heat.ids))
    if trend:
        order = order[kinds == TRENDS.index(chosen("--trend", trend, TRENDS))]
        order = order if trend == "steady" else order[np.argsort(-abs(change[order]), kind="stable")]
    rows = {heat.ids[row]: row for row in order[: None if selection else k + SPARE_ITEMS].tolist()}
    if method == "users":
        names = {item: item for item in list(rows)[:k]}
    else:
        names = entities.names(store, selection.first(store, list(rows), k), lang or "")
    lang = lang or language("".join(names.values()))
    results = []
    for item, name in names.items():
        terms = zip(heat.reasons, heat.terms[rows[item]].tolist(), strict=True)
        reasons = [Reason("recency", _text(reason, lang), value) for reason, value in terms]
        history = heat.history[rows[item]].astype(int).tolist()
        results.append(
            Trend(item, name, sum(reason.value for reason in reasons), reasons, TRENDS[kinds[rows[item]]], history)
        )
    notes: list[str] = [] if results else [message("trends.nothing_trending")]
    return Trending(results, None if heat.at is None else spelled_time(heat.at * 1000), heat.step, notes=notes)


def _text(term: str | float, lang: str) -> str:
    """A term of the heat is a method's name, or a half-life in seconds."""
    if isinstance(term, str):
        return say(f"trends.heat_{term}", lang)
    return say("trends.half_life", lang, span=duration(term, lang))
