"""The commands by which a running site tells of changes. Each counts in the next answer, with no build."""

from collections.abc import Mapping
from typing import Annotated, Any

from kgneo.errors import InputError
from kgneo.graph.base import Base
from kgneo.graph.declaring import RECORDS, WRITES, Argument, Option, Pairs, Rows, command
from kgneo.graph.options import Time, Yes
from kgneo.ingest.options import many, pairs
from kgneo.language.messages import message
from kgneo.results import Report


def _values(given: Pairs) -> Mapping[str, Any]:
    """A name that is given several times has several values."""
    if isinstance(given, Mapping):
        return given
    values: dict[str, list[str]] = {}
    for text in many(given):
        ((name, value),) = pairs(text, "--set NAME=VALUE").items()
        values.setdefault(name, []).append(value)
    return values


class LiveCommands(Base):
    """Keep up with a running site"""

    @command(RECORDS, "record ann hero --action purchase")
    def record(
        self,
        user: Annotated[str | None, Argument("The id of the user who acted.")] = None,
        item: Annotated[str | None, Argument("The id of the item.")] = None,
        *,
        action: Annotated[str | None, Option("Such as click, purchase, return or rate.", "NAME")] = None,
        time: Annotated[Time | None, Option("When it happened.  [default: now]", "TIME")] = None,
        value: Annotated[float | None, Option("A rating, or a quantity.")] = None,
        query: Annotated[str | None, Option("What the user searched for.")] = None,
        dwell: Annotated[float | None, Option("How long the user stayed.", "SECONDS")] = None,
        session: Annotated[str | None, Option("The session that the event belongs to.", "ID")] = None,
        event_id: Annotated[str | None, Option("An event that is sent twice with one id counts once.", "ID")] = None,
        target_user: Annotated[str | None, Option("The user who was followed or reposted.", "ID")] = None,
        events: Annotated[Rows, Option("A batch, as JSON objects. The other options are defaults.", "FILE")] = None,
    ) -> Report:
        """Record an event, by default a click now, or a batch. It counts in the user's next recommendations.

        In Python `events` may be a list of dicts.
        """
        event = {name: given for name, given in locals().items() if name not in ("self", "events")}
        from kgneo.events.record import record
        from kgneo.ingest.batches import batch_rows

        return record(self._loaded(), event, None if events is None else batch_rows(events, "--events"))

    @command(WRITES, "update hero --set in_stock=false --set price=9.5", changes_with={})
    def update(
        self,
        id: Annotated[str | None, Argument("The item's id.")] = None,
        *,
        set: Annotated[Pairs, Option("Its name, its type, an attribute or a relation.", "NAME=VALUE")] = (),
        items: Annotated[Rows, Option("A batch, as JSON objects with an id and the values.", "FILE")] = None,
    ) -> Report:
        """Add an item, or change its stock, price or any other value.

        In Python `set` may be a dict, and `items` a list of dicts.
        """
        from kgneo.ingest.batches import batch_rows
        from kgneo.loading.update import update
        from kgneo.recommend.new_items import item_types

        if (items is None) == (id is None) or (items is not None and set):
            raise InputError(message("site.update_what"))
        rows = [{**_values(set), "id": id}] if items is None else batch_rows(items, "--items")
        store = self._loaded()
        return update(store, rows, lambda: item_types(store))

    @command(WRITES, "retract ann hero --action purchase", changes_with={"yes": True})
    def retract(
        self,
        user: Annotated[str, Argument("The id of the user who acted.")],
        item: Annotated[str | None, Argument("The id of the item.")] = None,
        *,
        event_id: Annotated[str | None, Option("Only the event with this id.", "ID")] = None,
        action: Annotated[str | None, Option("Only the events with this action.", "NAME")] = None,
        time: Annotated[Time | None, Option("Only the events at this moment.", "TIME")] = None,
        yes: Yes = False,
    ) -> Report:
        """Delete one of a user's events, or all that they did with an item."""
        from kgneo.loading.corrections import retract

        return retract(self._loaded(), {"user": user, "item": item, "action": action, "event_id": event_id}, time, yes)

    @command(WRITES, "merge visitor-8f3a ann", changes_with={})
    def merge(
        self,
        visitor: Annotated[str, Argument("The id under which someone acted before signing in.")],
        account: Annotated[str, Argument("The id of their account.")],
    ) -> Report:
        """Give a visitor's events to an account."""
        from kgneo.loading.corrections import merge

        return merge(self._loaded(), visitor, account)
