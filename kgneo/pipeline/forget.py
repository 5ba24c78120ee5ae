"""`forget`: take a person, or old events, out of the log and of all that is derived from it."""

import json
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

from kgneo.errors import ConfirmationError, InputError, NotFoundError
from kgneo.events.events import Events
from kgneo.ingest.times import instant, spelled_time
from kgneo.language.messages import message
from kgneo.loading import append, log_items
from kgneo.pipeline.build import LEFT_TO_BUILD, rebuild
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store import log, models
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement, writing

USER_BATCH = 200
_DOOMED = """coalesce(list_contains($users, "user") OR list_contains($users, target_user) OR time < $before, false)"""
# The trained models that learn from users, with their tasks.
_FROM_LOG = {"irgan": "recommend", "embed": "embed"}
_PEOPLE = 'SELECT "user" FROM {0} UNION SELECT target_user FROM {0}'


class Unfinished(NamedTuple):
    """What a `forget` has yet to do after deleting events: users to delete, and models to train with their methods.

    It is stored in the graph before anything is deleted, since the log then no longer tells.
    """

    users: list[str]
    methods: dict[str, str]
    token: str = ""


def unfinished(store: Store) -> Unfinished | None:
    for users, methods, token in store.read(query("pipeline/unfinished_forget")):
        return Unfinished(users, json.loads(methods), token)
    return None


def forget(
    store: Store, users: list[str], before: Any, yes: bool, train: Callable[..., Report], refit: bool = True
) -> Report:
    """`train` takes a task and its `method`, and fits again a model that learned from the users.

    Without `refit`, that and the rebuild are left to the next `build`.
    """
    if not users and before is None:
        raise InputError(message("pipeline.what_to_forget"))
    choice: dict[str, Any] = {
        "users": users or [""],
        "before": None if before is None else instant(before, "--before", store.settings.time_zone),
    }
    when = "" if before is None else message("pipeline.before", time=spelled_time(choice["before"]))
    with writing(store) as writer, closing(Events()) as events:
        cut_off = unfinished(store)
        earlier = cut_off or Unfinished([], {})
        if unknown := [user for user in log.missing(store, "KgUser", users) if user not in earlier.users]:
            raise NotFoundError(message("pipeline.unknown_user", user=unknown[0]))
        append.take_waiting(store, writer)
        blocks = log.state(store).blocks
        events.pull(store, blocks)
        doomed = events.value(f"SELECT count(*) FROM events WHERE {_DOOMED}", **choice)
        if not (doomed or users or cut_off):
            return Report({"events forgotten": 0}, notes=[message("pipeline.no_events", when=when)])
        if not yes:
            raise ConfirmationError(message("pipeline.deletes_events", count=doomed, when=when))
        work = _plan(store, events, choice, [*users, *earlier.users], earlier.methods)
        token = writer.token
        # With these gone, whichever build comes next refits every model, also after a crash.
        dropped = ["basis", *work.methods, "preferred recommender"] if work.methods else ["basis"]
        writer.write(
            statement("pipeline/begin_forget", users=work.users, methods=json.dumps(work.methods), token=token),
            *(statement("store/delete_model", name=name) for name in dropped),
            statement("ontology/drop_open"),
        )
        # An item's id can tell of a person, so one that only these events named goes with them.
        items = [f"SELECT item FROM events WHERE item NOTNULL AND {sign} {_DOOMED}" for sign in ("", "NOT")]
        orphans = log_items.drop(writer, events.texts(" EXCEPT ".join(items), **choice))
        for block in blocks:
            _rewrite(writer, events, block, choice)
        for start in range(0, len(work.users), USER_BATCH):
            writer.submit(statement("events/delete_users", ids=work.users[start : start + USER_BATCH]))
        writer.wait()
        counts = {"events forgotten": doomed, "users forgotten": len(work.users), "items forgotten": orphans}
        if not refit:
            owed = statement("pipeline/begin_forget", users=[], methods=json.dumps(work.methods), token=LEFT_TO_BUILD)
            writer.write(owed if work.methods else statement("pipeline/end_forget", token=token))
            return Report(counts, notes=[message("site.forgotten_until_build")])
        notes = rebuild(store, writer).notes
    return Report(counts, notes=notes + _train_again(store, work.methods, token, train))


def train_owed(store: Store, train: Callable[..., Report]) -> list[str]:
    """Train the models that a `forget` left to the build, and return any notes."""
    work = unfinished(store)
    return _train_again(store, work.methods, work.token, train) if work and work.token == LEFT_TO_BUILD else []


def _train_again(store: Store, methods: dict[str, str], token: str, train: Callable[..., Report]) -> list[str]:
    notes = []
    for name, method in methods.items():
        try:
            train(_FROM_LOG[name], method=method)
        except InputError as error:
            notes.append(message("pipeline.not_retrained", name=name, cause=error))
    with writing(store) as writer:
        writer.write(statement("pipeline/end_forget", token=token))
    return notes


def _plan(store: Store, events: Events, choice: dict[str, Any], named: list[str], owed: dict[str, str]) -> Unfinished:
    """The users who will have no event left, and the models that learned from them or that an earlier run dropped."""
    losing, staying = (_PEOPLE.format(f"(FROM events WHERE {sign} {_DOOMED})") for sign in ("", "NOT"))
    users = events.texts(
        f"(({losing}) UNION SELECT unnest($named::VARCHAR[])) EXCEPT ({staying})", named=named, **choice
    )
    gone = sorted(user for user in users if user is not None)
    stored = {name: model.data["method"] for name in _FROM_LOG if gone and (model := models.load(store, name))}
    return Unfinished(gone, owed | stored)


def _rewrite(writer: Writer, events: Events, block: log.Block, choice: dict[str, Any]) -> None:
    parameters = choice | {"path": str(events.path(f"{block.id}.parquet"))}
    if events.value(f"SELECT count(*) FROM read_parquet($path) WHERE {_DOOMED}", **parameters):
        rest = events.blocks(f"FROM read_parquet($path) WHERE NOT {_DOOMED}", **parameters)
        writer.submit(statement("events/delete_blocks", ids=[block.id]), *rest)
