import hashlib
import json
import os
import socket
import stat
import threading
import urllib.request
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

import kgneo
from kgneo import ConfirmationError, InputError, ServerError
from kgneo.server import jars
from kgneo.server.managed import ManagedServer
from kgneo.store.connection import check_server_version


@pytest.fixture(scope="module")
def server(home):
    found = ManagedServer("lifecycle")
    yield found
    found.stop()


@pytest.mark.slow
def test_two_first_starts_give_one_private_server(server, launch):
    starts = [launch("db", "credentials", "--json", "--graph", server.name) for _ in range(2)]
    first, second = (json.loads(process.communicate()[0]) for process in starts)
    assert first == second
    process = server.process()
    listening = {one.laddr.ip for one in process.net_connections() if one.status == psutil.CONN_LISTEN}
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert first["password"] not in " ".join(process.cmdline())
    for path in (server.home, server.home / "password", server.home / "data"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(first["browser"]) as page:
        assert b"Neo4j Browser" in page.read()
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    with kgneo.connect(server.name) as graph:
        assert graph.store.value("SHOW SETTINGS 'dbms.usage_report.enabled' YIELD value") == "false"


@pytest.mark.slow
def test_a_stale_pid_and_a_busy_port(server):
    port = int(server.start().uri.rpartition(":")[2])
    assert server.stop()
    assert not server.stop()
    state = server.home / "server.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"pid": os.getpid(), "ready": True}))
    with socket.create_server(("127.0.0.1", port)), kgneo.connect(server.name) as graph:
        assert graph.status().uri != f"bolt://127.0.0.1:{port}"


@pytest.mark.slow
def test_dump_and_restore(server, snapshot, triples, tmp_path):
    with kgneo.connect(server.name) as graph:
        graph.load(triples=triples("a r b", "c r b"))
        graph.build()
        before = snapshot(graph)
        graph.db.dump(tmp_path / "备份.dump")
        graph.remove("a", yes=True)
        changed = snapshot(graph)
        with pytest.raises(ConfirmationError):
            graph.db.restore(tmp_path / "备份.dump")
        whole = (tmp_path / "备份.dump").read_bytes()
        (tmp_path / "cut.dump").write_bytes(whole[: len(whole) // 2])
        with pytest.raises(InputError, match="nothing was changed"):
            graph.db.restore(tmp_path / "cut.dump", yes=True)
        assert snapshot(graph) == changed
        graph.db.restore(tmp_path / "备份.dump", yes=True)
        assert snapshot(graph) == before
        assert graph.search("a")[0].id == "a"


@pytest.mark.slow
def test_a_read_only_server_answers_and_says_why_it_cannot_write(server, triples):
    with kgneo.connect(server.name) as graph:
        graph.load(triples=triples("a r b"))
    server.stop()
    (server.home / "conf" / "local.conf").write_text("server.databases.default_to_read_only=true\n")
    with kgneo.connect(server.name) as graph:
        assert graph.show("a").facts[0].tail == "b"
        for command in (graph.build, graph.adopt):
            with pytest.raises(ServerError, match="read-only"):
                command()


def test_connection_faults_say_which(credentials):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        faults = {
            "unreachable": {"uri": f"bolt://127.0.0.1:{unused.getsockname()[1]}"},
            "refused the password": {"uri": credentials.uri, "password": "wrong"},
            "no database 'other'": {"uri": credentials.uri, "password": credentials.password, "database": "other"},
            "Write it as bolt://": {"uri": "127.0.0.1:7474"},
        }
        for message, address in faults.items():
            with pytest.raises(ServerError, match=message), kgneo.connect(**address) as graph:
                graph.status()


def test_an_old_server_is_named():
    with pytest.raises(ServerError, match=r"too old: it is Neo4j/5\.9\.0"):
        check_server_version("Neo4j/5.9.0", "bolt://here")
    for agent in ("Neo4j/5.26.0", "Neo4j/5.27-aura", "Neo4j/2026.08.1"):
        check_server_version(agent, "bolt://here")


def test_a_graph_name_cannot_leave_the_home():
    with pytest.raises(InputError):
        kgneo.connect("../other")


def test_downloads_are_verified_and_resumed(tmp_path, monkeypatch):
    published = tmp_path / "repository" / "org" / "demo" / "part" / "1" / "part-1.jar"
    published.parent.mkdir(parents=True)
    lock = tmp_path / "test.lock"
    lock.write_text(f"org.demo:part:1: 5 {hashlib.sha256(b'whole').hexdigest()}\n")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "repository")
    ) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("KGNEO_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("KGNEO_MAVEN_URL", f"http://127.0.0.1:{mirror.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        with pytest.raises(ServerError, match="Could not download"):
            jars.install(lock)
        published.write_bytes(b"who")
        with pytest.raises(ServerError, match="SHA-256"):
            jars.install(lock)
        assert not list(tmp_path.glob("cache/*/lib/*"))
        published.write_bytes(b"whole")
        assert (jars.install(lock) / "lib" / "org.demo-part-1.jar").read_bytes() == b"whole"
        mirror.shutdown()
