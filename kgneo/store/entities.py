"""Entities as they are stored, read by id or page by page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kgneo.queries import query
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.hidden import HiddenProperties, hidden_properties
from kgneo.store.naming import Layout

PAGE = 10_000


@dataclass
class Entity:
    """`properties` is the node as it is stored. What may be shown of it is in `attributes` and `texts`."""

    id: str
    labels: list[str]
    properties: dict[str, Any]
    layout: Layout
    hidden: HiddenProperties

    @cached_property
    def types(self) -> list[str]:
        return naming.types(self.labels)

    @cached_property
    def shown(self) -> dict[str, Any]:
        """The properties that are not hidden."""
        return self.hidden.of_node(self.labels, self.properties)

    @cached_property
    def attributes(self) -> dict[str, Any]:
        return self.layout.attributes(self.shown)

    def texts(self, role: str, language: str = "") -> list[str]:
        return self.layout.texts(self.shown, role, language)

    def name(self, language: str = "") -> str:
        return next(iter(self.texts("name", language)), self.id)

    def description(self, language: str = "") -> str:
        return next(iter(self.texts("description", language)), "")


def from_node(store: Store, labels: list[str], properties: dict[str, Any]) -> Entity:
    # A node that someone labelled by hand has no id until the next `build`.
    layout = store.settings.layout(properties.get("kg_label"))
    return Entity(properties.get("kg_id", ""), labels, properties, layout, hidden_properties(store))


def read(store: Store, ids: list[str]) -> dict[str, Entity]:
    found = (from_node(store, *node) for node in store.value(query("store/entities"), ids=ids))
    return {entity.id: entity for entity in found}


def pages(store: Store) -> Iterator[list[Entity]]:
    """All entities, in the order of their ids."""
    after = ""
    while nodes := store.value(query("store/entity_page"), after=after, limit=PAGE):
        page = [from_node(store, *node) for node in nodes]
        after = page[-1].id
        yield page


def names(store: Store, ids: list[str], language: str = "") -> dict[str, str]:
    """The names of those of the ids that exist, in their order."""
    found = store.value(query("store/names"), ids=ids, naming=store.naming(language)) if ids else []
    return {one: naming.display(name) for one, name in found}
