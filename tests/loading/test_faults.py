"""Real kills, of the client and of the server, and two writers at once."""

import gc
import random
import threading
import time
import tracemalloc

import pytest

import kgneo
from kgneo import ServerError
from kgneo.memory import collect_rarely
from kgneo.server.managed import ManagedServer
from kgneo.store.writer import statement, writing

FACTS = 100_000
SUMMARY = """
MATCH (n:KgEntity)
RETURN n.kg_id, n.name, round(n.kg_pagerank, 9), n.kg_degree, n.kg_sources, COUNT { (:KgName {kg_key: n.name}) },
  COLLECT { MATCH (n)-[r]->(m)
    RETURN [type(r), m.kg_id, toString(r.kg_score), toString(r.kg_sources[0])] AS edge ORDER BY edge }
ORDER BY n.kg_id
"""


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    """Generated facts: enough for several transactions."""
    rng = random.Random(0)
    rows = (f"e{rng.randrange(5000)}\tr{rng.randrange(5)}\te{rng.randrange(5000)}\n" for _ in range(FACTS))
    path = tmp_path_factory.mktemp("big") / "big.tsv"
    path.write_text("head\trelation\ttail\n" + "".join(rows))
    return path


def summary(graph):
    return [record.values() for record in graph.store.read(SUMMARY)]


@pytest.fixture(scope="module")
def unbroken(suite, big):
    graph = suite.empty()
    graph.load(triples=big)
    graph.build()
    return summary(graph)


def wait_for(graph, process, pattern):
    """Return once the running command has written something that matches."""
    while not graph.store.read(f"MATCH {pattern} RETURN 1 LIMIT 1"):
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def test_a_killed_client_is_finished_by_a_rerun(unbroken, graph, launch, big):
    for command, patterns in (
        (("load", "--triples", big), ["(:KgEntity)", "()-[:r0]->()"]),
        (("build",), ["(:KgModel)", "()-[:KG_SIMILAR]->()"]),
    ):
        for pattern in patterns:
            process = launch(*command)
            wait_for(graph, process, pattern)
            process.kill()
            process.communicate()
            assert graph.store.value("MATCH (n:KgEntity) RETURN count(n.kg_pagerank)") in (0, 5000)
        graph.build() if command == ("build",) else graph.load(triples=big)
    assert summary(graph) == unbroken


@pytest.mark.slow
def test_a_killed_server_is_finished_by_a_rerun(unbroken, launch, big):
    server = ManagedServer("killed")
    for command, pattern in ((("load", "--triples", big), "()-[:r0]->()"), (("build",), "(:KgModel)")):
        with kgneo.connect("killed") as graph:
            graph.status()
            process = launch(*command, "--graph", "killed")
            wait_for(graph, process, pattern)
        server.process().kill()
        messages = process.communicate()[1]
        assert process.returncode == 1
        assert "unreachable" in messages
        assert "Traceback" not in messages
        with kgneo.connect("killed") as graph:
            graph.build() if command == ("build",) else graph.load(triples=big)
    with kgneo.connect("killed") as graph:
        assert summary(graph) == unbroken
    server.stop()


def test_two_first_loads_at_once(unbroken, graph, launch, big):
    graph.clean(all=True, yes=True)
    for process in [launch("load", "--triples", big) for _ in range(2)]:
        messages = process.communicate()[1]
        assert process.returncode == 0, messages
    graph.build()
    assert summary(graph) == unbroken


def test_a_step_that_committed_is_not_done_again(graph, cypher):
    with writing(graph.store) as writer:
        step = statement("loading/load/create_sources", rows=[["once", 1]])
        writer.write(step)
        writer.steps -= 1  # What the driver's retry sends, when the reply to a commit was lost.
        writer.write(step)
    assert cypher("MATCH (s:KgSource) RETURN count(s)") == [[1]]


def test_a_writer_lets_go_of_the_batches_that_it_sent(graph):
    usual = gc.get_threshold()
    with writing(graph.store) as writer:
        collect_rarely()
        tracemalloc.start()
        try:
            for _ in range(10):
                writer.write(("RETURN size($bytes)", {"bytes": bytes(10**6)}))
            held = tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()
            gc.set_threshold(*usual)
    assert held < 4 * 10**6


def test_a_writer_that_lost_its_lock_writes_no_more(graph, cypher, triples):
    with pytest.raises(ServerError, match="Another writer"), writing(graph.store) as writer:
        idle = cypher(
            "SHOW TRANSACTIONS YIELD transactionId, activeLockCount WHERE activeLockCount > 0 RETURN transactionId"
        )
        cypher("TERMINATE TRANSACTIONS $ids", ids=[one for [one] in idle])
        other = threading.Thread(target=lambda: graph.load(triples=triples("a r b")))
        other.start()
        other.join(60)
        writer.write(statement("loading/load/create_sources", rows=[["late", 9]]))
    assert graph.status().sources == ["triples"]
