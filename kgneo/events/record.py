"""`record`: one event, by the statement that Bolt apps use."""

import time
from collections.abc import Mapping
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.actions import action_of
from kgneo.ingest.cells import BadRowError, checked, text
from kgneo.ingest.events import number_of
from kgneo.ingest.times import instant, spelled_time
from kgneo.ingest.values import Spelling
from kgneo.language.messages import message
from kgneo.results import Report
from kgneo.store.connection import Store
from kgneo.store.writer import statement, write_out_of_turn


def record(store: Store, given: Mapping[str, Any]) -> Report:
    """It takes no turn among the writers, so it never waits for a build."""
    event = {name: value for name, value in given.items() if value not in (None, "")}
    try:
        for name in ("user", *(event.keys() & {"item", "action", "query", "session", "event_id", "target_user"})):
            event[name] = checked(text(event.get(name)), name)
        for name in event.keys() & {"value", "dwell"}:
            event[name] = number_of(event[name], name, Spelling())
    except BadRowError as fault:
        raise InputError(message("events.cannot_record", cause=fault.args[0])) from None
    if not event.keys() & {"item", "query", "target_user"}:
        raise InputError(message("events.needs_target"))
    if action_of(event.get("action")) == "rate" and event.get("value") is None:
        raise InputError(message("events.needs_rating"))
    event["time"] = spelled_time(
        instant(event["time"], "time", store.settings.time_zone) if "time" in event else time.time() * 1000,
        "milliseconds",
    )
    write_out_of_turn(store, statement("app/record_event", event=event))
    return Report({"events added": 1})
