"""Which entities are items, and their facts as values of properties."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kgneo.language.words import content_words
from kgneo.queries import query, quote
from kgneo.recommend.catalogue import LINK, TAG, TYPE, WORDS, Catalogue, Value
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.entities import from_node
from kgneo.store.projection import Projection
from kgneo.store.relations import tokens

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour

FACTS = 300
PAGE = 5_000
VALUE_CHARACTERS = 60
TYPES_WRITTEN_OUT = 400
# A type with less than this share of the logged items may be what describes items, such as actors.
MAJOR = 0.25


@dataclass
class Items:
    """`labels` are those of the item types, and `domains` gives each item's place among them, or one past."""

    catalogue: Catalogue
    labels: list[str]
    domains: np.ndarray


def read(store: Store, ids: Sequence[str], labels: Sequence[str]) -> Iterator[tuple[str, list[Value]]]:
    """The values of those of the ids that exist. A fact between two items is a value of both."""
    kinds = [quote(naming.relationship_type(one)) for one in tokens(store)["relations"]] or ["KG_NONE"]
    text = query("recommend/facts", kinds=":" + "|".join(kinds) if len(kinds) <= TYPES_WRITTEN_OUT else "")
    for start in range(0, len(ids), PAGE):
        page, found = list(ids[start : start + PAGE]), {}
        for own_labels, properties, facts in store.value(text, ids=page, labels=list(labels), limit=FACTS):
            entity = from_node(store, own_labels, properties)
            values = [(TYPE, one) for one in entity.types]
            if entity.name() != entity.id or not any(map(str.isdigit, entity.id)):
                values += [(WORDS, word) for word in content_words(entity.name()) if not word.isdigit()]
            for name, own in entity.attributes.items():
                plain = (
                    one.year if isinstance(one, datetime.date) else one for one in naming.as_list(naming.native(own))
                )
                values += [("=" + name, str(one)) for one in plain if len(str(one)) <= VALUE_CHARACTERS]
            for kind, inverse, other, is_item in facts:
                relation = naming.relation(kind)
                values.append((("<" if inverse else ">") + relation, other))
                if is_item:
                    values.append((LINK + relation, "\0".join((other, entity.id) if inverse else (entity.id, other))))
            found[entity.id] = sorted(values)
        for item, _, name in store.value(query("recommend/tags"), ids=page):
            found[item] = sorted([*found[item], (TAG, name)])
        yield from ((one, found[one]) for one in page if one in found)


def live(store: Store, ids: Sequence[str], labels: Sequence[str]) -> dict[str, list[Value]]:
    """As `read`, remembered until anyone writes."""
    return store.live.rows(("item facts", *labels), ids, lambda missing: read(store, missing, labels), len)


def gather(store: Store, graph: Projection, behaviour: "Behaviour") -> Items:
    labels, domains = _choose(store, graph, behaviour)
    catalogue = Catalogue.of(read(store, list(domains), labels))
    return Items(catalogue, labels, np.array([domains[one] for one in catalogue.ids], np.int32))


def _choose(store: Store, graph: Projection, behaviour: "Behaviour") -> tuple[list[str], dict[str, int]]:
    """The item types' labels, and each item's place among them.

    Items are the logged entities, less those that only describe items and that nobody buys; and the others of their
    types.
    """
    labelled = dict(zip(*store.read(query("recommend/labels"))[0], strict=True))
    types = [[label for label in labelled.get(one, ()) if naming.types([label])] for one in graph.ids]
    known, tastes = set(behaviour.items), behaviour.interactions
    buying = np.array([name == "purchase" for name in behaviour.actions], bool)[tastes.actions]
    bought = {behaviour.items[one] for one in np.unique(tastes.items[buying]).tolist()}
    is_logged = np.array([one in known for one in graph.ids], bool)
    members: dict[str, list[int]] = defaultdict(list)
    for row, own in enumerate(types):
        for label in own:
            members[label].append(row)
    counts = Counter({label: int(is_logged[rows].sum()) for label, rows in members.items()})
    major = np.zeros(len(graph.ids), bool)
    for label, count in counts.items():
        major[members[label]] |= count >= MAJOR * is_logged.sum()
    major &= is_logged
    describes = np.zeros(len(graph.ids), bool)
    describes[graph.tails[major[graph.heads]]] = describes[graph.heads[major[graph.tails]]] = True
    describes &= ~major & np.array([one not in bought for one in graph.ids], bool)
    cover = {label: count / len(members[label]) for label, count in counts.most_common() if count}
    cover = {
        label: share
        for label, share in cover.items()
        if describes[members[label]][is_logged[members[label]]].mean() < 0.6
    }
    # A broad type, such as "award winner", has a far smaller share of logged members than the items' own.
    labels = [
        label
        for label, share in cover.items()
        if share >= 0.3 * max(cover.values()) or major[members[label]].mean() > 0.5
    ]
    chosen = is_logged & ~(describes & np.array([bool(own) and cover.keys().isdisjoint(own) for own in types], bool))
    for label in labels:
        chosen[members[label]] = True
    if not labels:
        chosen |= _untyped(graph, is_logged)
    place = {label: at for at, label in enumerate(labels)}
    return labels, {
        graph.ids[row]: min((place[one] for one in types[row] if one in place), default=len(labels))
        for row in np.flatnonzero(chosen).tolist()
    }


def _untyped(graph: Projection, is_logged: np.ndarray) -> np.ndarray:
    """Without types: the heads of the relations that logged items mostly head, unless they describe an item."""
    shares = np.bincount(graph.kinds, is_logged[graph.heads]) / np.maximum(np.bincount(graph.kinds), 1)
    found = np.zeros(len(graph.ids), bool)
    found[graph.heads[shares[graph.kinds] > 0.1]] = True
    found[graph.tails[is_logged[graph.heads]]] = False
    return found
