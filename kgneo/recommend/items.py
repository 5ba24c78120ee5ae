"""Which entities are items, and their facts as values of properties."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kgneo.language.words import content_words
from kgneo.maths.arrays import Column
from kgneo.queries import query, quote
from kgneo.recommend.catalogue import (
    ATTRIBUTE,
    INCOMING,
    LINK,
    LINK_SEPARATOR,
    OUTGOING,
    TAG,
    TYPE,
    WORDS,
    Catalogue,
    Value,
)
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity, from_node
from kgneo.store.projection import Projection
from kgneo.store.relations import tokens

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour

# These bound the size of a query and of its answer.
MAX_FACTS = 300
ITEMS_PER_READ = 5_000
MAX_TYPES_IN_QUERY = 400
# A longer attribute is prose, which no two items share.
MAX_VALUE_CHARACTERS = 60

# The rules of thumb that choose the item types. A main type has at least this share of the logged entities.
MAIN_TYPE_SHARE = 0.25
# A type describes items, as actors do, if this share of its logged members are joined to main items and never bought.
DESCRIBING_SHARE = 0.6
# A broad type, such as "award winner", has a far smaller share of logged members than the items' own. It is an item
# type only with this much of the best share, or if more than MOSTLY_MAIN of its members are main items.
MIN_RELATIVE_COVERAGE = 0.3
MOSTLY_MAIN = 0.5
# Without types, a relation belongs to items if more than this share of its heads are logged.
ITEM_RELATION_SHARE = 0.1


@dataclass
class Items:
    """`labels` are those of the item types. `domains` (items,) are positions among them, or one past the last."""

    catalogue: Catalogue
    labels: list[str]
    domains: Column


def read(store: Store, ids: Sequence[str], labels: Sequence[str]) -> Iterator[tuple[str, list[Value]]]:
    """The sorted values of those of the ids that exist. A fact between two items is a value of both."""
    kinds = [quote(naming.relationship_type(relation)) for relation in tokens(store)["relations"]] or ["KG_NONE"]
    text = query("recommend/facts", kinds=":" + "|".join(kinds) if len(kinds) <= MAX_TYPES_IN_QUERY else "")
    for start in range(0, len(ids), ITEMS_PER_READ):
        page, values = list(ids[start : start + ITEMS_PER_READ]), {}
        for node_labels, properties, facts in store.value(text, ids=page, labels=list(labels), limit=MAX_FACTS):
            entity = from_node(store, node_labels, properties)
            values[entity.id] = [*_literal_values(entity), *_fact_values(entity.id, facts)]
        for item, _, tag in store.value(query("recommend/tags"), ids=page):
            values[item].append((TAG, tag))
        yield from ((item, sorted(values[item])) for item in page if item in values)


def _literal_values(entity: Entity) -> Iterator[Value]:
    """Its types, the words of its name, and its attributes, with dates as years."""
    yield from ((TYPE, name) for name in entity.types)
    name_is_a_code = entity.name() == entity.id and any(map(str.isdigit, entity.id))
    if not name_is_a_code:
        yield from ((WORDS, word) for word in content_words(entity.name()) if not word.isdigit())
    for name, stored in entity.attributes.items():
        for value in naming.as_list(naming.native(stored)):
            text = str(value.year if isinstance(value, datetime.date) else value)
            if len(text) <= MAX_VALUE_CHARACTERS:
                yield ATTRIBUTE + name, text


def _fact_values(item: str, facts: list[tuple[str, bool, str, bool]]) -> Iterator[Value]:
    for kind, inverse, other, other_is_item in facts:
        relation = naming.relation(kind)
        yield (INCOMING if inverse else OUTGOING) + relation, other
        if other_is_item:
            yield LINK + relation, LINK_SEPARATOR.join((other, item) if inverse else (item, other))


def live(store: Store, ids: Sequence[str], labels: Sequence[str]) -> dict[str, list[Value]]:
    """As `read`, remembered until anyone writes."""
    return store.live.rows(("item facts", *labels), ids, lambda missing: read(store, missing, labels), len)


def gather(store: Store, graph: Projection, behaviour: "Behaviour") -> Items:
    labels, domains = _choose(store, graph, behaviour)
    catalogue = Catalogue.of(read(store, list(domains), labels))
    return Items(catalogue, labels, np.array([domains[item] for item in catalogue.ids], np.int32))


def _choose(store: Store, graph: Projection, behaviour: "Behaviour") -> tuple[list[str], dict[str, int]]:
    """The item types' labels, and each item's position among them.

    Items are the logged entities, less those that only describe items and that nobody buys; and the others of their
    types.
    """
    labels_by_id = dict(zip(*store.read(query("recommend/labels"))[0], strict=True))
    types = [[label for label in labels_by_id.get(entity, ()) if naming.types([label])] for entity in graph.ids]
    members: dict[str, list[int]] = defaultdict(list)
    for row, entity_types in enumerate(types):
        for label in entity_types:
            members[label].append(row)
    is_logged = _mask(graph, set(behaviour.items))
    logged_counts = Counter({label: int(is_logged[rows].sum()) for label, rows in members.items()})

    is_main = np.zeros(len(graph.ids), bool)
    for label, count in logged_counts.items():
        is_main[members[label]] |= count >= MAIN_TYPE_SHARE * is_logged.sum()
    is_main &= is_logged
    describes = np.zeros(len(graph.ids), bool)
    describes[graph.tails[is_main[graph.heads]]] = True
    describes[graph.heads[is_main[graph.tails]]] = True
    describes &= ~is_main & ~_mask(graph, _bought(behaviour))

    # The share of each type's members that are logged, for the types that do not only describe.
    coverage = {
        label: count / len(members[label])
        for label, count in logged_counts.most_common()
        if count and describes[members[label]][is_logged[members[label]]].mean() < DESCRIBING_SHARE
    }
    labels = [
        label
        for label, share in coverage.items()
        if share >= MIN_RELATIVE_COVERAGE * max(coverage.values()) or is_main[members[label]].mean() > MOSTLY_MAIN
    ]
    of_describing_types = np.array([bool(names) and coverage.keys().isdisjoint(names) for names in types], bool)
    is_item = is_logged & ~(describes & of_describing_types)
    for label in labels:
        is_item[members[label]] = True
    if not labels:
        is_item |= _untyped_items(graph, is_logged)
    domains = {label: position for position, label in enumerate(labels)}
    return labels, {
        graph.ids[row]: min((domains[label] for label in types[row] if label in domains), default=len(labels))
        for row in np.flatnonzero(is_item).tolist()
    }


def _mask(graph: Projection, ids: set[str]) -> Column:
    return np.array([entity in ids for entity in graph.ids], bool)


def _bought(behaviour: "Behaviour") -> set[str]:
    interactions = behaviour.interactions
    purchases = interactions.items[interactions.actions == behaviour.action("purchase")]
    return {behaviour.items[item] for item in np.unique(purchases).tolist()}


def _untyped_items(graph: Projection, is_logged: Column) -> Column:
    """Without types: the heads of the relations that logged items often head, unless they describe an item."""
    logged_shares = np.bincount(graph.kinds, is_logged[graph.heads]) / np.maximum(np.bincount(graph.kinds), 1)
    is_item = np.zeros(len(graph.ids), bool)
    is_item[graph.heads[logged_shares[graph.kinds] > ITEM_RELATION_SHARE]] = True
    is_item[graph.tails[is_logged[graph.heads]]] = False
    return is_item
