"""One person's list: every item is scored on stored facts, and the best are scored again on live ones."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from kgneo.events.interactions import Interactions
from kgneo.maths.arrays import Column
from kgneo.maths.top import best
from kgneo.maths.vectors import Matrix, unit_rows
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.recommend import across, blend, items
from kgneo.recommend.blend import ALL, HISTORY, History
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.items import Items
from kgneo.recommend.model import Recommender
from kgneo.recommend.person import Person
from kgneo.recommend.terms import Term, blend_terms
from kgneo.store import naming, subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import entity_count, neighbourhoods
from kgneo.store.subgraph import two_hops

# So many of the latest items have their facts read afresh, and so many more than the list are rescored.
LIVE_HISTORY, SPARE = 30, 15
NEARBY_SOURCES, NEARBY_FACTS, NEARBY = 10, 3_000, 400
DIVERSE_POOL = 200
NO_TASTES = Interactions(*(np.zeros(0, kind) for kind in (int, int, int, float, int, float)))
_SIGNS = {"like": 1.0, "dislike": -1.0}
Listed = list[tuple[str, list[Term]]]


def nearby(store: Store, person: Person, selection: Selection, labels: list[str]) -> list[str]:
    """The entities within two hops of the latest likes that pass the filter, and have one of the labels, if any."""
    liked = [one for one, weight in zip(person.ids, person.weights, strict=True) if weight > 0][-NEARBY_SOURCES:]
    met = [two_hops(store, one, NEARBY_FACTS)[1:] for one in neighbourhoods(store, liked).values()]
    if not met:
        return []
    nodes, places = np.unique(np.concatenate([one for one, _ in met]), return_inverse=True)
    ranked = nodes[np.argsort(-np.bincount(places, np.concatenate([counts + 1 for _, counts in met])), kind="stable")]
    passing = of_labels(selection, labels).keep_nodes(store, ranked.tolist())
    return [one.id for one in subgraph.entities(store, passing[:NEARBY]).values()]


def of_labels(selection: Selection, labels: list[str]) -> Selection:
    """Unless the filter names a type itself, it keeps to the items' types."""
    if not labels or selection.typed:
        return selection
    narrower = Selection([*selection.conditions], dict(selection.parameters))
    narrower.conditions.append(query("plans/filter/label", labels=narrower.bind(labels)))
    return narrower


def from_graph_alone(store: Store, person: Person, selection: Selection) -> Recommender:
    """With no log, the items are the entities near the liked ones that are of their kind."""
    liked = neighbourhoods(store, [one for one, weight in zip(person.ids, person.weights, strict=True) if weight > 0])
    labels = sorted({naming.label(one) for found in liked.values() for one in _kind(store, found.entity.types)})
    ids = nearby(store, person, selection, labels)
    if not labels and not selection.typed:
        slots = {slot for found in liked.values() for slot in found.counts}
        ids = [
            one
            for one, found in neighbourhoods(store, ids).items()
            if 2 * len(slots & found.counts.keys()) > len(found.counts)
        ]
    facts = items.live(store, sorted({*ids, *person.ids}), labels)
    catalogue = Catalogue.of(facts.items(), total=2 * len(facts))
    return Recommender(
        Items(catalogue, labels, np.zeros(len(facts), np.int32)),
        blend.fit(catalogue, NO_TASTES),
        {},
        entity_count(store),
    )


def _kind(store: Store, types: list[str]) -> list[str]:
    """Of several types, the one that says best what kind of thing an entity is: the largest that is not everyone's."""
    from kgneo.store.totals import totals

    sizes = totals(store)["types"] if len(types) > 1 else {}
    return sorted(types, key=lambda one: (sizes.get(one, 0) > 0.25 * entity_count(store), -sizes.get(one, 0)))[:1]


@dataclass
class Ranker:
    store: Store
    model: Recommender
    person: Person
    selection: Selection
    excluded: set[str]
    _domain: int | None = field(default=None, init=False)
    _scores: Column = field(init=False)

    @property
    def catalogue(self) -> Catalogue:
        return self.model.items.catalogue

    def numbers(self, ids: list[str]) -> Column:
        return np.array([self.catalogue.numbers.get(one, -1) for one in ids], np.int64)

    def _live(self, ids: list[str]) -> Matrix:
        """An entity that is no item, such as a director, also has itself as a value, and so meets its items."""
        found, catalogue = items.live(self.store, ids, self.model.items.labels), self.catalogue
        joining = [name for name in catalogue.properties if name[0] in "<>"]
        own = ([] if one in catalogue.numbers else [(name, one) for name in joining] for one in ids)
        return catalogue.encode([[*found.get(one, ()), *more] for one, more in zip(ids, own, strict=True)])

    @property
    def sources(self) -> list[str]:
        return self.person.ids[-HISTORY:]

    @cached_property
    def history(self) -> History:
        numbers, older = self.numbers(self.sources), max(len(self.sources) - LIVE_HISTORY, 0)
        stored = self.catalogue.rows[np.maximum(numbers[:older], 0)].multiply((numbers[:older] >= 0)[:, None])
        facts = Matrix(sparse.vstack([Matrix(stored), self._live(self.sources[older:])], format="csr"))
        facts.eliminate_zeros()
        found = History.of(numbers, self.person.weights[-HISTORY:], self.person.times[-HISTORY:], facts)
        opinions = zip(self.person.ids, self.person.actions, strict=True)
        signs = {
            one: _SIGNS[action] for one, action in opinions if action in _SIGNS and one not in self.catalogue.numbers
        }
        named = ((column, self.catalogue.values[column]) for column in (facts.indices.tolist() if signs else ()))
        found.wishes = {column: signs[one] for column, one in named if one in signs}
        return found

    @cached_property
    def _behaviour(self) -> Column:
        return self.model.blend.behaviour(self.history)

    @property
    def knows_a_like(self) -> bool:
        """Whether something liked is an item of the last build, or shares a value with one."""
        history = self.history
        return bool((((history.items >= 0) | (np.diff(history.facts.indptr) > 0)) & (history.views[:, ALL] > 0)).any())

    def aversion(self) -> Column:
        """For someone with no likes, what their dislikes take from each item's score."""
        if not (self.person.weights < 0).any():
            return np.zeros(len(self.catalogue.ids))
        return np.minimum(self.model.blend.scores(self.history, self._behaviour, with_standing=False), 0)

    def passing(self, scores: Column, count: int) -> list[str]:
        """The best that are not excluded, and pass the filter."""
        scores, gone = scores.astype(float), self.numbers(list(self.excluded))
        scores[gone[gone >= 0]] = -np.inf
        order = best(scores, len(scores) if self.selection else count)
        ids = [self.catalogue.ids[at] for at in order[np.isfinite(scores[order])].tolist()]
        return self.selection.first(self.store, ids, count) if self.selection else ids

    def pool(self, count: int) -> list[str]:
        self._scores = self.model.blend.scores(self.history, self._behaviour)
        found = self.passing(self._scores, count)
        domains = set(self.model.items.domains[self.numbers(found)].tolist())
        known = self.history.items[(self.history.items >= 0) & (self.history.views[:, ALL] > 0)]
        if len(domains) == 1 and len(known) and domains.isdisjoint(self.model.items.domains[known].tolist()):
            self._domain = domains.pop() if f"of {min(domains)}" in self.model.across else None
        if self._domain is not None:
            graph = self.model.blend.scores(self.history, 0 * self._behaviour, with_standing=False)
            self._scores = np.where(np.isnan(self._across[:, 0]), -np.inf, self._across.sum(1) + graph)
            found = self.passing(self._scores, count)
        if self.model.entities != entity_count(self.store) or (self.selection.typed and len(found) < count):
            more = nearby(self.store, self.person, self.selection, self.model.items.labels)
            unknown = [one for one in more if one not in self.catalogue.numbers and one not in self.excluded]
            found += unknown if self.model.items.labels or self.selection.typed else self._like_items(unknown)
        return found

    def place(self, item: str) -> int:
        """An item's rank among those that pass, on the facts of the last build."""
        self.pool(1)
        own = self._scores[self.catalogue.numbers[item]]
        ahead = self.passing(np.where(self._scores >= own, self._scores, -np.inf), len(self._scores))
        return ahead.index(item) + 1 if item in ahead else len(ahead) + 1

    def _like_items(self, ids: list[str]) -> list[str]:
        """Without types, an item is what has properties that items have, and is no item's value."""
        shared = np.diff(Matrix(self._live(ids)[:, np.flatnonzero(self.catalogue.of_relations)]).indptr)
        values = set(self.catalogue.values)
        return [one for one, count in zip(ids, shared, strict=True) if count and one not in values]

    @cached_property
    def _across(self) -> Column:
        """For each item of the domain that the user is new to: its popularity, and what their other likes add."""
        found, known = np.full((len(self.catalogue.ids), 2), np.nan), self.history.items >= 0
        assert self._domain is not None
        own = across.terms(self.model.across, self._domain, self.history.items[known], self.history.views[known, ALL])
        found[self.model.items.domains == self._domain] = np.transpose(own)
        return found

    def scored(self, ids: list[str]) -> Listed:
        """Best first."""
        numbers = self.numbers(ids)
        behaviour = self._behaviour if self._domain is None else 0 * self._behaviour
        found = blend_terms(self.model.blend, self.history, behaviour, numbers, self._live(ids)) if ids else []
        if self._domain is not None:
            for at, (usual, lift) in enumerate(np.nan_to_num(self._across[numbers] * (numbers >= 0)[:, None]).tolist()):
                found[at] = [term for term in found[at] if term.kind not in ("popularity", "recency")]
                found[at] += [Term("popularity", usual), Term("across", lift)]
        return sorted(zip(ids, found, strict=True), key=lambda pair: (-round(total(pair[1]), 5), pair[0]))

    def diversified(self, listed: Listed, count: int, diversity: float) -> Listed:
        """Maximal marginal relevance over a pool of fixed size, so that pages agree."""
        pool, rest = listed[:DIVERSE_POOL], listed[DIVERSE_POOL:]
        numbers = self.numbers([one for one, _ in pool])
        likeness = likeness_of(self.model.blend, numbers, self._live([one for one, _ in pool]))
        scores, nearest = np.array([total(terms) for _, terms in pool]), np.zeros(len(pool))
        price, found = 4 * diversity * (np.ptp(scores) if len(pool) else 0), []
        for _ in range(min(count, len(pool))):
            at = int(np.argmax(scores - price * nearest))
            found.append(
                (pool[at][0], pool[at][1] + [Term("diversity", float(-price * nearest[at]))] * bool(nearest[at]))
            )
            scores[at], nearest = -np.inf, np.maximum(nearest, likeness[at])
        return found + rest


def total(terms: list[Term]) -> float:
    return sum(term.value for term in terms)


def likeness_of(model: blend.Blend, numbers: Column, facts: Matrix) -> Column:
    """From 0 to 1 for each pair of items: the cosine of their facts, or of their audiences if that is more."""
    rows, factors = unit_rows(facts), model.tastes[numbers] * (numbers >= 0)[:, None]
    factors = factors / np.maximum(np.linalg.norm(factors, axis=1, keepdims=True), 1e-9)
    return np.asarray(np.maximum((rows @ rows.T).toarray(), np.maximum(factors @ factors.T, 0) ** 2 * 0.5))
