"""The heat of each item: measured on the log, stored by `build`, and read by trends and recommendations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import Behaviour, behaviour, require_log
from kgneo.language.messages import message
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
RISING, STEADY, FALLING = range(3)
# PageRank reads the edges of this last period, and Newton cooling is replayed for so many days.
WINDOW = 7 * DAY
COOLING_ROUNDS = 30
# An item's history has BARS periods, and its trend compares the last RECENT_BARS with the rest.
BARS, RECENT_BARS = 14, 3
# Rules of thumb: the z-score that makes a trend, the items from which the site's own rhythm is measured, and the
# bounds on that rhythm's share.
TREND_Z = 2.5
# The last period of a rising item may lie this far below the recent ones, by chance.
SLACK_Z = 0.5
# Among few items, one that grows is itself most of the site, so it need keep only this much of its share.
FEW_ITEMS_SLACK = 0.5
RHYTHM_ITEMS = 50
RHYTHM_BOUNDS = (0.02, 0.98)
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
        is_forecast = not any(isinstance(reason, str) for reason in self.reasons)
        return trends(self.history, self.terms.sum(1) if is_forecast else None)


def trends(history: Floats, expected: Floats | None = None) -> tuple[Column, Floats]:
    """Each row's place in TRENDS, and the z-score behind it. `history` is (rows, periods); `expected` is the heat.

    A row rises if its recent periods stand out, and both its last period and its expected share of the site's users
    are at least its mean since it appeared. It falls if its recent periods, or its last one, are far below the rest.
    """
    if not history.size:
        return np.full(len(history), STEADY), np.zeros(len(history))
    total, site = history.sum(1), history.sum(0)
    # The site's own rhythm, such as a quiet weekend, is not a trend. With few items, there is none to tell.
    is_busy = np.count_nonzero(total) > RHYTHM_ITEMS
    rhythm = site if is_busy else np.ones(len(site))
    lifetime = np.cumsum(history, axis=1) > 0
    recent = _z_score(history[:, -RECENT_BARS:].sum(1), total, rhythm[-RECENT_BARS:].sum() / rhythm.sum())
    last_share = rhythm[-1] / np.maximum(lifetime @ rhythm, 1)
    latest = _z_score(history[:, -1], total, last_share)
    momentum = _z_score(
        history[:, -1], history[:, -RECENT_BARS:].sum(1), rhythm[-1] / max(rhythm[-RECENT_BARS:].sum(), 1)
    )
    is_rising = (recent > TREND_Z) & (momentum > -SLACK_Z) & (history[:, -1] >= last_share * total)
    if expected is not None:
        wanted = total / np.maximum(lifetime @ site, 1)
        if is_busy:
            # On a news site, most of the next period's users will go to items that are not there yet.
            carried_over = history[lifetime[:, -2], -1].sum() / max(site[-1], 1)
            is_rising &= carried_over * expected >= wanted * expected.sum()
        else:
            is_rising &= expected >= FEW_ITEMS_SLACK * wanted * expected.sum()
    decline = np.minimum(recent, latest)
    kinds = np.select([is_rising, decline < -TREND_Z], [RISING, FALLING], STEADY)
    return kinds, np.where(kinds == FALLING, decline, recent)


def _z_score(count: Floats, total: Floats, share: Floats | float) -> Floats:
    """How far a count is from its binomial share of a total."""
    share = np.clip(share, *RHYTHM_BOUNDS)
    return np.asarray((count - share * total) / np.sqrt(np.maximum(total, 1) * share * (1 - share) + 0.5))


def measure(log: Behaviour, method: str = "default", at: float | None = None) -> Heat:
    """Heat from the events before `at`, which is by default a millisecond after the last."""
    after_last_event = log.span[1] + 0.001 if log.span else 1.0
    end = after_last_event if at is None else at
    if method == "users":
        return _user_popularity(log, end)
    votes = log.votes(end)
    if method == "default":
        reasons, terms = _blended(log, votes, end)
    else:
        reasons, terms = [method], _ranked(log, method, end)[:, None]
    step, history = _history(log, votes, end)
    return _hottest(log.items, reasons, terms, history, end if log.span else None, step)


def _history(log: Behaviour, votes: Votes, end: float, step: float | None = None) -> tuple[float, Floats]:
    """The length of a period, and the distinct users in each, of shape (items, periods)."""
    if not (log.span and len(votes.times)):
        return DAY, np.zeros((votes.size, 0))
    step = step or min(DAY, max((end - votes.times[0]) / BARS, 1))
    return step, np.transpose([votes.users(end - bar * step, end - (bar - 1) * step) for bar in range(BARS, 0, -1)])


def of_groups(log: Behaviour, measured: Heat, groups: list[list[str]]) -> tuple[Floats, Floats]:
    """The heat and history of groups of items, over the periods of `measured`. A user counts once in a group."""
    numbers = {item: number for number, item in enumerate(log.items)}
    members = [(numbers[item], group) for group, items in enumerate(groups) for item in items if item in numbers]
    timed = "AND time IS NOT NULL" if log.span else ""
    owners, times, earlier = log.events.arrays(
        f"""SELECT owner, coalesce(time, 0) / 1000 AS t,
               coalesce(lag(time) OVER (PARTITION BY u, owner ORDER BY time) / 1000, '-inf'::DOUBLE)
        FROM (SELECT DISTINCT u, owner, time FROM marked ANTI JOIN regrets USING (u, i)
              JOIN (SELECT unnest($items::INTEGER[]) AS i, unnest($owners::INTEGER[]) AS owner) USING (i)
              WHERE rule = 0 AND NOT late AND {log.liked} {timed})
        ORDER BY t, owner, u""",
        items=[item for item, _ in members],
        owners=[group for _, group in members],
    )
    votes, end = Votes(owners, times, earlier, len(groups)), measured.at or 1.0
    return _blended(log, votes, end)[1].sum(1), _history(log, votes, end, measured.step)[1]


def _hottest(ids: list[str], reasons: list[Any], terms: Floats, history: Floats, at: float | None, step: float) -> Heat:
    order = best(terms.sum(1), int(np.count_nonzero(terms.sum(1) > 0)) or 1)
    order = order[terms.sum(1)[order] > 0]
    return Heat([ids[row] for row in order.tolist()], reasons, terms[order], history[order], at, step)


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
            raise InputError(message("events.no_click_edges"))
        return ranks
    now, rate = np.zeros(len(log.items)), np.ones(len(log.items))
    for ago in range(COOLING_ROUNDS if log.span else 0, -1, -1):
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
        raise InputError(message("events.no_reposts"))
    nodes, places = np.unique([first, second], return_inverse=True)
    heads, tails = places.reshape(2, -1)
    ranks = pagerank(heads, tails, len(nodes), counts, tolerance=1e-10)
    ids = [log.users[node] for node in nodes.tolist()]
    return _hottest(ids, ["users"], ranks[:, None], np.zeros((len(ids), 0)), end if log.span else None, DAY)


def statements(log: Behaviour, measured: Heat, fingerprint: str) -> list[Statement]:
    """Write heat to the entities, and keep its terms for `trending`."""
    ids, trend = measured.ids[:STORED], measured.trends()[0][:STORED]
    data = {
        "ids": ids,
        "reasons": measured.reasons,
        "at": measured.at,
        "step": measured.step,
        "log": _blocks(log.state),
    }
    arrays: dict[str, Column] = {
        "terms": measured.terms[:STORED],
        "history": measured.history[:STORED].astype(np.float32),
    }
    scores = measured.terms[:STORED].sum(1).tolist()
    return [
        statement("events/heat", ids=ids, heat=scores, trends=[TRENDS[position] for position in trend.tolist()]),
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
        stored = Heat(data["ids"], data["reasons"], arrays["terms"], arrays["history"], data["at"], data["step"])
        return stored, data["log"]

    return store.cached("heat", read)


def current(store: Store) -> Heat:
    state, stored = require_log(store), built(store)
    if stored and stored[1] == _blocks(state) and not 0 < state.waiting <= state.size <= LIVE_EVENTS:
        return stored[0]
    return store.cached(("heat", state.fingerprint), lambda: measure(behaviour(store)))
