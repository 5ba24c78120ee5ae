import datetime
import os
import time

import pytest
from distributed import Client, LocalCluster

import kgneo
from kgneo.demo import FOLDER, log
from kgneo.loading import bulk
from kgneo.parallel import mapping

WITHOUT = ("KgGraph", "KgLock", "KgModel")


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def test_two_workers_give_the_local_results(own_demo, scheduler, snapshot, monkeypatch):
    def derived(address):
        own_demo.clean()
        own_demo.build(scheduler=address)
        own_demo.recommend(all=True, scheduler=address)
        own_demo.audit(scheduler=address)
        return snapshot(own_demo, WITHOUT)

    local, rows = derived(None), [{"entity": one} for one in ("Inception", "zzyzx", "三体")] * 40
    monkeypatch.setattr("kgneo.events.cleaning.PART_EVENTS", 300)
    for found, expected in zip(derived(scheduler), local, strict=True):
        assert set(found) ^ set(expected) == set()
    assert list(own_demo.each("similar", rows, scheduler=scheduler, k=2)) == list(own_demo.each("similar", rows, k=2))


def test_dask_never_samples_the_stack_of_the_driver(demo, scheduler):
    rows = [{"entity": "Inception"}] * 200
    assert all(answer["results"] for answer in demo.each("similar", rows, scheduler=scheduler))
    with Client(scheduler) as client:
        assert "neo4j" not in str(client.profile())


@pytest.mark.slow
def test_a_killed_worker_changes_no_result(scheduler, tmp_path):
    def square(number):
        time.sleep(0.02)
        if number == 7 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), 9)
        return number**2

    with mapping(scheduler) as each:
        assert list(each(square, range(20))) == [number**2 for number in range(20)]
    assert (tmp_path / "killed").exists()


def test_a_job_that_cannot_fit_says_so_first(demo, monkeypatch):
    monkeypatch.setenv("KGNEO_MEMORY_GB", "0.000001")
    for job in (demo.audit, lambda: demo.build(force=True)):
        with pytest.raises(kgneo.KgneoError, match=r"needs about .* GB"):
            job()


@pytest.mark.slow
def test_the_import_tool_gives_the_same_graph_and_replaces_nothing(graph, snapshot, monkeypatch, caplog):
    odd = [
        {"head": 'a"b,\\', "relation": 'KG_x"y', "tail": "nolan", "since": 2001},
        {"head": "titanic", "relation": "director", "tail": "cameron", "since": 1997},
        {"head": "titanic", "relation": "director", "tail": "cameron", "since": 2012},
        {"head": "titanic", "relation": "director", "tail": "cameron"},
    ]
    values = [(" a;b ", 1, "x|y"), ("two\nlines", 1.5, "z"), ("", datetime.date(2001, 2, 3), ""), ("\x1f", True, "是")]
    things = [
        {"id": f"t{n}", "name": name or "?", "mixed": mixed, "a:b": 1, "aliases": aliases, "types": "A;b", "w": n / 7}
        for n, (name, mixed, aliases) in enumerate(values)
    ]
    # The line of the name that these share is longer than the tool's usual buffer.
    things += [{"id": f"{n:0>1900}", "name": "Untitled"} for n in range(2_400)]
    given = {"entities": things, "triples": odd, "events": log.events()[:50]}
    graph.load(FOLDER, **given)
    monkeypatch.setattr(bulk, "LEAST_FACTS", 1)
    with kgneo.connect("imported") as imported, caplog.at_level("INFO", "kgneo"):
        counts = imported.load(FOLDER, **given).counts
        assert caplog.text.count("Importing") == 1
        assert counts["facts added"] == graph.status().counts["facts"]
        assert snapshot(imported) == snapshot(graph)
        assert imported.search("who directed inception").answer
        with imported.store.session() as session:
            session.run("MATCH (n) DETACH DELETE n").consume()
            session.run("CREATE (:Mine)").consume()
        imported.load(triples=odd)
        assert (caplog.text.count("Importing"), imported.store.value("MATCH (n:Mine) RETURN count(n)")) == (1, 1)
        imported.db.stop()
