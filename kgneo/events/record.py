"""`record`: events, by the statement that Bolt apps use."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.actions import action_of
from kgneo.ingest.cells import BadRowError, checked, text
from kgneo.ingest.events import number_of
from kgneo.ingest.times import instant, spelled_time
from kgneo.ingest.values import Spelling
from kgneo.language.messages import message
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store.connection import Store
from kgneo.store.writer import write_out_of_turn


def record(store: Store, given: Mapping[str, Any], batch: Sequence[Mapping[str, Any]] | None) -> Report:
    """Record the `given` event; or all of a batch or none of it, with the given values as defaults.

    It takes no turn among the writers, so it never waits for a build.
    """
    events = [_checked(given, store.settings.time_zone)] if batch is None else []
    for number, row in enumerate(batch or (), 1):
        try:
            if unknown := [name for name in row if name not in given]:
                raise InputError(message("site.unknown_column", name=unknown[0], choices=", ".join(given)))
            events.append(_checked({**given, **_filled(row)}, store.settings.time_zone))
        except InputError as error:
            raise InputError(message("site.bad_event", number=number, cause=error.args[0])) from None
    # Batches that lock their users in one order cannot deadlock.
    events.sort(key=lambda event: event["user"])
    one_event = query("app/record_event").replace("$event", "event")
    write_out_of_turn(store, (query("events/record_all", record=one_event), {"events": events}))
    return Report({"events added": len(events)})


def _filled(event: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in event.items() if value not in (None, "")}


def _checked(given: Mapping[str, Any], time_zone: str | None) -> dict[str, Any]:
    event = _filled(given)
    try:
        for name in ("user", *(event.keys() & {"item", "action", "query", "session", "event_id", "target_user"})):
            value = event.get(name)
            event[name] = checked(value if isinstance(value, list) else text(value), name)
        for name in event.keys() & {"value", "dwell"}:
            event[name] = number_of(event[name], name, Spelling())
    except BadRowError as fault:
        raise InputError(message("events.cannot_record", cause=fault.args[0])) from None
    if not event.keys() & {"item", "query", "target_user"}:
        raise InputError(message("events.needs_target"))
    if action_of(event.get("action")) == "rate" and event.get("value") is None:
        raise InputError(message("events.needs_rating"))
    moment = instant(event["time"], "time", time_zone) if "time" in event else time.time() * 1000
    return event | {"time": spelled_time(moment, "milliseconds")}
