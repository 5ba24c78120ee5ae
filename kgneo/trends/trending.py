"""`trending`: what is hot, rising and falling."""

from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.heat import TRENDS, current, measure
from kgneo.ingest.options import chosen
from kgneo.ingest.times import instant, spelled_time
from kgneo.language.fold import language
from kgneo.language.wording import duration
from kgneo.plans.selection import Selection
from kgneo.results import Reason, Trend, Trending
from kgneo.store import entities
from kgneo.store.connection import Store

METHODS = ("default", "pagerank", "xing-ghorbani", "newton", "users")


def trending(
    store: Store, at: Any, method: str, trend: str | None, k: int, selection: Selection, lang: str | None
) -> Trending:
    method = chosen("--method", method, METHODS)
    require_log(store)
    if at is None and method == "default":
        found = current(store)
    else:
        log = behaviour(store)
        if at is not None and not log.span:
            raise InputError("--at needs times, and no event has one.")
        found = measure(log, method, None if at is None else instant(at, "--at", store.settings.time_zone) / 1000)
    kinds, change = found.trends()
    order = np.arange(len(found.ids))
    if trend:
        order = order[kinds == TRENDS.index(chosen("--trend", trend, TRENDS))]
        order = order if trend == "steady" else order[np.argsort(-abs(change[order]), kind="stable")]
    rows = {found.ids[row]: row for row in order[: None if selection else k + 100].tolist()}
    if method == "users":
        names = {one: one for one in list(rows)[:k]}
    else:
        names = entities.names(store, selection.first(store, list(rows), k), lang or "")
    lang = lang or language("".join(names.values()))
    results = []
    for one, name in names.items():
        terms = zip(found.reasons, found.terms[rows[one]].tolist(), strict=True)
        reasons = [Reason("recency", _text(reason, lang), value) for reason, value in terms]
        history = found.history[rows[one]].astype(int).tolist()
        results.append(Trend(one, name, sum(one.value for one in reasons), reasons, TRENDS[kinds[rows[one]]], history))
    notes = [] if results else ["No event before that time shows interest in such an item."]
    return Trending(results, None if found.at is None else spelled_time(found.at * 1000), found.step, notes=notes)


_TEXTS = {
    "all": ("its users, in a log without times", "用户数（日志没有时间）"),
    "pagerank": ("PageRank over the last week's clicks", "近一周点击图上的 PageRank"),
    "xing-ghorbani": ("PageRank by degrees over the last week's clicks", "近一周点击图上按度加权的 PageRank"),
    "newton": ("PageRank, cooled day by day", "逐日冷却的 PageRank"),
    "users": ("PageRank over reposts", "转发图上的 PageRank"),
}


def _text(reason: Any, lang: str) -> str:
    if reason in _TEXTS:
        return _TEXTS[reason][lang == "zh"]
    span = duration(reason, lang)
    return f"近期用户（半衰期{span}）" if lang == "zh" else f"users, halved every {span}"
