"""`db restore` and `db dump` lose nothing, whatever the file holds and whenever they are killed."""

import itertools
import tarfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import kgneo
from kgneo import InputError, ServerError
from kgneo.server.swap import PARTS, Swap, scratch_folder, sweep


@pytest.fixture(scope="module")
def managed(home):
    with kgneo.connect("backups") as graph:
        yield graph
        graph.db.stop()


def ids(graph):
    return sorted(graph.store.value("MATCH (n:KgEntity) RETURN collect(n.kg_id)"))


def leftovers(graph):
    return [path.name for path in graph.db.server.home.iterdir() if path.name.startswith(("scratch", "replaced"))]


@pytest.mark.slow
def test_a_dump_that_unpacks_but_does_not_start_changes_nothing(managed, triples, tmp_path):
    managed.load(triples=triples("a r b"))
    # As with a dump of Neo4j 4.x, the admin tool reads the store's header and is content; the server is not.
    with tarfile.open(tmp_path / "old.dump", "w:gz", format=tarfile.USTAR_FORMAT) as archive:
        archive.add(managed.db.server.home / "data" / "databases" / "neo4j" / "neostore", "neostore")
    with pytest.raises(InputError, match="does not start, so nothing was changed"):
        managed.db.restore(tmp_path / "old.dump", yes=True)
    assert (ids(managed), leftovers(managed)) == (["a", "b"], [])


def test_a_killed_server_is_dumped_and_a_killed_restore_is_finished(managed, triples, launch, tmp_path, monkeypatch):
    managed.load(triples=triples("a r b"))
    with monkeypatch.context() as windows:
        windows.setattr(psutil.Process, "terminate", psutil.Process.kill)
        managed.db.dump(tmp_path / "whole.dump")
    managed.load(triples=triples("c r b"))
    restoring = launch("db", "restore", tmp_path / "whole.dump", "--yes", "--graph", "backups")
    while not Swap(managed.db.server.home).is_whole:
        assert restoring.poll() is None
        time.sleep(0.01)
    restoring.kill()
    restoring.communicate()
    managed.close()
    assert (ids(managed), leftovers(managed)) == (["a", "b"], [])
    assert [path.name for path in tmp_path.iterdir()] == ["whole.dump"]


@pytest.mark.slow
def test_a_log_that_a_full_disk_tore_loses_no_whole_transaction(managed, triples):
    managed.load(triples=triples("a r b", "d r b"))
    before, server = ids(managed), managed.db.server
    process = server.process()
    process.kill()
    process.wait()
    newest = max((server.home / "data" / "transactions" / "neo4j").glob("neostore.transaction.db.*"))
    with newest.open("ab") as torn:
        torn.write(b"\x7f" * 10_000)
    managed.close()
    assert ids(managed) == before
    assert list(server.home.glob("data/**/corrupted-*.zip"))


@pytest.mark.slow
def test_the_admin_tools_cause_is_passed_on(managed, tmp_path):
    managed.db.start()
    with pytest.raises(ServerError, match="Database does not exist: other"):
        managed.db.server.admin("database", "dump", "other", f"--to-path={tmp_path}")


class KilledError(Exception):
    pass


@pytest.mark.parametrize(("first", "second"), list(itertools.product(range(5), repeat=2)))
def test_a_swap_and_its_undoing_may_be_killed_before_any_rename(tmp_path, monkeypatch, first, second):
    for data, age in (("data", "old"), ("incoming", "new")):
        for part in PARTS:
            (tmp_path / data / part / "neo4j").mkdir(parents=True)
            (tmp_path / data / part / "neo4j" / age).touch()
    swap, rename = Swap(tmp_path), Path.rename

    def killed_after(renames, step):
        def counted(path, target):
            if next(count) == renames:
                raise KilledError
            return rename(path, target)

        count = itertools.count()
        with monkeypatch.context() as patch, suppress(KilledError):
            patch.setattr(Path, "rename", counted)
            step()

    def ages():
        return [path.name for path in (tmp_path / "data").glob("*/neo4j/*")]

    for renames, step in ((first, lambda: swap.begin(tmp_path / "incoming")), (second, swap.undo)):
        killed_after(renames, step)
        assert swap.is_whole == (ages() == ["new", "new"])
    if swap.is_open:
        swap.undo()
    assert (ages(), swap.is_open) == (["old", "old"], False)


def test_only_scratch_folders_that_nobody_holds_are_swept(tmp_path):
    with scratch_folder(tmp_path) as held:
        (tmp_path / "scratch-abandoned").mkdir()
        sweep(tmp_path)
        assert [path for path in tmp_path.iterdir() if path.is_dir()] == [held]
    assert not list(tmp_path.iterdir())
