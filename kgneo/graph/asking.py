"""The methods of `Graph` that search and explore."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from kgneo.graph.base import Base, Texts
from kgneo.ingest.options import language_of, many
from kgneo.results import (
    Card,
    Description,
    Link,
    Paths,
    RelationGraph,
    Result,
    Results,
    Search,
    Similarity,
    Suggestions,
)


class Asking(Base):
    def link(
        self, text: str, mention: str | None = None, *, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Results[Link]:
        """The entities that a short text names, the main one first."""
        from kgneo.linking.links import link

        return link(self._loaded(k), text, mention, k, self._selection(type, where))

    def search(
        self, text: str, *, with_: Texts = (), trusted: bool = False, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Search:
        """Answer a question if the graph surely can, and rank entities. `with_` adds `related` or `topics`."""
        from kgneo.search.search import search

        return search(self._loaded(k, trusted), text, k, self._selection(type, where), many(with_))

    def complete(self, text: str, *, k: int = 10, type: Texts = (), where: Texts = ()) -> Results[Result]:
        """The entities whose name starts with the text."""
        from kgneo.search.completion import complete

        return complete(self._loaded(k), text, k, self._selection(type, where))

    def show(
        self, entity: str, *, language: str | None = None, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Card:
        """An entity's card, with up to `k` facts for each relation."""
        from kgneo.describe.card import card

        return card(self._loaded(k), entity, k, self._selection(type, where), language_of(language))

    def describe(self, entity: str, *, method: str = "default", language: str | None = None) -> Description:
        """An entity in words, from its facts."""
        from kgneo.describe.describe import describe

        return describe(self._loaded(), entity, method, language_of(language))

    def similar(
        self,
        entity: str,
        other: str | None = None,
        *,
        method: str = "default",
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Similarity:
        """How alike two entities are, or the entities most like one."""
        from kgneo.explore.similar import similar

        return similar(self._loaded(k), entity, other, method, k, self._selection(type, where))

    def related(
        self,
        entity: str,
        *,
        about: str | None = None,
        method: str = "default",
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Result]:
        """Entities of some type that go with this one, in the way that `about` describes."""
        from kgneo.explore.related import related

        return related(self._loaded(k), entity, about, method, k, self._selection(type, where))

    def suggest(
        self,
        entities: Texts,
        *,
        method: str = "default",
        posterior: str | None = None,
        granularity: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Suggestions:
        """More entities like the examples, and the concepts that explain them."""
        from kgneo.explore.suggest import Method, suggest

        chosen = Method.named(method, posterior, granularity)
        return suggest(self._loaded(k), many(entities), chosen, k, self._selection(type, where))

    def paths(
        self,
        entity: str,
        other: str,
        *,
        hops: int = 3,
        method: str = "default",
        write: bool = False,
        trusted: bool = False,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Paths:
        """How two entities connect. The filter applies to the entities between them."""
        from kgneo.explore.paths import paths

        return paths(self._loaded(k, trusted), entity, other, hops, method, write, k, self._selection(type, where))

    def draw(
        self, text: str, *, output: str | Path | None = None, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> RelationGraph:
        """The relation graph of an entity or a search. `output` is an SVG file to draw it in."""
        from kgneo.explore.relation_graph import draw

        search = partial(self.search, text, k=k, type=type, where=where)
        return draw(self._loaded(k), text, output, k, self._selection(type, where), search)
