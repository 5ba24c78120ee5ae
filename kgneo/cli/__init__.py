"""The command line, made from the commands' declarations: parse, call `Graph`, render."""

import io
import logging
import os
import sys

import click

from kgneo.cli.db import db
from kgneo.cli.interrupts import quiet_interrupts
from kgneo.cli.making import Declared
from kgneo.cli.options import graph_option
from kgneo.errors import KgneoError, full_disk_explained
from kgneo.graph import COMMANDS, JOBS
from kgneo.language.messages import message
from kgneo.language.preference import locale_language
from kgneo.memory import collect_rarely
from kgneo.progress import Terminal, TerminalFormatter, for_terminal, log


class ByJob(click.Group):
    """Lists the commands under the heading of their job."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {job: [command.name for command in commands] for job, commands in JOBS.items()}
        sections["Set up"] = [name for name in self.commands if name not in COMMANDS]
        width = max(map(len, self.commands))
        for heading, names in sections.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(100)) for name in names])


@click.group(cls=ByJob, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="kgneo")
@graph_option
def cli() -> None:
    """Search, recommend from and audit a Neo4j knowledge graph and its click log, in Chinese and English.

    Start with `kgneo demo`. Commands use the server at NEO4J_URI, or else one that kgneo runs for you.
    """


@cli.command(epilog='Example: eval "$(kgneo completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that lets a shell complete commands and options."""
    from click.shell_completion import shell_complete

    shell_complete(cli, {}, "kgneo", "_KGNEO_COMPLETE", f"{shell}_source")


cli.add_command(db)
for command in COMMANDS.values():
    cli.add_command(Declared(command))


def main() -> None:
    # The matrices of one question are tiny: a pool of BLAS threads only adds to start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    Terminal.language = locale_language()
    handler = logging.StreamHandler()
    handler.setFormatter(TerminalFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    try:
        with quiet_interrupts(), full_disk_explained():
            cli(prog_name="kgneo")
    except KgneoError as error:
        from kgneo.cli.terminal import safe

        sys.exit(safe(for_terminal(message("cli.error", cause=error)), lines=True))
