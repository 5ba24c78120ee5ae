"""`build` and `status`: what is derived from the graph, and whether it is up to date."""

from collections.abc import Callable
from dataclasses import dataclass, field

from kgneo.explore.concepts import measure_totals
from kgneo.explore.documents import mention_statements
from kgneo.link import lexicon
from kgneo.maintain import adopt
from kgneo.maintain.reindex import reindex
from kgneo.progress import log
from kgneo.results import Report, Status
from kgneo.store import models, projection
from kgneo.store.connection import FORMAT, Store
from kgneo.store.projection import Projection
from kgneo.store.queries import query
from kgneo.store.relations import isa_relations
from kgneo.store.writer import Writer, writing


@dataclass
class Job:
    """What a part is built from. The part stores `fingerprint` with, or after, its last write."""

    store: Store
    writer: Writer
    graph: Projection
    fingerprint: str
    notes: list[str] = field(default_factory=list)


def write_scores(job: Job) -> None:
    """PageRank and degree, in one transaction."""
    from kgneo.maths.pagerank import pagerank

    graph, ranks = job.graph, None
    if len(graph.heads):
        ranks = pagerank(graph.heads, graph.tails, len(graph.ids))
    else:
        job.notes.append("No facts join the entities, so there is no PageRank. Add some with `load --triples`.")
    scores = projection.score_statements(graph, {"kg_pagerank": ranks, "kg_degree": graph.degrees})
    job.writer.write(*scores, models.save("scores", fingerprint=job.fingerprint))


def write_lexicon(job: Job) -> None:
    job.writer.write(models.save("lexicon", lexicon.fit(job.store, job.graph), job.fingerprint))


def write_similar(job: Job) -> None:
    from kgneo.explore.write_similar import similar_statements

    for statements in similar_statements(job.store, job.graph):
        job.writer.submit(*statements)
    job.writer.write(models.save("similar", fingerprint=job.fingerprint))


def write_totals(job: Job) -> None:
    job.writer.write(models.save("totals", models.Model(measure_totals(job.store)), job.fingerprint))


def write_mentions(job: Job) -> None:
    corpus = models.Model()
    for statements in mention_statements(job.store, job.graph, corpus):
        job.writer.submit(*statements)
    job.writer.write(models.save("documents", corpus, job.fingerprint))


# Each part: how it is built, and whether it reads the entities' text as well as the facts.
PARTS: dict[str, tuple[Callable[[Job], None], bool]] = {
    "scores": (write_scores, False),
    "lexicon": (write_lexicon, True),
    "totals": (write_totals, True),
    "documents": (write_mentions, True),
    "similar": (write_similar, False),
}


def _stale(store: Store, graph: Projection, text: str, force: bool = False) -> dict[str, str]:
    """The parts whose inputs have changed, each with the fingerprint of its inputs now."""
    text += repr((store.value(query("build/document_keys")), isa_relations(store)))
    stored = models.fingerprints(store)
    now = {name: models.digest(graph.fingerprint, text * reads_text) for name, (_, reads_text) in PARTS.items()}
    return {name: fingerprint for name, fingerprint in now.items() if force or stored.get(name) != fingerprint}


def build(store: Store, force: bool) -> Report:
    with writing(store) as writer:
        adopted = adopt.adopt_new(store, writer)
        names = reindex(store, writer)
        graph = projection.pull(store)
        notes: list[str] = []
        stale = _stale(store, graph, names.fingerprint, force)
        for name, fingerprint in stale.items():
            log.info("Building %s", name)
            PARTS[name][0](Job(store, writer, graph, fingerprint, notes))
    built = ["names"] * bool(names.changed) + list(stale)
    counts = {"entities": len(graph.ids), "facts": len(graph.heads), "nodes adopted": adopted, "built": built}
    return Report(counts, notes=notes if built else ["Everything is up to date."])


def status(store: Store) -> Status:
    exists = store.refresh()
    counts = dict(store.read(query("build/counts"))[0])
    stale: list[str] = []
    if exists:
        names = reindex(store, None)
        stale += ["new nodes"] * adopt.has_new(store) + ["names"] * bool(names.changed)
        stale += _stale(store, projection.pull(store), names.fingerprint)
    return Status(
        counts,
        stale=bool(stale),
        stale_parts=stale,
        uri=store.credentials.uri,
        format=FORMAT if exists else None,
        sources=[name for name, _ in store.read(query("load/sources"))],
        models=sorted(name for name, inputs in models.fingerprints(store).items() if inputs is None),
        notes=[] if exists else ["Nothing is loaded. Run `kgneo load`, `kgneo adopt` or `kgneo demo`."],
    )
