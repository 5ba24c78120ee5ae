"""Correct the stored log without a build: delete events, or merge a visitor into an account.

A corrected user's events are numbered anew, and what the last build derived of them is deleted. They then count as
events that came after that build, which every answer about the user reads.
"""

from contextlib import closing
from time import time as now
from typing import Any

from kgneo.errors import ConfirmationError, InputError, NotFoundError
from kgneo.events.events import Events
from kgneo.ingest.actions import action_of
from kgneo.ingest.cells import BadRowError, checked, text
from kgneo.ingest.times import instant
from kgneo.language.messages import message
from kgneo.loading import append
from kgneo.results import Report
from kgneo.store import log
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, Writer, statement, writing

# SQL: every column that is given, as a parameter that is not null, has that value.
_MATCHING = """coalesce("user" = $user AND ($item::VARCHAR ISNULL OR item = $item)
    AND ($action::VARCHAR ISNULL OR action = $action) AND ($event_id::VARCHAR ISNULL OR event_id = $event_id)
    AND ($time::BIGINT ISNULL OR time = $time), false)"""


def retract(store: Store, given: dict[str, Any], time: Any, yes: bool) -> Report:
    """Delete the events of a user that have the given `item`, `action`, `event_id` and time."""
    wanted: dict[str, Any] = {name: None if value is None else _id(value, name) for name, value in given.items()}
    if wanted["item"] is None and wanted["event_id"] is None:
        raise InputError(message("site.retract_what"))
    wanted["action"] = wanted["action"] and action_of(wanted["action"])
    wanted["time"] = None if time is None else instant(time, "--time", store.settings.time_zone)
    with writing(store) as writer, closing(Events()) as events:
        blocks = _pull(writer, events)
        count = events.value(f"SELECT count(*) FROM events WHERE {_MATCHING}", **wanted)
        if not count:
            raise NotFoundError(message("site.no_such_event", user=wanted["user"]))
        if not yes:
            raise ConfirmationError(message("site.retract_effect", count=count))
        events.run(f'CREATE TABLE corrected AS FROM events WHERE "user" = $user AND NOT {_MATCHING}', **wanted)
        writer.write(*_replace(store, events, blocks, [wanted["user"]]))
    return Report({"events deleted": count})


def merge(store: Store, visitor: str, account: str) -> Report:
    """Give a visitor's events to an account. What the visitor's id does afterwards is a new visitor's."""
    visitor, account = _id(visitor, "visitor"), _id(account, "account")
    if visitor == account:
        raise InputError(message("site.merge_same", user=visitor))
    with writing(store) as writer, closing(Events()) as events:
        remember = statement("events/merge_users", visitor=visitor, account=account, time=round(1000 * now()))
        if log.missing(store, "KgUser", [visitor]):
            writer.write(remember)
            return Report({"events moved": 0}, notes=[message("site.visitor_unknown", user=visitor)])
        blocks = _pull(writer, events)
        count = events.value('SELECT count(*) FROM events WHERE "user" = $visitor', visitor=visitor)
        followers = events.texts(
            'SELECT DISTINCT "user" FROM events WHERE target_user = $visitor AND "user" NOTNULL', visitor=visitor
        )
        users = sorted({visitor, account, *followers})
        events.run(
            """CREATE TABLE corrected AS SELECT * REPLACE (
                CASE "user" WHEN $visitor THEN $account ELSE "user" END AS "user",
                CASE target_user WHEN $visitor THEN $account ELSE target_user END AS target_user)
            FROM events WHERE list_contains($users, "user")""",
            visitor=visitor,
            account=account,
            users=users,
        )
        writer.write(*_replace(store, events, blocks, users), remember)
    return Report({"events moved": count})


def _id(given: Any, what: str) -> str:
    try:
        return checked(text(given), what)
    except BadRowError as fault:
        raise InputError(message("site.bad_id", cause=fault.args[0])) from None


def _pull(writer: Writer, events: Events) -> list[log.Block]:
    append.take_waiting(writer.store, writer)
    blocks = log.state(writer.store).blocks
    events.pull(writer.store, blocks)
    return blocks


def _replace(store: Store, events: Events, blocks: list[log.Block], users: list[str]) -> list[Statement]:
    """What puts the table `corrected` in the place of all the events of some users."""
    theirs = 'coalesce(list_contains($users, "user"), false)'
    events.run(
        "CREATE TABLE last AS SELECT * REPLACE ($step + row_number() OVER (ORDER BY step) AS step) FROM corrected",
        step=log.last_step(store),
    )
    gone: list[str] = []
    saved: list[Statement] = []
    for block in blocks:
        parameters = {"path": str(events.path(f"{block.id}.parquet")), "users": users}
        others = f"FROM read_parquet($path) WHERE NOT {theirs}"
        if block is blocks[-1] and block.size < append.SMALL_BLOCK:
            events.run(f"INSERT INTO last BY NAME {others}", **parameters)
            gone.append(block.id)
        elif events.value(f"SELECT count(*) FROM read_parquet($path) WHERE {theirs}", **parameters):
            saved += events.blocks(others, **parameters)
            gone.append(block.id)
    saved += events.blocks("FROM last")
    return [statement("events/delete_blocks", ids=gone), *saved, statement("events/delete_derived", users=users)]
