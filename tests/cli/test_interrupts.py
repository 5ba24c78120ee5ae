import subprocess
import sys

import pytest

SLOW_COMMAND = """
import os, signal, sys, threading
import duckdb
from kgneo.cli import cli, main

@cli.command()
def slow():
    connection = duckdb.connect(config={"threads": 1})
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    connection.execute("SELECT sum(hash(i)) FROM range(1000000000000) AS numbers(i)").fetchall()

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv = ["kgneo", "slow"]
main()
"""


@pytest.mark.slow
def test_ctrl_c_inside_duckdb_prints_no_traceback():
    done = subprocess.run([sys.executable, "-c", SLOW_COMMAND], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.strip()) == (1, "Aborted!")
