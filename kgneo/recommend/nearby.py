"""Candidates from the graph itself: for a graph with no log, and for items that are newer than the model."""

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.plans.selection import Selection
from kgneo.recommend import blend, items
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.items import Items
from kgneo.recommend.model import Recommender
from kgneo.recommend.person import Person
from kgneo.store import naming, subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import entity_count, neighbourhoods
from kgneo.store.subgraph import two_hops

# These bound the time of a request: the likes that are expanded, the facts read for each, and the candidates kept.
MAX_SOURCES = 10
MAX_FACTS = 3_000
MAX_CANDIDATES = 400
# A type that more than this share of the entities have says little of their kind. A rule of thumb.
BROAD_TYPE_SHARE = 0.25


def candidates(store: Store, person: Person, selection: Selection, labels: list[str]) -> list[str]:
    """The entities within two hops of the latest likes that pass the filter, and have one of the labels, if any."""
    sources = neighbourhoods(store, person.liked[-MAX_SOURCES:]).values()
    reached = [two_hops(store, source, MAX_FACTS)[1:] for source in sources]
    if not reached:
        return []
    nodes, positions = np.unique(np.concatenate([ends for ends, _ in reached]), return_inverse=True)
    closeness = np.bincount(positions, np.concatenate([paths + 1 for _, paths in reached]))
    ranked = nodes[np.argsort(-closeness, kind="stable")]
    passing = within_labels(selection, labels).keep_nodes(store, ranked.tolist())
    return [entity.id for entity in subgraph.entities(store, passing[:MAX_CANDIDATES]).values()]


def within_labels(selection: Selection, labels: list[str]) -> Selection:
    """Unless the filter names a type itself, it keeps to the items' types."""
    if not labels or selection.typed:
        return selection
    return selection.with_labels(labels)


def recommender_without_log(store: Store, person: Person, selection: Selection) -> Recommender:
    """A model for one request, whose items are the entities near the liked ones that are of their kind."""
    liked = neighbourhoods(store, person.liked).values()
    labels = sorted({naming.label(_main_type(store, item.entity.types)) for item in liked if item.entity.types})
    ids = candidates(store, person, selection, labels)
    if not labels and not selection.typed:
        # Without types, an entity is of their kind if they have most of its relations.
        relations = {relation for item in liked for relation in item.counts}
        ids = [
            candidate
            for candidate, around in neighbourhoods(store, ids).items()
            if len(relations & around.counts.keys()) > len(around.counts) / 2
        ]
    facts = items.live(store, sorted({*ids, *person.ids}), labels)
    # They were chosen for what they share, so a value that all of them have must keep an IDF above 0.
    catalogue = Catalogue.of(facts.items(), total=2 * len(facts))
    one_domain = np.zeros(len(facts), np.int32)
    fitted = blend.fit(catalogue, Interactions.empty())
    return Recommender(Items(catalogue, labels, one_domain), fitted, {}, entity_count(store))


def _main_type(store: Store, types: list[str]) -> str:
    """The type that says best what kind of thing an entity is: its largest that is not broad."""
    from kgneo.store.totals import totals

    if len(types) == 1:
        return types[0]
    sizes, broad = totals(store)["types"], BROAD_TYPE_SHARE * entity_count(store)
    return min(types, key=lambda name: (sizes.get(name, 0) > broad, -sizes.get(name, 0)))
