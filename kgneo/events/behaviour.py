"""The cleaned log, as the aggregates that the features read. Users and items are numbered in the order of their ids."""

import weakref
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgneo.errors import InputError
from kgneo.events import cleaning, returns
from kgneo.events.events import Events, whole_log
from kgneo.events.interactions import VOTES, Interactions, aggregate, event_weights, rating_scale
from kgneo.events.rules import CLICK_HALF_LIFE, rules_of
from kgneo.ingest.actions import OPINIONS
from kgneo.language.messages import message
from kgneo.maths.arrays import Column
from kgneo.maths.heat import Votes
from kgneo.parallel import Map
from kgneo.store import log
from kgneo.store.connection import Store

_SECONDS = "coalesce({} / 1000, 'nan'::DOUBLE)"


@dataclass
class Clicks:
    """For each query and item: the clicks, the distinct users behind them, and the time of the last.

    `recent` counts each user for less the longer before that they last clicked.
    """

    queries: Column
    items: Column
    counts: Column
    users: Column
    times: Column
    recent: Column


class Behaviour:
    def __init__(self, store: Store, each: Map = map) -> None:
        self._each = each
        self.state, self.rules = log.state(store), rules_of(store.settings)
        events = self.events = whole_log(store, self.state)
        weakref.finalize(self, events.close)
        self.users = cleaning.number(events, "users", 'SELECT "user" FROM events UNION SELECT target_user FROM events')
        self.actions = cleaning.number(events, "actions", f"SELECT {returns.ACTION} FROM events")
        self.items = cleaning.number(events, "items", "SELECT item FROM events")
        if removed := log.missing(store, "KgEntity", self.items):
            self.items = cleaning.number(
                events, "items", "SELECT id FROM items EXCEPT SELECT unnest($ids)", ids=removed
            )
        cleaning.mark(events, self.rules)
        self.scale = rating_scale(events.high_rating(), self.rules)
        self._weigh()

    def _weigh(self) -> None:
        """Find the actions and ratings that show interest in an item."""
        rate = self.action("rate")
        actions, values = self.events.arrays(
            f"SELECT DISTINCT a, CASE a WHEN {rate} THEN coalesce(value, 0) ELSE 0 END FROM marked"
        )
        liked = event_weights(self.actions, actions, values, self.rules, self.scale) > 0
        plain = ", ".join(map(str, [-1, *actions[liked & (actions != rate)].tolist()]))
        lowest = float(values[liked & (actions == rate)].min(initial=1e300))
        # A condition on `marked` or `kept`.
        self.liked = f"i IS NOT NULL AND (a IN ({plain}) OR a = {rate} AND value BETWEEN {lowest} AND {self.scale})"
        # A user regrets an item if their last opinion of it is no like.
        self.events.run(
            f"""CREATE TABLE regrets AS SELECT u, i, coalesce(max(time), 0) AS regret FROM marked
            WHERE a IN ({", ".join(str(self.action(name)) for name in OPINIONS)}) GROUP BY u, i
            HAVING NOT arg_max(coalesce({self.liked}, false), (coalesce(time, 0), step))"""
        )

    def action(self, name: str) -> int:
        return self.actions.index(name) if name in self.actions else -1

    @cached_property
    def _kept(self) -> Events:
        cleaning.cut_sessions(self.events, self.rules, self._each)
        return self.events

    @cached_property
    def report(self) -> dict[str, int]:
        report = cleaning.report(self.events)
        if (rate := self.action("rate")) >= 0:
            off = f"SELECT count(*) FROM marked WHERE a = {rate} AND NOT coalesce(value BETWEEN $low AND $top, false)"
            report |= {
                "rating scale": round(self.scale),
                "ratings off the scale": self.events.value(off, low=-1 if self.scale == VOTES else 0, top=self.scale),
            }
        return report | {"sessions": self._kept.value("SELECT count(DISTINCT session) FROM kept")}

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The first and last time, in seconds; None for a log without times."""
        first, last = self.events.run("SELECT min(time), max(time) FROM marked WHERE rule = 0").fetchone()
        return None if first is None else (first / 1000, last / 1000)

    @cached_property
    def interactions(self) -> Interactions:
        users, items, actions, values, counts, times = self.events.arrays(
            f"""SELECT u, i, a, coalesce(arg_max(value, (coalesce(time, 0), step)), 'nan'::DOUBLE), count(*)::INTEGER,
                       {_SECONDS.format("max(time)")}
            FROM marked WHERE rule = 0 AND i IS NOT NULL GROUP BY u, i, a ORDER BY max(time) NULLS FIRST, max(step)"""
        )
        weights = event_weights(self.actions, actions, values, self.rules, self.scale)
        return aggregate(Interactions(users, items, actions, weights, counts, times), self.actions)

    def single_events(self) -> Interactions:
        """The events that `interactions` aggregates, the earliest first."""
        users, items, actions, values, times = self.events.arrays(
            f"""SELECT u, i, a, coalesce(value, 'nan'::DOUBLE), {_SECONDS.format("time")}
            FROM marked WHERE rule = 0 AND i IS NOT NULL ORDER BY time NULLS FIRST, step"""
        )
        weights = event_weights(self.actions, actions, values, self.rules, self.scale)
        return Interactions(users, items, actions, weights, np.ones(len(users), np.int32), times)

    def votes(self, before: float = np.inf) -> Votes:
        """The moments at which a user showed interest in an item, before a time."""
        votes, void = self._votes
        kept = (votes.times < before) & ~(void < before)
        return Votes(votes.items[kept], votes.times[kept], votes.earlier[kept], len(self.items))

    @cached_property
    def _votes(self) -> tuple[Votes, Column]:
        """Votes are void from when their user or item passed a limit, or the user regretted them."""
        timed = "AND time IS NOT NULL" if self.span else ""
        items, times, earlier, void = self.events.arrays(
            f"""SELECT i, coalesce(time, 0) / 1000 AS t,
                   coalesce(lag(time) OVER (PARTITION BY u, i ORDER BY time) / 1000, '-inf'::DOUBLE),
                   {_SECONDS.format("least(void, regret)")}
            FROM (SELECT DISTINCT u, i, time, void FROM marked WHERE rule < 3 AND NOT late AND {self.liked} {timed})
            LEFT JOIN regrets USING (u, i)
            ORDER BY t, i, u"""
        )
        return Votes(items, times, earlier, len(self.items)), void

    def steps(self, since: float | None = None, before: float | None = None) -> list[Column]:
        """(item, next item, users) within sessions, with repeats collapsed."""
        return self._kept.arrays(
            f"""SELECT earlier, i, count(DISTINCT u)::INTEGER FROM (
                SELECT u, i, lag(i) OVER (PARTITION BY session ORDER BY time, step) AS earlier
                FROM kept ANTI JOIN regrets USING (u, i)
                WHERE {self.liked} AND {_between(since, before)})
            WHERE earlier <> i GROUP BY ALL ORDER BY ALL"""
        )

    def sessions(self, *actions: str) -> list[Column]:
        """(session, item, time) for what users liked, or for some actions, in order. The user is `session >> 32`."""
        wanted = f"i IS NOT NULL AND a IN ({', '.join(str(self.action(name)) for name in actions)})"
        return self._kept.arrays(
            f"""SELECT session, i, {_SECONDS.format("time")} FROM kept WHERE {wanted if actions else self.liked}
            ORDER BY session, time, step"""
        )

    @cached_property
    def queries(self) -> list[str]:
        return cleaning.number(self._kept, "queries", "SELECT query FROM kept")

    def clicks(self, since: float | None = None, before: float | None = None) -> Clicks:
        assert self.queries is not None
        return Clicks(
            *self._kept.arrays(
                f"""SELECT number, i, sum(clicks)::INTEGER, count(*)::INTEGER, {_SECONDS.format("max(last)")},
                       round(sum(0.5 ** (coalesce(age, 0) / {1000 * CLICK_HALF_LIFE})), 2)
                FROM (SELECT number, i, count(*) AS clicks, max(time) AS last,
                             max(max(time)) OVER (PARTITION BY number, i) - max(time) AS age
                      FROM kept ANTI JOIN regrets USING (u, i) JOIN queries ON id = query
                      WHERE {self.liked} AND {_between(since, before)}
                      GROUP BY number, i, u)
                GROUP BY number, i ORDER BY number, i"""
            )
        )

    @cached_property
    def searches(self) -> list[Column]:
        """(query, user, time) for each user's last use of each query."""
        assert self.queries is not None
        return self._kept.arrays(
            f"""SELECT number, u, {_SECONDS.format("max(time)")} FROM kept JOIN queries ON id = query
            GROUP BY number, u ORDER BY number, u"""
        )

    def between_users(self, action: str, before: float | None = None) -> list[Column]:
        """(user, other user, count) for reposts or follows."""
        return self.events.arrays(
            f"""SELECT u, target, count(*)::INTEGER FROM marked
            WHERE rule = 0 AND a = {self.action(action)} AND target <> u AND {_between(None, before)}
            GROUP BY ALL ORDER BY ALL"""
        )


def _between(since: float | None, before: float | None) -> str:
    limits = [f"time {sign} {round(at * 1000)}" for sign, at in ((">=", since), ("<", before)) if at is not None]
    return f"(time IS NULL OR {' AND '.join(limits)})" if limits else "true"


def require_log(store: Store) -> log.State:
    state = log.live_state(store)
    if not state.size:
        raise InputError(message("events.no_events"))
    return state


def behaviour(store: Store) -> Behaviour:
    """The log as it is now. It is kept until it changes."""
    holder: list[Behaviour] = store.cached("behaviour", list)
    if not holder or holder[0].state != log.live_state(store):
        holder[:] = [Behaviour(store)]
    return holder[0]
