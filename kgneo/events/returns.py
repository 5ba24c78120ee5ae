"""Returns and cancellations undo purchases."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from kgneo.events.events import Events, whole_log
from kgneo.ingest.actions import RETURN, UNDOING, VOID, action_with
from kgneo.queries import query
from kgneo.store import log
from kgneo.store.connection import Store

# SQL for an event's action. Apps and older graphs hold a return as a purchase of a negative quantity.
ACTION = f"CASE WHEN action = 'purchase' AND value < 0 THEN '{RETURN}' ELSE action END"
_ROWS = f"""WITH acts AS (
    SELECT "user", item, {ACTION} AS action, value, time, dwell, session, event_id, step FROM events)
SELECT * FROM acts SEMI JOIN (SELECT "user", item FROM acts WHERE action IN {UNDOING}) USING ("user", item)
WHERE action = 'purchase' OR action IN {UNDOING}"""


class Act(NamedTuple):
    """An event on an item. `time` is in milliseconds, and `step` is its running number in the log."""

    user: str
    item: str
    action: str
    value: float | None
    time: int | None
    dwell: float | None
    session: str | None
    event_id: str | None
    step: int

    def is_same_order(self, other: "Act") -> bool:
        """By their session or event id; where one has neither, by their time."""
        for own, theirs in ((self.session, other.session), (self.event_id, other.event_id)):
            if own is not None and theirs is not None:
                return own == theirs
        return self.time is not None and self.time == other.time


def undone(acts: Iterable[Act]) -> Iterator[int]:
    """The steps of the purchases that were wholly taken back.

    A return takes its quantity from the purchases of its own order, and then from the latest before it. With no
    quantity it takes the whole of its order, or else of the latest purchase. A void order takes back only itself.
    """
    in_order = sorted(acts, key=lambda act: (act.user, act.item, act.time or 0, act.action != "purchase", act.step))
    for _, own in groupby(in_order, attrgetter("user", "item")):
        held: dict[Act, float] = {}
        for act in own:
            if act.action == "purchase":
                held[act] = act.value or 1
            elif act.action in UNDOING:
                yield from _take_back(act, held)


def _take_back(act: Act, held: dict[Act, float]) -> Iterator[int]:
    """`held` has the quantity that is left of each purchase, the oldest first."""
    of_order = [purchase for purchase in reversed(held) if purchase.is_same_order(act)]
    others = [] if act.action == VOID else [purchase for purchase in reversed(held) if not purchase.is_same_order(act)]
    if act.value:
        purchases, quantity = of_order + others, abs(act.value)
    else:
        purchases, quantity = of_order or others[:1], math.inf
    for purchase in purchases:
        taken = min(quantity, held[purchase])
        quantity -= taken
        held[purchase] -= taken
        if not held[purchase]:
            del held[purchase]
            yield purchase.step


def mark_undone(events: Events) -> None:
    """Make the table `undone`, of the steps of the purchases that were taken back."""
    steps = list(undone(Act(*row) for row in events.run(_ROWS).fetchall()))
    events.run("CREATE OR REPLACE TABLE undone AS SELECT unnest($steps::BIGINT[]) AS step", steps=steps)


def standing_events(store: Store, user: str, items: set[str]) -> list[tuple[Any, ...]]:
    """(item, action, value, time, dwell) of all that a user did with some items, less the purchases taken back."""
    state = log.live_state(store)
    stored = store.cached("stored events", lambda: whole_log(store, log.State(state.blocks, waiting=0)))
    rows = stored.run(
        """SELECT item, action, value, time, dwell, session, event_id FROM events
        WHERE "user" = $user AND list_contains($items, item) ORDER BY step""",
        user=user,
        items=sorted(items),
    ).fetchall()
    rows += store.value(query("events/recorded"), user=user, items=sorted(items))
    acts: dict[Any, Act] = {}
    for step, (item, action, value, time, dwell, session, event_id) in enumerate(rows):
        act = Act(user, item, action_with(action, value), value, time, dwell, session, event_id, step)
        acts.setdefault((event_id, act.action in UNDOING) if event_id else step, act)
    gone = set(undone(acts.values()))
    return [(act.item, act.action, act.value, act.time, act.dwell) for act in acts.values() if act.step not in gone]
