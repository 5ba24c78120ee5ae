"""Loading, pulling and writing back fb15k-237, each beside the usual way and beside Neo4j GDS."""

import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import datasets
import numpy as np
from datasets import report

import kgneo
from kgneo.explore.steps import write_similar
from kgneo.language.names import index_keys
from kgneo.loading.changes import index_entries
from kgneo.parallel import mapping
from kgneo.pipeline.steps import write_scores
from kgneo.server import jars
from kgneo.server.managed import ManagedServer
from kgneo.steps import Job
from kgneo.store import projection
from kgneo.store.connection import Settings
from kgneo.store.entities import Entity
from kgneo.store.naming import Layout
from kgneo.store.writer import writing

ROUNDS = datasets.sized(7, 1)
LOADS = datasets.sized(2, 1)
BATCH = 10_000


class ServerWithGds(ManagedServer):
    def installed(self):
        return [*super().installed(), jars.install(Path(__file__).with_name("gds.lock"))]

    def settings(self, bolt, http):
        plugins = {"server.directories.plugins": str(self.installed()[1] / "lib")}
        return super().settings(bolt, http) | plugins | {"dbms.security.procedures.unrestricted": "gds.*"}


@contextmanager
def new_graph(kind=ManagedServer):
    with tempfile.TemporaryDirectory() as home:
        server = kind("new", home)
        server.start()
        try:
            with kgneo.connect("new", home=home) as graph:
                yield graph
        finally:
            server.stop()


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(title, theirs, ours, rounds=ROUNDS, before=lambda: None):
    """Medians of alternating runs, after one of each to warm the server."""
    times = []
    for _ in range(rounds + 1):
        times.append([(before(), seconds(work))[1] for work in (theirs, ours)])
    baseline, own = map(statistics.median, zip(*times[1:], strict=True))
    report(title, baseline, own, baseline / own)


def merge_load(graph, inputs):
    """The usual way to write the same graph: batches of maps, MERGE, one statement to each type, indexed."""
    with writing(graph.store):
        pass  # Creates the constraints and indexes.
    hidden = Settings().hidden
    entities, keys, facts = [], defaultdict(list), defaultdict(list)
    for row in datasets.rows(inputs["entities"][0]):
        entity_id, labels = row.pop("id"), [one for one in row.pop("types").split("|") if one]
        properties = {name: value.split("|") if "|" in value else value for name, value in row.items() if value}
        properties |= index_entries(Entity(entity_id, labels, properties, Layout(), hidden)) | {"kg_sources": [1]}
        entities.append({"id": entity_id, "labels": labels, "properties": properties})
        for key in index_keys(properties["kg_names"]):
            keys[key].append(entity_id)
    for path in inputs["triples"]:
        for row in datasets.rows(path):
            facts[row.pop("relation")].append(row)
    work = {
        "MERGE (n:KgEntity {kg_id: row.id}) SET n += row.properties, n:$(row.labels)": entities,
        "MERGE (n:KgName {kg_key: row.key}) SET n.kg_ids = row.ids": [
            {"key": key, "ids": ids} for key, ids in keys.items()
        ],
    }
    ends = "MATCH (a:KgEntity {kg_id: row.head}), (b:KgEntity {kg_id: row.tail})"
    work |= {f"{ends} MERGE (a)-[r:`{kind}`]->(b) SET r.kg_sources = [1]": found for kind, found in facts.items()}
    with graph.store.session() as session:
        for text, found in work.items():
            for start in range(0, len(found), BATCH):
                session.run("UNWIND $rows AS row " + text, rows=found[start : start + BATCH]).consume()


def loading(inputs):
    times, facts = defaultdict(list), sum(len(datasets.rows(path)) for path in inputs["triples"])
    for _ in range(LOADS):
        for name, load in (("theirs", merge_load), ("ours", lambda graph, given: graph.load(**given))):
            with new_graph() as graph:
                times[name].append(seconds(lambda load=load, graph=graph: load(graph, inputs)))
                assert graph.store.value("MATCH ()-[r]->() RETURN count(r)") == facts
    baseline, own = (statistics.median(times[name]) for name in ("theirs", "ours"))
    report("Load, new server, against batched MERGE", baseline, own, baseline / own)


def scoring(graph):
    store = graph.store
    rng = np.random.default_rng(0)
    with store.session() as session, mapping() as each, writing(store) as writer:

        def run(text, **parameters):
            return list(session.run(text, parameters))

        def part(write):
            write(Job(store, writer, projection.pull(store), afresh=True, each=each))

        def gds(orientation, call):
            run("CALL gds.graph.project('g', 'KgEntity', {ALL: $all})", all={"type": "*", **orientation})
            run(call)
            run("CALL gds.graph.drop('g')")

        edges = "MATCH (a:KgEntity)-[r]->(b:KgEntity) RETURN a.kg_id, type(r), b.kg_id"
        race("Pull, against a record an edge", lambda: run(edges), lambda: projection.pull(store), 3)
        pulled = projection.pull(store)
        race(
            "Write a score to each entity, against maps by key",
            lambda: run(
                "UNWIND $rows AS row MATCH (n:KgEntity {kg_id: row.id}) SET n.kg_pagerank = row.score",
                rows=[
                    {"id": one, "score": score}
                    for one, score in zip(pulled.ids, rng.random(len(pulled.ids)).tolist(), strict=True)
                ],
            ),
            lambda: writer.write(*projection.score_statements(pulled, {"kg_pagerank": rng.random(len(pulled.ids))})),
            3 * ROUNDS,
        )
        converged = "{writeProperty: 'gds', maxIterations: 200, tolerance: 1e-8, concurrency: 2}"
        race(
            "PageRank, store to store, against GDS",
            lambda: gds({}, f"CALL gds.pageRank.write('g', {converged})"),
            lambda: part(write_scores),
            before=lambda: run("MATCH (n:KgEntity) SET n.gds = rand(), n.kg_pagerank = rand()"),
        )
        gds({}, f"CALL gds.pageRank.write('g', {converged})")
        theirs, ours = np.array(run("MATCH (n:KgEntity) RETURN n.gds, n.kg_pagerank")).T
        print(f"PageRank differs from GDS's by {np.abs(theirs / theirs.sum() - ours).sum():.1e} (L1)")
        nearest = "{writeRelationshipType: 'KG_SIMILAR', writeProperty: 'kg_score', topK: 10, concurrency: 2}"
        race(
            "Top-10 Jaccard, written back, against GDS",
            lambda: gds(
                {"orientation": "UNDIRECTED", "aggregation": "SINGLE"}, f"CALL gds.nodeSimilarity.write('g', {nearest})"
            ),
            lambda: part(write_similar),
            2,
            before=lambda: run("MATCH ()-[r:KG_SIMILAR]->() DELETE r"),
        )


if __name__ == "__main__":
    given = datasets.arguments(__doc__, ("--no-load", "leave out the race of loads"), ("--only-load", "run only that"))
    files = datasets.inputs(given.data, "fb15k-237")
    report("Work", "Baseline, s", "kgneo, s", "Times as fast")
    if not given.no_load:
        loading(files)
    if not given.only_load:
        with new_graph(ServerWithGds) as loaded:
            loaded.load(**files)
            scoring(loaded)
