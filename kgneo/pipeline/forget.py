"""`forget`: take a person, or old events, out of the log and of all that is derived from it."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from kgneo.errors import ConfirmationError, InputError, NotFoundError
from kgneo.events.events import Events
from kgneo.ingest.times import instant, spelled_time
from kgneo.loading import append, log_items
from kgneo.pipeline.build import rebuild
from kgneo.results import Report
from kgneo.store import log, models
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement, writing

_DOOMED = """coalesce(list_contains($users, "user") OR list_contains($users, target_user) OR time < $before, false)"""
# The trained models that learn from users, with their tasks.
_FROM_LOG = {"irgan": "recommend", "embed": "embed"}
_PEOPLE = 'SELECT "user" FROM {0} UNION SELECT target_user FROM {0}'


def forget(store: Store, users: list[str], before: Any, yes: bool, train: Callable[..., Report]) -> Report:
    """`train` takes a task and its `method`, and fits again a model that learned from the users."""
    if not users and before is None:
        raise InputError("Say what to forget: --user ID, or --before TIME.")
    if unknown := log.missing(store, "KgUser", users):
        raise NotFoundError(f"No user has the id {unknown[0]!r}. Nothing was forgotten.")
    choice: dict[str, Any] = {
        "users": users or [""],
        "before": None if before is None else instant(before, "--before", store.settings.time_zone),
    }
    when = "" if before is None else f" before {spelled_time(choice['before'])}"
    with writing(store) as writer, closing(Events()) as events:
        append.take_waiting(store, writer)
        blocks = log.state(store).blocks
        events.pull(store, blocks)
        doomed = events.value(f"SELECT count(*) FROM events WHERE {_DOOMED}", **choice)
        if not doomed and not users:
            return Report({"events forgotten": 0}, notes=[f"The log has no event{when}."])
        if not yes:
            raise ConfirmationError(f"This deletes {doomed:,} events{when} for good.")
        people = [_PEOPLE.format(f"(FROM events WHERE {sign} {_DOOMED})") for sign in ("", "NOT")]
        gone = sorted({*users, *events.texts(f"({people[0]}) EXCEPT ({people[1]})", **choice)} - {None})
        # With these gone, whichever build comes next refits every model, also after a crash.
        trained = {name: one for name in _FROM_LOG if gone and (one := models.load(store, name))}
        dropped = ["basis", *trained, *["preferred recommender"] * bool(trained)]
        writer.write(*(statement("store/delete_model", name=name) for name in dropped), statement("ontology/drop_open"))
        # An item's id can tell of a person, so one that only these events named goes with them.
        items = [f"SELECT item FROM events WHERE item NOTNULL AND {sign} {_DOOMED}" for sign in ("", "NOT")]
        orphans = log_items.drop(writer, events.texts(" EXCEPT ".join(items), **choice))
        for block in blocks:
            _rewrite(writer, events, block, choice)
        for start in range(0, len(gone), 200):
            writer.submit(statement("events/delete_users", ids=gone[start : start + 200]))
        writer.wait()
        notes = rebuild(store, writer).notes
    for name, model in trained.items():
        try:
            train(_FROM_LOG[name], method=model.data["method"])
        except InputError as error:
            notes.append(f"The {name} model was dropped, and could not be trained again: {error}")
    return Report({"events forgotten": doomed, "users forgotten": len(gone), "items forgotten": orphans}, notes=notes)


def _rewrite(writer: Writer, events: Events, block: log.Block, choice: dict[str, Any]) -> None:
    parameters = choice | {"path": str(events.path(f"{block.id}.parquet"))}
    if events.value(f"SELECT count(*) FROM read_parquet($path) WHERE {_DOOMED}", **parameters):
        rest = events.blocks(f"FROM read_parquet($path) WHERE NOT {_DOOMED}", **parameters)
        writer.submit(statement("events/delete_blocks", ids=[block.id]), *rest)
