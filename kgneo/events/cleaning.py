"""The cleaning rules and sessions, as SQL over the view `events`."""

import time
from contextlib import closing
from functools import partial
from typing import Any

from kgneo.events import returns
from kgneo.events.events import Events
from kgneo.events.rules import Rules
from kgneo.parallel import Map

HOUR = 3_600_000
DAY = 24 * HOUR
WINDOW_DAYS = 90
LONE_DAYS = 30
# At most so many events are stray, after a silence of so many times the log's longest, and of a day at least.
STRAY_EVENTS = 100
SILENCE_TIMES = 3
PART_EVENTS = 2_000_000
# Someone who places an order for so many clicks is a customer, however much they click.
CLICKS_TO_AN_ORDER = 100
# On a site where everyone is busy, the limits rise to this many times the median user's figure.
TIMES_MEDIAN = 10
_WINDOW = f"ORDER BY day RANGE BETWEEN {WINDOW_DAYS - 1} PRECEDING AND CURRENT ROW"

# An order is a session, or a span as long as the gap, with purchases: a wholesaler's customer buys hundreds of lines.
_OVERACTIVE = f"""CREATE OR REPLACE TABLE overactive AS
WITH daily AS (
    SELECT "user", coalesce(time // {DAY}, 0) AS day, count(*) FILTER (action IN ('click', 'view')) AS clicks,
           count(DISTINCT coalesce(session, (time // $gap)::VARCHAR)) FILTER (action = 'purchase') AS orders
    FROM events WHERE "user" IS NOT NULL GROUP BY ALL),
windows AS (
    SELECT "user", day, sum(clicks) OVER span AS clicks, sum(orders) OVER span AS orders
    FROM daily WINDOW span AS (PARTITION BY "user" {_WINDOW})),
usual AS (
    SELECT quantile_disc(clicks, 0.5) AS usual_clicks, quantile_disc(orders, 0.5) AS usual_orders
    FROM (SELECT max(clicks) AS clicks, max(orders) AS orders FROM windows GROUP BY "user"))
SELECT "user", min(day) * {DAY} AS since FROM windows, usual
WHERE ($clicks > 0 AND clicks > greatest($clicks, $usual_clicks * usual_clicks)
       AND clicks > {CLICKS_TO_AN_ORDER} * orders)
   OR ($orders > 0 AND orders > greatest($orders, $usual_orders * usual_orders))
GROUP BY ALL"""

_REWRITTEN = f"""CREATE OR REPLACE TABLE rewritten AS
SELECT item, min(day) * {DAY} AS since FROM (
    SELECT item, day, count(*) OVER (PARTITION BY item {_WINDOW}) AS edits
    FROM (SELECT item, coalesce(time // {DAY}, 0) AS day FROM events WHERE action = 'edit' AND item IS NOT NULL))
WHERE $edits > 0 AND edits > $edits GROUP BY ALL"""

# A wrong clock must not move the log's end, from which heat is measured. The end passes over the events that are in
# the future, unless most are, those of one user that come long after all the others', if they are few; and a few
# by anyone, such as test clicks, that follow an unusual silence.
_END = f"""CREATE OR REPLACE TABLE ending AS
WITH usual AS (
    SELECT "user", time FROM events
    WHERE time <= $soon OR (SELECT avg((time > $soon)::INTEGER) > 0.5 FROM events) AND time IS NOT NULL),
others AS (SELECT max(time) + {LONE_DAYS * DAY} AS late FROM usual GROUP BY "user" ORDER BY late DESC LIMIT 1 OFFSET 1),
latest AS (
    SELECT time, lead(time) OVER backwards AS previous, row_number() OVER backwards AS events
    FROM (SELECT time FROM usual ORDER BY time DESC LIMIT {STRAY_EVENTS + 1}) WINDOW backwards AS (ORDER BY time DESC)),
silences AS (
    SELECT (hour - lag(hour) OVER (ORDER BY hour)) * {HOUR} AS silence
    FROM (SELECT DISTINCT time // {HOUR} AS hour FROM usual WHERE time <= (SELECT min(time) FROM latest))),
before_strays AS (
    SELECT min(previous) FROM latest
    WHERE events < 0.01 * (SELECT count(*) FROM usual) AND time - previous > (
        SELECT least(greatest({SILENCE_TIMES} * max(silence), {DAY}), {LONE_DAYS * DAY}) FROM silences))
SELECT least(
    CASE WHEN avg((time > late)::INTEGER) < 0.01 THEN max(time) FILTER (time <= late) ELSE max(time) END,
    (FROM before_strays)) AS ending
FROM usual LEFT JOIN others ON true"""

# `void` is when a user or item passed its limit: a question about an earlier time still counts its events.
_MARKED = f"""CREATE OR REPLACE TABLE marked AS
SELECT users.number AS u, items.number AS i, actions.number AS a, value, targets.number AS target, step,
       CASE WHEN time > ending THEN ending ELSE time END AS time, coalesce(time > ending, false) AS late,
       hash(session) * (session IS NOT NULL)::UBIGINT AS visit,
       nullif(trim(regexp_replace(lower(query), '[\\s\u3000]+', ' ', 'g')), '') AS query,
       least(overactive.since, rewritten.since) AS void,
       CASE WHEN overactive.since IS NOT NULL THEN 1 WHEN rewritten.since IS NOT NULL THEN 2
            WHEN action IN ('click', 'view') AND dwell >= 0 AND dwell < $dwell THEN 3
            WHEN item IS NOT NULL AND items.number IS NULL THEN 4
            WHEN step IN (FROM undone) THEN 5 ELSE 0 END::TINYINT AS rule
FROM events
JOIN users ON users.id = events."user" JOIN actions ON actions.id = {returns.ACTION}
LEFT JOIN items ON items.id = item LEFT JOIN users AS targets ON targets.id = target_user
LEFT JOIN overactive USING ("user") LEFT JOIN rewritten USING (item) CROSS JOIN ending
WHERE action <> 'edit'"""
RULES = (
    "events kept",
    "events of overactive users",
    "events on rewritten items",
    "accidental clicks",
    "events on removed items",
    "purchases undone",
)

# A given session stays whole, and takes in the next if that starts within the gap. A click with no query of its
# own answers the search just before it.
_SESSIONS = """WITH starts AS (
    SELECT *, CASE WHEN visit <> 0 AND visit = lag(visit) OVER own THEN 0
                   WHEN time - lag(time) OVER own < $gap THEN 0 ELSE 1 END AS starts,
           CASE WHEN lag(i) OVER own IS NULL THEN lag(query) OVER own END AS searched
    FROM passing
    WINDOW own AS (PARTITION BY u ORDER BY time, CASE WHEN time IS NULL THEN visit END, step))
SELECT u, i, a, time, value, target, step,
       CASE WHEN starts = 0 AND i IS NOT NULL THEN coalesce(query, searched) ELSE query END AS query,
       (u::BIGINT << 32) + sum(starts) OVER (
           PARTITION BY u ORDER BY time, CASE WHEN time IS NULL THEN visit END, step)::BIGINT AS session
FROM starts"""


def number(events: Events, table: str, ids: str, /, **parameters: Any) -> list[str]:
    """Make a table of distinct ids, numbered in their order, and return them."""
    events.run(
        f"""CREATE OR REPLACE TABLE {table} AS SELECT id, (row_number() OVER (ORDER BY id) - 1)::INTEGER AS number
        FROM (SELECT DISTINCT id FROM ({ids}) AS given(id) WHERE id IS NOT NULL)""",
        **parameters,
    )
    return events.texts(f"SELECT id FROM {table} ORDER BY number")


def mark(events: Events, rules: Rules) -> None:
    """Make the table `marked`, in which each event has the place in RULES of the rule that leaves it out."""
    defaults = Rules()
    events.run(
        _OVERACTIVE,
        clicks=rules.max_clicks,
        orders=rules.max_orders,
        gap=max(round(rules.session_gap * 60_000), 1),
        usual_clicks=TIMES_MEDIAN * (rules.max_clicks == defaults.max_clicks),
        usual_orders=TIMES_MEDIAN * (rules.max_orders == defaults.max_orders),
    )
    events.run(_REWRITTEN, edits=rules.max_edits)
    events.run(_END, soon=round(1000 * time.time()) + DAY)
    returns.mark_undone(events)
    events.run(_MARKED, dwell=rules.min_dwell)


def _sessions_of(gap: float, rows: bytes) -> bytes:
    """Some users' events as Parquet, and the same with their sessions."""
    with closing(Events()) as events:
        path = events.path("rows.parquet")
        path.write_bytes(rows)
        events.run("CREATE TABLE passing AS FROM read_parquet($path)", path=str(path))
        return events.parquet(_SESSIONS, gap=gap)


def cut_sessions(events: Events, rules: Rules, each: Map) -> None:
    """Make the table `kept`: the events that pass, each with its session. Users are dealt into parts."""
    count = 1 + events.value("SELECT count(*) FROM marked") // PART_EVENTS
    parts = (events.parquet(f"FROM marked WHERE rule = 0 AND u % {count} = {part}") for part in range(count))
    paths = [events.path(f"kept-{part}.parquet") for part in range(count)]
    for path, rows in zip(paths, each(partial(_sessions_of, rules.session_gap * 60_000), parts), strict=True):
        path.write_bytes(rows)
    events.run("CREATE OR REPLACE TABLE kept AS FROM read_parquet($paths)", paths=list(map(str, paths)))


def report(events: Events) -> dict[str, int]:
    counts = dict(events.run("SELECT rule, count(*) FROM marked GROUP BY ALL").fetchall())
    return {name: counts.get(at, 0) for at, name in enumerate(RULES)} | {
        "overactive users": events.value("SELECT count(*) FROM overactive"),
        "rewritten items": events.value("SELECT count(*) FROM rewritten"),
        "late events moved to the log's end": events.value("SELECT count(*) FROM events, ending WHERE time > ending"),
    }
