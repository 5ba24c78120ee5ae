"""kgneo on machines with less than a developer's: little memory, no OpenMP, no folder to cache in."""

import errno
import hashlib
import os
import subprocess
import sys

import pytest

from kgneo import InputError, KgneoError, ServerError, connect, memory
from kgneo.language import vectors
from kgneo.server import config

GIGABYTE = 10**9
WITHOUT_OPENMP = """
import ctypes, pathlib
load, maps = ctypes.CDLL.__init__, pathlib.Path("/proc/self/maps")

def load_as_if_the_system_had_no_openmp(self, name, *arguments, **options):
    if "lib_lightgbm" in str(name) and "(deleted)" not in maps.read_text():
        raise OSError("libgomp.so.1: cannot open shared object file")
    load(self, name, *arguments, **options)

ctypes.CDLL.__init__ = load_as_if_the_system_had_no_openmp
import numpy
from kgneo.maths import lambdamart

lightgbm, features = lambdamart.library(), numpy.arange(200.0)[:, None]
model = lightgbm.train({"verbosity": -1, "num_threads": 2}, lightgbm.Dataset(features, features[:, 0]), 20)
assert model.predict([[0.0]]) < model.predict([[199.0]])
assert "/libgomp.so.1" not in maps.read_text(), "the system's library was used"
"""


@pytest.mark.parametrize(
    ("own", "group", "names"),
    [
        ("0::/", ".", ("memory.max", "memory.current", "inactive_file")),
        ("0::/pods/app", "pods", ("memory.max", "memory.current", "inactive_file")),
        ("4:memory:/docker/1f", "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")),
    ],
)
def test_a_containers_limit_counts(tmp_path, write, monkeypatch, own, group, names):
    (tmp_path / group).mkdir(exist_ok=True)
    write(f"{group}/{names[0]}", "100000000\n")
    write(f"{group}/{names[1]}", "70000000\n")
    write(f"{group}/memory.stat", f"anon 1\n{names[2]} 20000000\n")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", write("own", f"5:cpu:/\n{own}\n"))
    assert memory.measure() == (0.1 * GIGABYTE, 0.05 * GIGABYTE)
    with pytest.raises(KgneoError, match=r"0\.05 GB are free"):
        memory.afford("The job", 0.06 * GIGABYTE)


def test_the_heap_is_set_in_local_conf(write):
    lines = (
        "server.memory.heap.max_size = 1.5G\n#server.memory.heap.initial_size=9g\nserver.jvm.additional=-XX:+UseG1GC"
    )
    assert config.java_options(write("local.conf", lines, "utf-8-sig")) == ["-Xmx1536m", "-XX:+UseG1GC"]
    assert "-Xmx65536m" in config.java_options(write("local.conf", "server.memory.heap.initial_size=64g"))
    with pytest.raises(InputError, match="max_size=lots is not a size"):
        config.java_options(write("local.conf", "server.memory.heap.max_size=lots"))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux's loader")
def test_lightgbm_runs_without_the_systems_openmp():
    subprocess.run([sys.executable, "-c", WITHOUT_OPENMP], check=True)


@pytest.mark.slow
def test_kernels_compile_with_no_folder_to_cache_in(write, tmp_path):
    kernel = write("kernel.py", "from kgneo.maths.compiled import exact\nprint(exact(lambda x: x + 1)(1))")
    # Even root cannot make a folder in a file's place.
    blocked = str(write("__pycache__", "") / "cache")
    folders = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), blocked)
    assert subprocess.check_output([sys.executable, kernel], env=os.environ | folders).strip() == b"2"


def test_the_word_vectors_are_those_that_the_linker_was_fitted_to():
    assert hashlib.sha256(vectors._model()[1].tobytes()).hexdigest().startswith("21ac5fc44ec35934")


@pytest.mark.slow
@pytest.mark.parametrize("call", [lambda graph: graph.status(), lambda graph: graph.db.start()])
def test_a_full_disk_is_explained_in_python(tmp_path, monkeypatch, call):
    def write_on_a_full_disk(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("pathlib.Path.write_text", write_on_a_full_disk)
    with connect("full", home=tmp_path) as graph, pytest.raises(ServerError, match=r"disk is full.*Make room"):
        call(graph)
