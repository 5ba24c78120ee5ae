"""The heat of each item: measured on the log, stored by `build`, and read by trends and recommendations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import Behaviour, behaviour, require_log
from kgneo.maths import heat
from kgneo.maths.arrays import Column, Floats
from kgneo.maths.heat import DAY, Votes
from kgneo.maths.pagerank import pagerank, xing_ghorbani
from kgneo.maths.top import best
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.log import State
from kgneo.store.writer import Statement, statement

TRENDS = ("rising", "steady", "falling")
WINDOW = 7 * DAY
BARS = 14
ROUNDS = 30
# How many items have their heat written back.
STORED = 20_000
# Above this many events, those that apps recorded wait for the next build.
LIVE_EVENTS = 100_000


@dataclass
class Heat:
    """The hottest first. `terms` has a column for each of `reasons`, and `history` one for each period of `step`."""

    ids: list[str]
    reasons: list[Any]
    terms: Floats
    history: Floats
    at: float | None
    step: float

    def trends(self) -> tuple[Column, Floats]:
        return trends(self.history)


def trends(history: Floats) -> tuple[Column, Floats]:
    """Each row's place in TRENDS, and the z-score of its last three periods against what the others predict."""
    recent, total = history[:, -3:].sum(1), history.sum(1)
    # The site's own rhythm, such as a quiet weekend, is not a trend. With few items, there is none to tell.
    share = 3 / max(history.shape[1], 3)
    if np.count_nonzero(total) > 50:
        share = float(np.clip(recent.sum() / total.sum(), 0.02, 0.98))
    change = (recent - share * total) / np.sqrt(np.maximum(total, 1) * share * (1 - share) + 0.5)
    return np.where(change > 2.5, 0, np.where(change < -2.5, 2, 1)), change


def measure(log: Behaviour, method: str = "default", at: float | None = None) -> Heat:
    end = at if at is not None else log.span[1] + 0.001 if log.span else 1.0
    if method == "users":
        return _user_popularity(log, end)
    votes = log.votes(end)
    reasons, terms = (
        _blended(log, votes, end) if method == "default" else ([method], _ranked(log, method, end)[:, None])
    )
    step, history = DAY, np.zeros((votes.size, 0))
    if log.span and len(votes.times):
        step = min(DAY, max((end - votes.times[0]) / BARS, 1))
        history = np.transpose([votes.users(end - bar * step, end - (bar - 1) * step) for bar in range(BARS, 0, -1)])
    return _hottest(log.items, reasons, terms, history, end if log.span else None, step)


def _hottest(ids: list[str], reasons: list[Any], terms: Floats, history: Floats, at: float | None, step: float) -> Heat:
    order = best(terms.sum(1), int(np.count_nonzero(terms.sum(1) > 0)) or 1)
    order = order[terms.sum(1)[order] > 0]
    return Heat([ids[one] for one in order.tolist()], reasons, terms[order], history[order], at, step)


def _blended(log: Behaviour, votes: Votes, end: float) -> tuple[list[Any], Floats]:
    if not log.span:
        return ["all"], votes.users(0, end)[:, None]
    if log.rules.half_life:
        return [log.rules.half_life * DAY], votes.decayed(end, np.array([log.rules.half_life * DAY])).T
    terms, weights = heat.blend(votes, end)
    return heat.HALF_LIVES[weights > 0].tolist(), terms[weights > 0].T


def _ranked(log: Behaviour, method: str, end: float) -> Floats:
    """Cooling is replayed from the log, a round each day, so no round is run twice or missed."""
    if method != "newton":
        ranks = _page_ranks(log, end, method)
        if not ranks.any():
            raise InputError(
                "In the last 7 days no click follows a query or another click, so PageRank has no edges. Use the "
                "default method."
            )
        return ranks
    now, rate = np.zeros(len(log.items)), np.ones(len(log.items))
    for ago in range(ROUNDS if log.span else 0, -1, -1):
        now, rate = heat.cool(now, rate, _page_ranks(log, end - ago * DAY, "pagerank"))
    return now


def _page_ranks(log: Behaviour, end: float, method: str) -> Floats:
    """Over the last week's edges, weighted by their users. PageRank is multiplied by the number of nodes."""
    (first, second, counts), clicks = log.steps(end - WINDOW, end), log.clicks(end - WINDOW, end)
    kept = clicks.users >= log.rules.min_clicks
    ends = np.append(first, clicks.queries[kept] + len(log.items)), np.append(second, clicks.items[kept])
    nodes, places = np.unique(ends, return_inverse=True)
    ranks = np.zeros(len(log.items) + len(log.queries))
    if len(nodes):
        heads, tails = places.reshape(2, -1)
        ranks[nodes] = (
            xing_ghorbani(heads, tails, len(nodes))
            if method == "xing-ghorbani"
            else len(nodes) * pagerank(heads, tails, len(nodes), np.append(counts, clicks.users[kept]), tolerance=1e-10)
        )
    return ranks[: len(log.items)]


def _user_popularity(log: Behaviour, end: float) -> Heat:
    """PageRank over reposts (Duan and others, 2010)."""
    first, second, counts = log.between_users("repost", end)
    if not len(first):
        raise InputError("No event is a `repost` with a `target_user`, so users cannot be ranked.")
    nodes, places = np.unique([first, second], return_inverse=True)
    heads, tails = places.reshape(2, -1)
    ranks = pagerank(heads, tails, len(nodes), counts, tolerance=1e-10)
    ids = [log.users[node] for node in nodes.tolist()]
    return _hottest(ids, ["users"], ranks[:, None], np.zeros((len(ids), 0)), end if log.span else None, DAY)


def statements(log: Behaviour, found: Heat, fingerprint: str) -> list[Statement]:
    """Write heat to the entities, and keep its terms for `trending`."""
    ids, trend = found.ids[:STORED], found.trends()[0][:STORED]
    data = {"ids": ids, "reasons": found.reasons, "at": found.at, "step": found.step, "log": _blocks(log.state)}
    arrays: dict[str, Column] = {"terms": found.terms[:STORED], "history": found.history[:STORED].astype(np.float32)}
    scores = found.terms[:STORED].sum(1).tolist()
    return [
        statement("events/heat", ids=ids, heat=scores, trends=[TRENDS[one] for one in trend.tolist()]),
        models.save("heat", models.Model(data, arrays), fingerprint),
    ]


def _blocks(state: State) -> str:
    return models.digest(*(block.id for block in state.blocks))


def built(store: Store) -> tuple[Heat, str] | None:
    """The heat of the last build, and a digest of the blocks that it was measured on."""

    def read() -> tuple[Heat, str] | None:
        if (model := models.load(store, "heat")) is None:
            return None
        data, arrays = model.data, model.arrays
        return Heat(data["ids"], data["reasons"], arrays["terms"], arrays["history"], data["at"], data["step"]), data[
            "log"
        ]

    return store.cached("heat", read)


def current(store: Store) -> Heat:
    state, stored = require_log(store), built(store)
    if stored and stored[1] == _blocks(state) and not 0 < state.waiting <= state.size <= LIVE_EVENTS:
        return stored[0]
    return store.cached(("heat", state.fingerprint), lambda: measure(behaviour(store)))
