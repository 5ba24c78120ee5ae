"""The items that are newer than the model, or that nobody has met yet."""

from typing import TYPE_CHECKING

from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.recommend.model import stored
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import entity_count
from kgneo.store.relations import tokens

if TYPE_CHECKING:
    from kgneo.recommend.model import Recommender

# So many new items are scored for one request. It bounds its time.
MAX_NEW = 200


def item_types(store: Store) -> list[str]:
    """The types of the last build's items; before a build, all types."""
    model = stored(store)
    return naming.types(model.items.labels) if model else tokens(store)["types"]


def added(store: Store, model: "Recommender") -> list[str]:
    """The entities of the items' types that the model lacks, roughly the latest first."""

    def read() -> list[str]:
        catalogue = model.items.catalogue
        # Where items have no type, what describes one is told from them by being a value.
        known = {*catalogue.ids} if model.items.labels else {*catalogue.ids, *catalogue.values}
        ids = store.value(query("recommend/of_item_types"), labels=model.items.labels)
        return [item for item in ids if item not in known]

    return store.cached(("added items", entity_count(store)), read)


def untried(store: Store, model: "Recommender") -> list[str]:
    """The model's items that nobody had acted on at the last build."""

    def read() -> list[str]:
        return list(store.value(query("recommend/untried"), ids=model.items.catalogue.ids))

    return store.cached("untried items", read)


def candidates(store: Store, model: "Recommender", selection: Selection) -> list[str]:
    """The added items that pass a filter. Where items have no type, an added entity may be anything."""
    return selection.first(store, added(store, model), MAX_NEW) if model.items.labels else []
