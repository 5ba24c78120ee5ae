"""The command line: parse, call `Graph`, render."""

import io
import logging
import os
import sys

import click

from kgneo.cli import ask, audit, behaviour, data, db, ontology, recommend
from kgneo.cli.options import graph_option
from kgneo.errors import KgneoError
from kgneo.progress import log


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="kgneo")
@graph_option
def cli() -> None:
    """Search and explore a Neo4j knowledge graph, in Chinese and English.

    Start with `kgneo demo`. Commands use the server at NEO4J_URI, or else one that kgneo runs for you.
    """


for command in (
    *data.COMMANDS,
    *ask.COMMANDS,
    *behaviour.COMMANDS,
    *recommend.COMMANDS,
    *ontology.COMMANDS,
    *audit.COMMANDS,
    db.db,
):
    cli.add_command(command)


def main() -> None:
    # The matrices of one question are tiny: a pool of BLAS threads only adds to start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    try:
        cli(prog_name="kgneo")
    except KgneoError as error:
        from kgneo.cli.render import safe

        sys.exit(f"Error: {safe(str(error), lines=True)}")
