"""Run Neo4j's admin tool, and pass on the cause when it fails."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from kgneo.errors import ServerError
from kgneo.language.messages import message
from kgneo.server import config

MAIN_CLASS = "org.neo4j.cli.AdminTool"
# How much of the end of the admin tool's output goes into an error.
OUTPUT_CHARACTERS = 600
# Lines of that output that name no cause: blank ones, progress, and the frames of a stack trace.
_NOISE = re.compile(r"\s*($|Files: |at |\.\.\.|Run with '--verbose')")


def run(command: Sequence[str], home: Path, arguments: Sequence[str]) -> None:
    """The tool prints some causes on its standard output, so both streams are read."""
    done = subprocess.run(
        [*command, *arguments],
        env=config.java_environment(home),
        cwd=home,
        umask=0o077,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        lines = [line for line in done.stdout.splitlines() if not _NOISE.match(line)]
        cause = " ".join(lines)[-OUTPUT_CHARACTERS:]
        raise ServerError(message("server.admin_failed", command=" ".join(arguments[:2]), cause=cause))
