"""`update`: add or change some items between exports.

A change is stored as given by the source that gave the item's values, so that source's next export overrules it, and
`load --replace` still removes the item once the export lacks it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from kgneo.errors import InputError, NotFoundError
from kgneo.ingest.cells import BadRowError, checked, text
from kgneo.ingest.stage import ATTRIBUTE, ROLE, TYPE, Stage
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key
from kgneo.language.messages import message
from kgneo.linking import resolve
from kgneo.loading import load
from kgneo.loading.facts import stored_facts
from kgneo.loading.merge import Merge
from kgneo.loading.record import claiming_sources
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store import entities, naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.relations import tokens
from kgneo.store.writer import Statement, statement, writing

# The source of a change where no source has given values to the item or its like.
OWN_SOURCE = "updates"
# So many items of a new item's type are asked for their source.
SOURCE_SAMPLE = 50
ROLES = ("name", "aliases", "description")
TYPE_KEYS = ("type", "types")
NAMED_IN_NOTE = 5

Change = dict[str, list[str]]


def update(store: Store, rows: Sequence[Mapping[str, Any]], item_types: Callable[[], list[str]]) -> Report:
    """Each row has an `id` and the values that replace the item's. `item_types` gives a new item's possible types."""
    changes: dict[str, Change] = {}
    for number, row in enumerate(rows, 1):
        try:
            changes.setdefault(checked(text(row.get("id")), "id"), {}).update(_values(row))
        except BadRowError as fault:
            raise InputError(message("site.bad_change", number=number, cause=fault.args[0])) from None
    with writing(store) as writer, closing(Stage()) as stage:
        known = entities.read(store, list(changes))
        nameless = [item for item, change in changes.items() if item not in known and "name" not in change]
        listed = ", ".join(map(repr, nameless[:NAMED_IN_NOTE]))
        if nameless and len(nameless) == len(changes):
            raise NotFoundError(message("site.new_item_needs_name", items=listed))
        notes: list[str] = [message("site.changes_left_out", count=len(nameless), items=listed)] if nameless else []
        staging = _Staging(store, stage, item_types)
        for item, change in changes.items():
            if item not in nameless:
                staging.add(item, change, known.get(item))
        load.check_tokens(store, stage)
        counts = Merge(store, writer, stage, replace=False).run()
        writer.write(*staging.outdated_facts())
    if staging.new_attributes:
        notes.append(message("site.new_attributes", names=", ".join(sorted(staging.new_attributes))))
    return Report(
        {"items added": counts["entities added"], "items changed": counts.get("entities changed", 0)}
        | {"facts added": counts["facts added"]},
        notes=notes,
    )


def _values(row: Mapping[str, Any]) -> Change:
    change = {}
    for name, given in row.items():
        values = [text(value) for value in (given if isinstance(given, list | tuple) else [given])]
        if not values or not all(values):
            raise BadRowError(message("site.empty_value", name=name))
        if name != "id":
            change["types" if name in TYPE_KEYS else checked(text(name), "name of a value")] = values
    if not change:
        raise BadRowError(message("site.no_change"))
    return change


class _Staging:
    """Puts changes on a stage. A name means the graph's relation or attribute of that spelling, in any case."""

    def __init__(self, store: Store, stage: Stage, item_types: Callable[[], list[str]]) -> None:
        self._store, self._stage, self._item_types = store, stage, item_types
        self._relations = {key(name): name for name in tokens(store)["relations"]}
        self._attributes = {key(name): name for name in tokens(store)["keys"]}
        self._source_names = {number: name for name, number in store.read(query("loading/load/sources"))}
        self._tails: dict[tuple[str, str], list[str]] = {}
        self.new_attributes: set[str] = set()

    def add(self, item: str, change: Change, before: Entity | None) -> None:
        if "types" not in change and "name" in change and not (before and before.types):
            change = change | self._default_type(item)
        source = self._stage.source(self._source(before, change.get("types", [])))
        try:
            head = self._stage.entity(item, source)
            for name, values in change.items():
                self._put(item, head, name, values, source)
        except BadRowError as fault:
            raise InputError(message("site.bad_change", number=repr(item), cause=fault.args[0])) from None

    def outdated_facts(self) -> list[Statement]:
        """What deletes the other values of the relations that were given."""
        facts = stored_facts(self._store, sorted({head for head, _ in self._tails}))
        rows = [
            [head, kind, tail, edge]
            for (head, kind, tail), edges in facts.items()
            if tail not in self._tails.get((head, kind), [tail])
            for edge, _ in edges
        ]
        return [statement("loading/load/delete_facts", rows=rows)] if rows else []

    def _put(self, item: str, head: int, name: str, values: list[str], source: int) -> None:
        stage, spelling = self._stage, None
        if name == "types":
            kind = TYPE
            for type_name in values:
                stage.check_type(type_name)
        elif name.partition("@")[0] in ROLES:
            kind = ROLE
        elif relation := self._relations.get(key(name)):
            tails = self._tails[item, naming.relationship_type(relation)] = [self._entity(value) for value in values]
            for tail in tails:
                stage.add_fact(head, stage.relation(relation), stage.entity(tail, source), source)
            return
        else:
            if key(name) not in self._attributes:
                self.new_attributes.add(name)
            kind, name, spelling = ATTRIBUTE, self._attributes.get(key(name), name), Spelling()
            for value in values:
                spelling.see(value, f"{item}: {name}")
            try:
                spelling.settle()
            except InputError:
                raise BadRowError(message("site.unclear_value", name=name, value=values[0][:40])) from None
        field = stage.field(kind, name, source, True, spelling)
        for value in values:
            stage.add_value(head, field, value)

    def _entity(self, value: str) -> str:
        """The id of the entity with this id or name; a value that names none is a new one's."""
        return resolve.exactly(self._store, value) if resolve.named(self._store, value) else value

    def _default_type(self, item: str) -> Change:
        types = self._store.live.value("item types", self._item_types)
        if len(types) > 1:
            raise InputError(message("site.new_item_needs_type", item=item, types=", ".join(types[:NAMED_IN_NOTE])))
        return {"types": types} if types else {}

    def _source(self, before: Entity | None, types: list[str]) -> str:
        def of_its_like() -> str | None:
            labels = [naming.label(name) for name in types]
            sample = self._store.value(query("loading/sample_of_labels"), labels=labels, sample=SOURCE_SAMPLE)
            return self._main_source(entities.read(self._store, sample).values())

        own = self._main_source([before] if before else [])
        return own or self._store.live.value(("main source", *types), of_its_like) or OWN_SOURCE

    def _main_source(self, items: Iterable[Entity]) -> str | None:
        claims = Counter(number for item in items for number in claiming_sources(item) if number in self._source_names)
        return self._source_names[claims.most_common(1)[0][0]] if claims else None
