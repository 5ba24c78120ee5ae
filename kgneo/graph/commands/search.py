"""The commands that answer a text, or show one entity."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, WRITES, Argument, Option, Texts, command
from kgneo.graph.options import Entity, K, Language, Trusted, Types, Where, methods
from kgneo.ingest.options import language_of, many
from kgneo.results import (
    Answered,
    Card,
    Completions,
    Description,
    GraphSchema,
    Link,
    RelationGraph,
    Result,
    Results,
    Search,
)


class SearchCommands(Base):
    """Search"""

    @command(READS, "search 'films directed by Nolan' --where 'year>=2010'", columns=("text",))
    def search(
        self,
        text: Annotated[str, Argument("A question, a name or some words.")],
        *,
        with_: Annotated[Texts, Option("Add related entities, or the hot topics nearby.", "related,topics")] = (),
        trusted: Trusted = False,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Search:
        """Answer a question or say why not, or rank entities by name and text."""
        from kgneo.graph.searching import search

        return search(self._loaded(k, trusted), text, k, self._selection(type, where), many(with_))

    @command(READS, """query '{"from": "Inception", "relation": "director"}'""", columns=("plan",))
    def query(
        self,
        plan: Annotated[
            str | Mapping[str, Any], Argument("A plan, as JSON. The manual's page on questions has the form.")
        ],
        *,
        language: Language = None,
        trusted: Trusted = False,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Answered:
        """Run a plan, such as the one that `search` gives with each answer.

        A plan is {"find": SET}, and may have "return": MEASURE and "aggregate": count, sum, mean, min, max, commonest
        or exists. A SET is a name, {"type": T}, a STEP {"from": SET, "relation": R} (^R goes from tail to head),
        {"and": [...]}, {"or": [...]}, {"not": SET}, {"attribute": A, "op": ">", "value": V} or
        {"top": N, "of": SET, "by": MEASURE}. A MEASURE is an attribute, {"count": STEP} or
        {"property": P, "facts": STEP}.
        """
        from kgneo.plans.answers import query

        return query(self._loaded(k, trusted), plan, k, self._selection(type, where), language_of(language))

    @command(READS, "schema")
    def schema(self, *, language: Language = None, k: K = 100) -> GraphSchema:
        """List the types, relations and attributes, with counts and examples."""
        from kgneo.plans.summary import summarise

        return summarise(self._loaded(k), k, language_of(language) or "")

    @command(READS, "link 'Michael Jordan machine learning'", columns=("text", "mention"))
    def link(
        self,
        text: Annotated[str, Argument("A short text.")],
        mention: Annotated[str | None, Argument("Link only these words of the text.", or_option=True)] = None,
        *,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Results[Link]:
        """Find the entities that a short text names.

        The main one comes first. Each has its runners-up, and the parts of its score.
        """
        from kgneo.linking.links import link

        return link(self._loaded(k), text, mention, k, self._selection(type, where))

    @command(READS, "complete incep", columns=("text",))
    def complete(
        self, text: Annotated[str, Argument("What has been typed.")], *, k: K = 10, type: Types = (), where: Where = ()
    ) -> Completions:
        """Complete a text from names and from popular queries."""
        from kgneo.search.completion import complete

        return complete(self._loaded(k), text, k, self._selection(type, where))

    @command(WRITES, "synonyms --add 'sofa, couch'")
    def synonyms(
        self,
        *,
        add: Annotated[Texts, Option("Phrases that mean the same, with commas between them.", "PHRASES")] = (),
        remove: Annotated[Texts, Option("Drop the groups that have this phrase.", "PHRASE")] = (),
    ) -> Results[Result]:
        """List or change the site's own synonyms for search."""
        from kgneo.search.synonyms import synonyms

        return synonyms(self._loaded(), many(add), many(remove))

    @command(READS, "show Inception", columns=("entity",))
    def show(
        self, entity: Entity, *, language: Language = None, k: K = 10, type: Types = (), where: Where = ()
    ) -> Card:
        """Show an entity's card.

        It has the entity's names, its attributes, and up to k facts for each relation.
        """
        from kgneo.describe.card import card

        return card(self._loaded(k), entity, k, self._selection(type, where), language_of(language))

    @command(READS, "describe Inception", columns=("entity",))
    def describe(
        self,
        entity: Entity,
        *,
        method: Annotated[
            str, methods("plain sentences, or nklm with no guard on what it says", local=True)
        ] = "default",
        language: Language = None,
    ) -> Description:
        """Describe an entity from its facts.

        The result shows which fact each copied word came from.
        """
        from kgneo.describe.describe import describe

        return describe(self._loaded(), entity, method, language_of(language))

    @command(READS, "draw Inception --output inception.svg", columns=("text",))
    def draw(
        self,
        text: Annotated[str, Argument("An entity, or a text to search for.")],
        *,
        output: Annotated[str | Path | None, Option("Draw it in this file.", "FILE.svg", short="-o")] = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> RelationGraph:
        """Give the relation graph of an entity or a search.

        It comes as facts, as a picture, and as Cypher for Browser.
        """
        from kgneo.explore.relation_graph import draw

        search = partial(self.search, text, k=k, type=type, where=where)
        return draw(self._loaded(k), text, output, k, self._selection(type, where), search)
