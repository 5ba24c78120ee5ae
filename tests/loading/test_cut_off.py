"""Commands that are killed, or that run out of room: nothing is lost or left behind, and a rerun finishes."""

import sys
import time

import psutil
import pytest

import kgneo
from kgneo.scratch import Scratch, sweep

EVENTS = 60_000
WITHOUT = ("KgGraph", "KgLock", "KgModel")


@pytest.fixture
def long_log(write):
    rows = (f"u{number % 997},i{number % 89},{1_700_000_000 + number}\n" for number in range(EVENTS))
    return write("long.csv", "user,item,time\n" + "".join(rows))


@pytest.fixture
def temporary(tmp_path):
    folder = tmp_path / "temporary"
    folder.mkdir()
    return folder


def kill_when(process, has_happened):
    while not has_happened():
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)
    process.kill()
    process.communicate()


def test_the_copy_of_the_log_that_a_kill_leaves_goes_with_the_next_command(graph, launch, run, long_log, temporary):
    for command in (("load", "--events", long_log), ("forget", "--user", "u1", "--yes")):
        kill_when(launch(*command, TMPDIR=str(temporary)), lambda: any(temporary.glob("*/*")))
        assert any(temporary.glob("*/*"))
        run(*command, TMPDIR=str(temporary))
        assert list(temporary.iterdir()) == []
    assert graph.status().counts["events"] == EVENTS - len(range(1, EVENTS, 997))


def test_a_sweep_spares_folders_that_are_in_use_or_not_ours(temporary):
    (temporary / "kgneo-scratch-notes").mkdir()
    with Scratch(temporary) as folder:
        sweep(temporary)
        assert folder.is_dir()
    assert [path.name for path in temporary.iterdir()] == ["kgneo-scratch-notes"]


@pytest.mark.parametrize("command", [("recommend", "--all"), ("audit",)])
def test_a_killed_batch_job_is_finished_by_a_rerun(own_demo, launch, cypher, snapshot, command):
    def finish():
        own_demo.audit() if command == ("audit",) else own_demo.recommend(all=True)
        return snapshot(own_demo, WITHOUT)

    def version():
        return cypher("MATCH (graph:KgGraph) RETURN graph.kg_version")

    own_demo.clean()
    own_demo.build()
    unbroken = finish()
    own_demo.clean()
    own_demo.build()
    built = version()
    kill_when(launch(*command), lambda: version() != built)
    assert finish() == unbroken


@pytest.mark.skipif(sys.platform != "linux", reason="It limits the size of a running process's files.")
def test_no_room_for_temporary_files_is_explained(graph, launch, long_log, temporary):
    for command, rerun in (
        (("load", "--events", long_log), lambda: graph.load(events=long_log)),
        (("build",), graph.build),
    ):
        process = launch(*command, TMPDIR=str(temporary))
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (20_000, 20_000))
        messages = process.communicate()[1]
        assert (process.returncode, "TMPDIR" in messages, "Traceback" in messages) == (1, True, False), messages
        assert list(temporary.iterdir()) == []
        rerun()
    status = graph.status()
    assert (status.counts["events"], status.stale) == (EVENTS, False)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It limits the size of a running process's files.")
def test_a_server_whose_disk_filled_in_the_middle_of_a_write_recovers(graph, triples, snapshot):
    facts = triples(*(f"e{number % 701} r e{number % 997}" for number in range(8_000)))
    steps = [lambda target: target.load(triples=facts), lambda target: target.build()]
    with kgneo.connect("filled") as filled:
        for target in (graph, filled):
            target.load(triples=triples("first knows second"))
        server = filled.db.server
        for step in steps:
            step(graph)
            logs = (server.home / "data" / "transactions" / "neo4j").glob("neostore.transaction.db.*")
            limit = max(logs).stat().st_size + 700_000
            server.process().rlimit(psutil.RLIMIT_FSIZE, (limit, psutil.RLIM_INFINITY))
            with pytest.raises(kgneo.ServerError):
                step(filled)
            # With room again, a server that is stopping writes more of the failed transaction after its broken end.
            server.process().rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
            filled.close()
            server.stop()
            step(filled)
        assert not filled.status().stale
        assert snapshot(filled, WITHOUT, hide=["kg_pagerank"]) == snapshot(graph, WITHOUT, hide=["kg_pagerank"])
    server.stop()
