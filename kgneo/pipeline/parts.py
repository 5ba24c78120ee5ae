"""The parts of a build. Each stores its fingerprint with, or after, its last write."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from kgneo.explore.concepts import measure_totals
from kgneo.explore.documents import mention_statements
from kgneo.linking import lexicon
from kgneo.parallel import Map
from kgneo.store import log, models, projection
from kgneo.store.connection import Store
from kgneo.store.derived import write_links
from kgneo.store.projection import Projection
from kgneo.store.writer import Writer

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour
    from kgneo.trends.trending import Heat


@dataclass
class Job:
    """What the parts are built from. With `afresh`, nothing of an earlier build is trusted or kept."""

    store: Store
    writer: Writer
    graph: Projection
    afresh: bool
    each: Map
    fingerprint: str = ""
    counts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def log(self) -> "Behaviour":
        from kgneo.events.behaviour import Behaviour

        return Behaviour(self.store, self.each)

    @cached_property
    def heat(self) -> "Heat":
        from kgneo.trends.trending import measure

        return measure(self.log)

    def finish(self, name: str, model: models.Model | None = None) -> None:
        self.writer.write(models.save(name, model, self.fingerprint))


def write_scores(job: Job) -> None:
    """PageRank and degree, in one transaction."""
    from kgneo.maths.pagerank import pagerank

    graph, ranks = job.graph, None
    if len(graph.heads):
        ranks = pagerank(graph.heads, graph.tails, len(graph.ids))
    elif not log.state(job.store).size:
        job.notes.append("No facts join the entities, so there is no PageRank. Add some with `load --triples`.")
    scores = projection.score_statements(graph, {"kg_pagerank": ranks, "kg_degree": graph.degrees})
    job.writer.write(*scores, models.save("scores", fingerprint=job.fingerprint))


def write_lexicon(job: Job) -> None:
    job.finish("lexicon", lexicon.fit(job.store, job.graph))


def write_similar(job: Job) -> None:
    from kgneo.explore.write_similar import similar_links

    write_links(job.writer, similar_links(job.graph, job.each), job.afresh)
    job.finish("similar")


def write_totals(job: Job) -> None:
    job.finish("totals", models.Model(measure_totals(job.store)))


def write_mentions(job: Job) -> None:
    corpus = models.Model()
    for statements in mention_statements(job.store, job.graph, corpus):
        job.writer.submit(*statements)
    job.finish("documents", corpus)


def write_behaviour(job: Job) -> None:
    from kgneo.events import links

    links.write_behaviour(job.writer, job.log, job.afresh)
    job.counts |= {name: count for name, count in job.log.report.items() if count or name == "events kept"}
    known = job.log
    if "rate" in known.actions and not (known.tastes.weights > 0).any():
        job.notes.append(f"No rating is a liking on a scale of {known.scale:g}. Choose one with --set rating-scale=N.")
    data = {
        "end": known.span and known.span[1],
        "queries": len(known.queries),
        "step": known.state.step,
        "scale": known.scale if "rate" in known.actions else None,
    }
    job.finish("behaviour", models.Model(data))


def write_heat(job: Job) -> None:
    from kgneo.trends import trending

    job.writer.write(*trending.statements(job.log, job.heat, job.fingerprint))


def write_topics(job: Job) -> None:
    from kgneo.events.rules import rules_of
    from kgneo.trends import building

    known = (job.log, job.heat) if log.state(job.store).size else None
    found = building.find(job.store, known, int(rules_of(job.store.settings).topics), "default", job.afresh)
    building.write(job.writer, found, job.fingerprint, job.afresh)
    job.counts |= {"concepts": len(found.concepts), "topics": len(found.topics.topics)}


def write_recommender(job: Job) -> None:
    from kgneo.recommend import building

    job.counts |= building.build(job.writer, job.graph, job.log, job.fingerprint, job.afresh)


def write_vectors(job: Job) -> None:
    from kgneo.recommend import learned

    if model := models.load(job.store, "embed"):
        learned.write_vectors(job.writer, model)
    job.finish("vectors")


class Part(NamedTuple):
    """Every part reads the facts. One that reads the log is built only for a graph that has, or had, events."""

    build: Callable[[Job], None]
    reads_text: bool = False
    reads_log: bool = False


PARTS = {
    "scores": Part(write_scores),
    "lexicon": Part(write_lexicon, reads_text=True),
    "totals": Part(write_totals, reads_text=True),
    "documents": Part(write_mentions, reads_text=True),
    "similar": Part(write_similar),
    "behaviour": Part(write_behaviour, reads_log=True),
    "heat": Part(write_heat, reads_log=True),
    "topics": Part(write_topics, reads_text=True, reads_log=True),
    "recommender": Part(write_recommender, reads_text=True, reads_log=True),
    "vectors": Part(write_vectors),
}
