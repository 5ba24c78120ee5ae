"""`kgneo db`: the managed server."""

from dataclasses import asdict

import click

from kgneo.cli.options import common, confirmed, graph, graph_option, interactive, print_json, wants_json, yes_option
from kgneo.language.messages import message
from kgneo.progress import for_terminal


def _say(text: str, **fields: object) -> None:
    if wants_json():
        print_json(fields)
    else:
        click.echo(for_terminal(text))


@click.group()
@graph_option
def db() -> None:
    """Start, stop, open and back up the managed Neo4j."""


@db.command(epilog="Example: kgneo db start --graph demo")
@common
def start() -> None:
    """Start the server, and leave it running."""
    server = graph().db.start()
    _say(message("cli.running", uri=server.uri, browser=server.browser), uri=server.uri, browser=server.browser)


@db.command(epilog="Example: kgneo db stop --graph demo")
@common
def stop() -> None:
    """Stop the server. Its data stays."""
    stopped = graph().db.stop()
    _say(message("cli.stopped") if stopped else message("cli.not_running"), stopped=stopped)


@db.command(epilog="Example: kgneo db browser --graph demo")
@common
def browser() -> None:
    """Open Neo4j Browser. `kgneo db credentials` prints the password."""
    address = graph().db.browser()
    _say(address, browser=address)
    if interactive():
        click.echo(for_terminal(message("cli.log_in")), err=True)
        click.launch(address)


@db.command(epilog="Example: kgneo db credentials --json")
@common
def credentials() -> None:
    """Print the address, user name and password, for Browser or a Bolt app."""
    server = asdict(graph().db.credentials())
    _say("\n".join(f"{name:9}{value}" for name, value in server.items() if value), **server)


@db.command(epilog="Example: kgneo db queries cypher/")
@click.argument("folder")
@common
def queries(folder: str) -> None:
    """Write the queries for Bolt apps, and Browser's style sheet, guide and saved queries."""
    files = list(map(str, graph().db.queries(folder)))
    _say("\n".join(files), files=files)


@db.command(epilog="Example: kgneo db dump backup.dump")
@click.argument("file")
@yes_option
@common
def dump(file: str, yes: bool) -> None:
    """Write the whole graph, models included, to one file. The server is down meanwhile."""
    confirmed(graph().db.dump, file, yes=yes)
    _say(message("cli.wrote", file=file), file=file)


@db.command(epilog="Example: kgneo db restore backup.dump --graph copy")
@click.argument("file")
@yes_option
@common
def restore(file: str, yes: bool) -> None:
    """Replace the graph with a dump."""
    confirmed(graph().db.restore, file, yes=yes)
    _say(message("cli.restored", file=file), file=file)
