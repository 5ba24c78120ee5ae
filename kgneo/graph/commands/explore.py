"""The commands that start from entities and find others."""

from typing import Annotated

from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, Argument, Option, Texts, command
from kgneo.graph.options import Entity, K, Trusted, Types, Where, methods
from kgneo.ingest.options import many
from kgneo.results import Paths, Result, Results, Similarity, Suggestions


class ExploreCommands(Base):
    """Explore"""

    @command(READS, "similar Inception --type film", columns=("entity", "other"))
    def similar(
        self,
        entity: Entity,
        other: Annotated[str | None, Argument("Score the entity against this one.")] = None,
        *,
        method: Annotated[
            str, methods("jaccard, pmi, log-pmi, ngd, adamic-adar, relatedness, coherence, distributional or vectors")
        ] = "default",
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Similarity:
        """List the entities most like one, or score a pair."""
        from kgneo.explore.similar import similar

        return similar(self._loaded(k), entity, other, method, k, self._selection(type, where))

    @command(READS, "related Nolan --type film --about 'science fiction'", columns=("entity", "about"))
    def related(
        self,
        entity: Entity,
        *,
        about: Annotated[str | None, Option("How the entities should be related.", "TEXT")] = None,
        method: Annotated[str, methods("count, chi2, llr, pmi, ngd or jaccard")] = "default",
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Results[Result]:
        """Find the entities that go with one, in its documents or else in the graph."""
        from kgneo.explore.related import related

        return related(self._loaded(k), entity, about, method, k, self._selection(type, where))

    @command(READS, "suggest China India Brazil", columns=("entities",))
    def suggest(
        self,
        entities: Annotated[Texts, Argument("The examples, by id or name.")],
        *,
        method: Annotated[str, methods("relevance or entropy")] = "default",
        posterior: Annotated[
            str | None, Option("For those methods: naive-bayes (the default) or noisy-or.", "NAME", local=True)
        ] = None,
        granularity: Annotated[
            str | None, Option("For those methods: entity (the default) or hierarchy.", "NAME", local=True)
        ] = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Suggestions:
        """Suggest more entities like the examples, and name the concept that explains them."""
        from kgneo.explore.suggest import Method, suggest

        chosen = Method.named(method, posterior, granularity)
        return suggest(self._loaded(k), many(entities), chosen, k, self._selection(type, where))

    @command(READS, "paths Nolan 'Kate Winslet'", columns=("entity", "other"))
    def paths(
        self,
        entity: Entity,
        other: Annotated[str, Argument("The entity at the other end.")],
        *,
        hops: Annotated[int, Option("The longest path, up to 4.")] = 3,
        method: Annotated[
            str, methods("means, which does not favour short paths, or literal, the published sums")
        ] = "default",
        write: Annotated[bool, Option("Store the paths and their scores in the graph.", local=True)] = False,
        trusted: Trusted = False,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Paths:
        """Show how two entities connect. The filter applies to the entities between them."""
        from kgneo.explore.paths import paths

        return paths(self._loaded(k, trusted), entity, other, hops, method, write, k, self._selection(type, where))
