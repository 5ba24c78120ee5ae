"""What one user has done, up to this moment: the last build's aggregates, and every event since."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kgneo.errors import InputError
from kgneo.events.interactions import Interactions, aggregate, event_weights, high_rating, rating_scale
from kgneo.events.rules import Rules, rules_of
from kgneo.ingest.actions import UNDOING, action_of, action_with
from kgneo.language.messages import message
from kgneo.maths.arrays import Column
from kgneo.queries import query
from kgneo.store import log, models
from kgneo.store.connection import Store

if TYPE_CHECKING:
    from kgneo.events.events import Events


class Aggregate(NamedTuple):
    """What the last build stored of a user and an item. `seconds` is 0 for no time."""

    item: str
    action: str
    weight: float
    seconds: int
    events: int


class Event(NamedTuple):
    """An event since the last build."""

    item: str
    action: str
    value: float | None
    milliseconds: int | None
    dwell: float | None

    def is_kept(self, rules: Rules) -> bool:
        """An edit shows no interest, and nor does a visit that is too short."""
        is_bounce = self.action in ("click", "view") and self.dwell is not None and 0 <= self.dwell < rules.min_dwell
        return self.action != "edit" and not is_bounce


@dataclass
class Person:
    """A user's interactions: one entry for each item, the oldest first. `known` says whether the graph has the user.

    `stated` are the items that the request itself gave as likes.
    """

    user: str | None
    known: bool
    ids: list[str]
    actions: list[str]
    weights: Column
    times: Column
    counts: Column
    stated: frozenset[str] = frozenset()

    @property
    def liked(self) -> list[str]:
        return [item for item, weight in zip(self.ids, self.weights, strict=True) if weight > 0]

    @property
    def bought(self) -> set[str]:
        return {item for item, action in zip(self.ids, self.actions, strict=True) if action == "purchase"}

    def without(self, items: set[str]) -> "Person":
        kept = [row for row, item in enumerate(self.ids) if item not in items]
        ids, actions = [self.ids[row] for row in kept], [self.actions[row] for row in kept]
        return Person(self.user, self.known, ids, actions, self.weights[kept], self.times[kept], self.counts[kept])

    def liking(self, liked: list[str], disliked: list[str]) -> "Person":
        """With these as the latest likes and dislikes."""
        rest = self.without({*liked, *disliked})
        now = np.fmax.reduce(self.times, initial=0) + 1
        return Person(
            self.user,
            self.known,
            rest.ids + liked + disliked,
            rest.actions + ["like"] * len(liked) + ["dislike"] * len(disliked),
            np.concatenate([rest.weights, np.ones(len(liked)), -np.ones(len(disliked))]),
            np.append(rest.times, np.full(len(liked) + len(disliked), now)),
            np.append(rest.counts, np.ones(len(liked) + len(disliked))),
            stated=frozenset(liked),
        )


NOBODY = Person(None, False, [], [], np.zeros(0), np.zeros(0), np.zeros(0))


def _unbuilt(store: Store, step: int) -> "Events | None":
    """The blocks that hold events which were loaded after the last build."""
    blocks = [block for block in log.live_state(store).blocks if block.step > step]

    def pull() -> "Events":
        from kgneo.events.events import Events

        events = Events()
        events.pull(store, blocks)
        return events

    return store.cached("unbuilt events", pull) if blocks else None


def read_person(store: Store, user: Any) -> Person:
    if isinstance(user, bool) or not isinstance(user, str | int):
        raise InputError(message("recommend.bad_user", kind=type(user).__name__))
    user, rules = str(user).encode(errors="replace").decode(), rules_of(store.settings)
    built = store.cached("behaviour built", lambda: models.load(store, "behaviour"))
    step, scale = (built.data["step"], built.data["scale"]) if built else (0, None)
    known, stored, recorded = store.read(query("recommend/history"), user=user)[0]
    if unbuilt := _unbuilt(store, step):
        text = """SELECT item, action, value, time, dwell FROM events
            WHERE "user" = $user AND step > $step AND item NOTNULL ORDER BY step"""
        recorded = unbuilt.run(text, user=user, step=step).fetchall() + recorded
        scale = scale or store.cached("high rating", unbuilt.high_rating)
    if returned := {item for item, action, value, *_ in recorded if action_with(action, value) in UNDOING}:
        from kgneo.events.returns import standing_events

        stored = [row for row in stored if row[0] not in returned]
        recorded = [row for row in recorded if row[0] not in returned] + standing_events(store, user, returned)
    events = [Event(item, action_of(action), *rest) for item, action, *rest in recorded]
    events = [event for event in events if event.is_kept(rules)]
    if not scale and (ratings := [event.value or 0 for event in events if event.action == "rate"]):
        scale = high_rating(max(ratings), max(ratings), min(ratings), len(ratings))
    return _merge(user, known, [Aggregate(*row) for row in stored], events, rules, rating_scale(scale, rules))


def _merge(user: str, known: bool, stored: list[Aggregate], events: list[Event], rules: Rules, scale: float) -> Person:
    """Aggregate the new events with the stored rows, as a build would."""
    rows: list[Aggregate | Event] = [*stored, *events]
    ids, items = np.unique(np.array([row.item for row in rows], object), return_inverse=True)
    names, actions = np.unique(np.array([row.action for row in rows], object), return_inverse=True)
    values = np.array([event.value for event in events], float)
    new_weights = event_weights(names.tolist(), actions[len(stored) :], values, rules, scale)
    new_times = np.array([event.milliseconds for event in events], float) / 1000
    interactions = Interactions(
        users=np.zeros_like(items),
        items=items,
        actions=actions,
        weights=np.append([row.weight for row in stored], new_weights),
        counts=np.append([row.events for row in stored], np.ones(len(events))),
        times=np.append([row.seconds or np.nan for row in stored], new_times),
    )
    merged = _oldest_first(aggregate(_oldest_first(interactions), names.tolist()))
    return Person(
        user,
        known,
        ids[merged.items].tolist(),
        names[merged.actions].tolist(),
        merged.weights,
        merged.times,
        merged.counts,
    )


def _oldest_first(interactions: Interactions) -> Interactions:
    return interactions[np.argsort(np.nan_to_num(interactions.times), kind="stable")]


def all_users(store: Store) -> list[str]:
    return sorted(node["kg_id"] for node in store.value(query("store/derived/nodes", label="KgUser")))
