"""Run the benchmarks at a tiny size, on generated data, to show that they still run. Their figures mean nothing.

Name a benchmark, and any of its tables, to run only that: `python benchmarks/tiny.py recommend films`.
"""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import stand_ins

from kgneo.server.managed import ManagedServer

FOLDER = Path(__file__).parent
# Every other file here is only imported.
BENCHMARKS = (
    "answer_quality",
    "audit",
    "behaviour",
    "explore_quality",
    "file_checks",
    "language",
    "recommend",
    "scale",
    "search_quality",
    "store_speed",
)


def failures(runs, scratch):
    """Run each benchmark with its further arguments, and return the names of those that failed."""
    data, home = scratch / "data", scratch / "home"
    stand_ins.write(data)
    own = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    own |= {"KGNEO_HOME": str(home), datasets.TINY_VARIABLE: "1"}
    failed = []
    try:
        for name, *arguments in runs:
            print(f"== {name}", flush=True)
            if subprocess.run([sys.executable, FOLDER / f"{name}.py", data, *arguments], env=own).returncode:
                failed.append(name)
    finally:
        for graph in home.glob("*"):
            ManagedServer(graph.name, home).stop()
    return failed


if __name__ == "__main__":
    for path in sorted(FOLDER.glob("*.py")):
        import_module(path.stem)
    with TemporaryDirectory() as folder:
        failed = failures([sys.argv[1:]] if sys.argv[1:] else [[name] for name in BENCHMARKS], Path(folder))
    if failed:
        sys.exit(f"These benchmarks failed: {', '.join(failed)}")
