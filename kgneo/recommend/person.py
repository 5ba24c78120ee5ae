"""What one user has done, up to this moment: the last build's aggregates, and every event since."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kgneo.errors import InputError
from kgneo.events.interactions import Interactions, aggregate, event_weights, high_rating, rating_scale
from kgneo.events.rules import rules_of
from kgneo.ingest.actions import action_of
from kgneo.maths.arrays import Column
from kgneo.queries import query
from kgneo.store import log, models
from kgneo.store.connection import Store

if TYPE_CHECKING:
    from kgneo.events.events import Events


@dataclass
class Person:
    """One row for each item, the oldest first."""

    user: str | None
    known: bool
    ids: list[str]
    actions: list[str]
    weights: Column
    times: Column

    def without(self, gone: set[str]) -> "Person":
        kept = [at for at, one in enumerate(self.ids) if one not in gone]
        ids, actions = ([column[at] for at in kept] for column in (self.ids, self.actions))
        return Person(self.user, self.known, ids, actions, self.weights[kept], self.times[kept])

    def liking(self, liked: list[str], disliked: list[str]) -> "Person":
        """With these as the latest likes and dislikes."""
        rest = self.without({*liked, *disliked})
        now, count = np.fmax.reduce(self.times, initial=0) + 1, len(liked) + len(disliked)
        return Person(
            self.user,
            self.known,
            [*rest.ids, *liked, *disliked],
            [*rest.actions, *["like"] * len(liked), *["dislike"] * len(disliked)],
            np.concatenate([rest.weights, np.ones(len(liked)), -np.ones(len(disliked))]),
            np.append(rest.times, np.full(count, now)),
        )


NOBODY = Person(None, False, [], [], np.zeros(0), np.zeros(0))


def _unbuilt(store: Store, step: int) -> "Events | None":
    """The blocks that hold events which were loaded after the last build."""
    blocks = [block for block in log.live_state(store).blocks if block.step > step]

    def pull() -> "Events":
        from kgneo.events.events import Events

        events = Events()
        events.pull(store, blocks)
        return events

    return store.cached("unbuilt events", pull) if blocks else None


def person(store: Store, user: Any) -> Person:
    if isinstance(user, bool) or not isinstance(user, str | int):
        raise InputError(f"A user is given by id, as text, not as {type(user).__name__}.")
    user, rules = str(user).encode(errors="replace").decode(), rules_of(store.settings)
    built = store.cached("behaviour built", lambda: models.load(store, "behaviour"))
    known, settled, fresh = store.read(query("recommend/history"), user=user)[0]
    step, scale = (built.data["step"], built.data["scale"]) if built else (0, None)
    if events := _unbuilt(store, step):
        text = """SELECT item, action, value, time, dwell FROM events
            WHERE "user" = $user AND step > $step AND item NOTNULL ORDER BY step"""
        fresh = events.run(text, user=user, step=step).fetchall() + fresh
        scale = scale or store.cached("high rating", events.high_rating)
    fresh = [(item, action_of(action), value, time, dwell) for item, action, value, time, dwell in fresh]
    fresh = [
        row
        for row in fresh
        if row[1] != "edit"
        and not (row[1] in ("click", "view") and 0 <= (-1 if row[4] is None else row[4]) < rules.min_dwell)
    ]
    ids, items = np.unique(np.array([row[0] for row in (*settled, *fresh)], object), return_inverse=True)
    names, actions = np.unique(np.array([row[1] for row in (*settled, *fresh)], object), return_inverse=True)
    values = np.array([row[2] for row in fresh], float)
    if not scale and (ratings := [row[2] or 0 for row in fresh if row[1] == "rate"]):
        scale = high_rating(max(ratings), max(ratings), min(ratings), len(ratings))
    new = event_weights(names.tolist(), actions[len(settled) :], values, rules, rating_scale(scale, rules))
    times = np.append([row[3] or np.nan for row in settled], np.array([row[3] for row in fresh], float) / 1000)
    rows = Interactions(0 * items, items, actions, np.append([row[2] for row in settled], new), 0 * items + 1, times)
    rows = aggregate(rows[np.argsort(np.nan_to_num(times), kind="stable")], names.tolist())
    rows = rows[np.argsort(np.nan_to_num(rows.times), kind="stable")]
    return Person(user, known, ids[rows.items].tolist(), names[rows.actions].tolist(), rows.weights, rows.times)
