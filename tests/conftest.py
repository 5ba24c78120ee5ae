"""Every test runs against a real Neo4j of the suite's own: a container where Docker runs, or else a managed one."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from hypothesis import settings

import kgneo
from kgneo.graph.demo import fill
from kgneo.server.address import Credentials
from kgneo.server.managed import ManagedServer
from kgneo.store.writer import writing

IMAGE = "neo4j:5.26.30-community"
RESTORE = """UNWIND $nodes AS row CREATE (n:$(row[0])) SET n = row[1] WITH collect(n) AS made
UNWIND $edges AS row WITH row, made[row[0]] AS a, made[row[1]] AS b CREATE (a)-[r:$(row[2])]->(b) SET r = row[3]"""
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
# The suite's servers live for minutes, and never repay Java's optimiser, its checks of classes or a large heap.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Xmx1g"
# Each of pytest's workers has one core, on which a pool of threads would only spin.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
# The command line speaks the locale's language.
os.environ["LANGUAGE"] = "en"
MOST_WORKERS = 4


def pytest_xdist_auto_num_workers(config):
    """Each worker starts a server, which a few named files would not repay."""
    return 0 if config.option.file_or_dir else min(os.cpu_count() or 1, MOST_WORKERS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is `quick` unless it uses the suite's server or is marked `slow`.

    Workers take a file at a time. Files with slow tests go first, so that no worker ends long after the others.
    """
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)
    for item in items:
        if "credentials" not in item.fixturenames and not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.quick)


@pytest.fixture(autouse=True)
def quick_tests_start_no_server(request, monkeypatch):
    if request.config.getoption("markexpr") == "quick":
        monkeypatch.setattr(ManagedServer, "start", lambda _: pytest.fail("It starts a server: mark it `slow`."))


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test can reach a user's graph, and no server outlives the suite."""
    folder = tmp_path_factory.mktemp("图 home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("KGNEO_HOME", str(folder))
        patch.setenv("_JAVA_OPTIONS", JAVA_OPTIONS)
        yield folder
        for graph in folder.iterdir():
            ManagedServer(graph.name).stop()


def docker_runs():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def container():
    from testcontainers.community.neo4j import Neo4jContainer

    with Neo4jContainer(IMAGE) as server:
        yield Credentials(server.get_connection_url(), server.username, server.password)


@pytest.fixture(scope="session")
def credentials(home):
    if docker_runs():
        with container() as found:
            yield found
    else:
        server = ManagedServer("suite")
        # Tests empty and refill the graph, after each of which the server would plan every query anew.
        (server.home / "conf").mkdir(parents=True)
        (server.home / "conf" / "local.conf").write_text("dbms.cypher.min_replan_interval=1h\n")
        yield server.start()


class Suite:
    """The one database that tests share. The demo is loaded again only after a test has replaced it."""

    def __init__(self, credentials):
        self.graph = kgneo.connect(uri=credentials.uri, username=credentials.username, password=credentials.password)
        self.holds_demo = False
        self._copy = None

    def cypher(self, text, **parameters):
        with self.graph.store.session() as session:
            return [record.values() for record in session.run(text, parameters)]

    def empty(self):
        self.holds_demo = False
        self.cypher("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS")
        return self.graph

    def demo(self):
        """It is built once. After that it is copied back, which takes a fraction of the time."""
        if not self._copy:
            nodes = fill(self.empty()).store.read("MATCH (n) RETURN id(n), labels(n), properties(n)")
            places = {node[0]: at for at, node in enumerate(nodes)}
            edges = self.cypher("MATCH (a)-[r]->(b) RETURN id(a), id(b), type(r), properties(r)")
            self._copy = {
                "nodes": [[labels, values] for _, labels, values in nodes],
                "edges": [[places[head], places[tail], *rest] for head, tail, *rest in edges],
            }
        elif not self.holds_demo:
            with writing(self.graph.store):
                pass  # A writer brings back any index that a test dropped.
            self.empty().close()
            self.cypher(RESTORE, **self._copy)
        self.holds_demo = True
        return self.graph


@pytest.fixture(scope="session")
def suite(credentials):
    found = Suite(credentials)
    yield found
    found.graph.close()


@pytest.fixture
def graph(suite):
    """An empty graph."""
    return suite.empty()


@pytest.fixture
def demo(suite):
    """The demo graph, for tests that only read."""
    return suite.demo()


@pytest.fixture
def own_demo(suite, demo):
    """The demo graph, for a test that changes it."""
    suite.holds_demo = False
    return demo


@pytest.fixture
def cypher(suite):
    return suite.cypher


@pytest.fixture
def snapshot():
    """Everything in a database, in a form that does not depend on internal ids."""

    def take(graph, skip=("KgGraph", "KgLock"), hide=()):
        def frozen(labels, properties):
            return repr((sorted(labels), sorted(item for item in properties.items() if item[0] not in hide)))

        read = graph.store.read
        nodes = {
            node: frozen(labels, properties)
            for node, labels, properties in read("MATCH (n) RETURN id(n), labels(n), properties(n)")
            if not set(labels) & set(skip)
        }
        edges = read("MATCH (a)-[r]->(b) RETURN id(a), type(r), properties(r), id(b)")
        return sorted(nodes.values()), sorted((nodes[a], frozen([kind], own), nodes[b]) for a, kind, own, b in edges)

    return take


@pytest.fixture
def write(tmp_path):
    """Write a file, and return its path."""

    def write_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def triples():
    """Rows from lines of `head relation tail`."""
    return lambda *lines: [dict(zip(("head", "relation", "tail"), line.split(), strict=True)) for line in lines]


@pytest.fixture(scope="session")
def launch(credentials):
    """Start the real command, pointed at the suite's server unless --graph says otherwise."""

    def start(*arguments, **environment):
        own = {
            "NEO4J_URI": credentials.uri,
            "NEO4J_USERNAME": credentials.username,
            "NEO4J_PASSWORD": credentials.password,
        }
        return subprocess.Popen(
            [sys.executable, "-m", "kgneo", *map(str, arguments)],
            env=os.environ | own | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    return start


@pytest.fixture
def run(launch):
    """Run the real command, check its exit status, and return what it printed."""

    def finish(*arguments, status=0, **environment):
        process = launch(*arguments, **environment)
        output, messages = process.communicate(timeout=600)
        assert process.returncode == status, messages
        assert "Traceback" not in messages
        return subprocess.CompletedProcess(arguments, status, output, messages)

    return finish
