"""One person's list by the default model: every item is scored on stored facts, and the best again on live ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kgneo.maths.arrays import Column
from kgneo.maths.top import best
from kgneo.maths.vectors import Matrix
from kgneo.plans.selection import Selection
from kgneo.recommend import cross_domain, diversity, items, nearby, new_items
from kgneo.recommend.blend import Candidates, Query
from kgneo.recommend.catalogue import Catalogue, is_relation
from kgneo.recommend.history import LIKES, MAX_HISTORY, History
from kgneo.recommend.model import Recommender
from kgneo.recommend.person import Person
from kgneo.recommend.signal_kinds import Group
from kgneo.recommend.terms import Explained, Term, explain
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import entity_count

# So many of the history's latest items have their facts read afresh. It bounds the time of a request.
LIVE_HISTORY = 30
# Scores that agree to so many decimals are tied, and go in the order of their ids.
TIE_DECIMALS = 5
_SIGNS = {"like": 1.0, "dislike": -1.0}


class Transfer(NamedTuple):
    """For a domain that is new to the user: `cross_domain.predict`'s terms (items,), which are 0 outside it."""

    in_domain: Column
    popularity: Column
    lift: Column


@dataclass
class Ranker:
    store: Store
    model: Recommender
    person: Person
    selection: Selection
    excluded: set[str]
    # Whether to list nothing but the person's own likes.
    own_only: bool = False
    # Set by `candidates`, where they all lie in a domain that is new to the user.
    _transfer: Transfer | None = None

    @property
    def catalogue(self) -> Catalogue:
        return self.model.items.catalogue

    @property
    def sources(self) -> list[str]:
        """The ids of the history's items."""
        return self.person.ids[-MAX_HISTORY:]

    @cached_property
    def history(self) -> History:
        rows = self.catalogue.numbers_of(self.sources)
        older = rows[:-LIVE_HISTORY]
        stored_facts = Matrix(self.catalogue.rows[np.maximum(older, 0)].multiply((older >= 0)[:, None]))
        facts = Matrix(sparse.vstack([stored_facts, self._live_facts(self.sources[-LIVE_HISTORY:])], format="csr"))
        facts.eliminate_zeros()
        person, latest = self.person, slice(-MAX_HISTORY, None)
        history = History.of(rows, person.weights[latest], person.times[latest], facts, person.counts[latest])
        history.user, history.in_session = person.user, bool(person.stated)
        history.stated = self._stated_preferences(history.values)
        return history

    @cached_property
    def query(self) -> Query:
        return self.model.blend.query(self.history)

    @property
    def knows_a_like(self) -> bool:
        """Whether something liked is an item of the last build, or shares a value with one."""
        history = self.history
        has_facts = np.diff(history.facts.indptr) > 0
        return bool(((history.known | has_facts) & (history.views[:, LIKES] > 0)).any())

    def dislike_scores(self) -> Column:
        """(items,) for someone with no likes, what their dislikes take from each item's score."""
        if not (self.person.weights < 0).any():
            return np.zeros(len(self.catalogue.ids))
        return np.minimum(self.query.scores(groups=Group.COLLABORATIVE | Group.CONTENT), 0)

    def passing(self, scores: Column, count: int) -> list[str]:
        """The ids of the best items that are not excluded, and pass the filter."""
        scores, excluded = scores.astype(float), self.catalogue.numbers_of(self.excluded)
        scores[excluded[excluded >= 0]] = -np.inf
        if self.own_only:
            scores[~np.isin(np.arange(len(scores)), self.history.items)] = -np.inf
        order = best(scores, len(scores) if self.selection else count)
        ids = [self.catalogue.ids[row] for row in order[np.isfinite(scores[order])].tolist()]
        return self.selection.first(self.store, ids, count) if self.selection else ids

    def candidates(self, count: int) -> list[str]:
        """The best items on stored facts; and, if the model may lack some, the entities near the user's likes."""
        _, ids = self._retrieve(count)
        graph_has_changed = self.model.entities != entity_count(self.store)
        if not self.own_only and (graph_has_changed or (self.selection.typed and len(ids) < count)):
            labels = self.model.items.labels
            near = nearby.candidates(self.store, self.person, self.selection, labels)
            if graph_has_changed:
                near = list(dict.fromkeys(near + new_items.candidates(self.store, self.model, self.selection)))
            new = [item for item in near if item not in self.catalogue.numbers and item not in self.excluded]
            ids += new if labels or self.selection.typed else self._resembling_items(new)
        return ids

    def rescored(self, ids: list[str]) -> list[Explained]:
        """Some candidates with their terms on live facts, best first."""
        if not ids:
            return []
        candidates = self._live(ids)
        if self._transfer is None:
            explanations = explain(self.query, candidates)
        else:
            explanations = explain(self.query, candidates, Group.CONTENT)
            popularities, lifts = candidates.take(self._transfer.popularity), candidates.take(self._transfer.lift)
            for terms, popularity, lift in zip(explanations, popularities.tolist(), lifts.tolist(), strict=True):
                terms += [Term("popularity", popularity), Term("across", lift)]
        ranked = [Explained(item, terms) for item, terms in zip(ids, explanations, strict=True)]
        return sorted(ranked, key=lambda item: (-round(item.score, TIE_DECIMALS), item.id))

    def rank_of(self, item: str) -> int:
        """An item's rank among those that pass, on the facts of the last build."""
        scores, _ = self._retrieve(1)
        at_least_as_good = np.where(scores >= scores[self.catalogue.numbers[item]], scores, -np.inf)
        ahead = self.passing(at_least_as_good, len(scores))
        return ahead.index(item) + 1 if item in ahead else len(ahead) + 1

    def similarities(self, ids: list[str]) -> Column:
        return diversity.similarities(self._live(ids))

    def _retrieve(self, count: int) -> tuple[Column, list[str]]:
        """Every item's score on stored facts, and the ids of the best that pass."""
        scores = self.query.scores()
        ids = self.passing(scores, count)
        self._transfer = self._transfer or self._transfer_to(ids)
        if self._transfer is None:
            return scores, ids
        scores = self.query.scores(groups=Group.CONTENT) + self._transfer.popularity + self._transfer.lift
        scores[~self._transfer.in_domain] = -np.inf
        return scores, self.passing(scores, count)

    def _transfer_to(self, ids: list[str]) -> Transfer | None:
        """None, unless the items lie in one domain, and the user's likes all lie in others."""
        history, domains = self.history, self.model.items.domains
        listed_domains = set(domains[self.catalogue.numbers_of(ids)].tolist())
        liked_domains = set(domains[history.items[history.known & (history.views[:, LIKES] > 0)]].tolist())
        if len(listed_domains) != 1 or not liked_domains or listed_domains & liked_domains:
            return None
        (domain,) = listed_domains
        if not cross_domain.covers(self.model.transfer, domain):
            return None
        in_domain, popularity, lift = domains == domain, np.zeros(len(domains)), np.zeros(len(domains))
        popularity[in_domain], lift[in_domain] = cross_domain.predict(
            self.model.transfer, domain, history.items[history.known], history.views[history.known, LIKES]
        )
        return Transfer(in_domain, popularity, lift)

    def _live(self, ids: list[str]) -> Candidates:
        return self.model.blend.candidates(self.catalogue.numbers_of(ids), self._live_facts(ids))

    def _live_facts(self, ids: list[str]) -> Matrix:
        """An entity that is no item, such as a director, also has itself as a value, and so meets its items."""
        facts = items.live(self.store, ids, self.model.items.labels)
        relations = [name for name in self.catalogue.properties if is_relation(name)]
        documents = []
        for entity in ids:
            values = list(facts.get(entity, ()))
            if entity not in self.catalogue.numbers:
                values += [(relation, entity) for relation in relations]
            documents.append(values)
        return self.catalogue.encode(documents)

    def _stated_preferences(self, columns: Column) -> dict[int, float]:
        """Of some values, those that the person liked or disliked for themselves, with the sign."""
        signs = {
            entity: _SIGNS[action]
            for entity, action in zip(self.person.ids, self.person.actions, strict=True)
            if action in _SIGNS and entity not in self.catalogue.numbers
        }
        values = self.catalogue.values
        return {column: signs[values[column]] for column in columns.tolist() if values[column] in signs}

    def _resembling_items(self, ids: list[str]) -> list[str]:
        """Without types, an item is what has facts that items have, and is no item's value."""
        shared = Matrix(self._live_facts(ids)[:, np.flatnonzero(self.catalogue.is_entity)])
        values = set(self.catalogue.values)
        counts = np.diff(shared.indptr)
        return [entity for entity, count in zip(ids, counts, strict=True) if count and entity not in values]
