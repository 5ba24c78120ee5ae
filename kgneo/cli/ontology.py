"""Commands that extend the taxonomy, and that put an entity into words."""

from typing import Any

import click

from kgneo.cli.ask import ask
from kgneo.cli.options import asking, common, emit, graph, input_option, k_option, language_option, method_option


@click.command(epilog="Example: kgneo attach 'war film' --description 'a film about a war'")
@click.argument("text", required=False)
@click.argument("about", metavar="[DESCRIPTION]", required=False)
@click.option("--description", help="What the term means.")
@asking
def attach(about: str | None, **options: Any) -> None:
    """Find where a new term belongs in the taxonomy. Nothing is changed."""
    ask("attach", options | {"description": about or options["description"]}, ["text"], ("description",))


@click.command(epilog="Example: kgneo propose")
@k_option
@common
def propose(**options: Any) -> None:
    """List new terms from queries and titles, each with its likeliest parent."""
    emit(graph().propose(**options))


@click.command(epilog="Example: kgneo accept 'nolan films' --parent Film")
@click.argument("terms", nargs=-1, required=True)
@click.option("--parent", metavar="ENTITY", help="Instead of the proposed one.")
@click.option("--reject", is_flag=True, help="Never propose these again.")
@common
def accept(**options: Any) -> None:
    """Make proposed terms concepts of the graph."""
    emit(graph().accept(**options))


@click.command(epilog="Example: kgneo describe Inception")
@click.argument("entity", required=False)
@method_option("plain sentences, or nklm with no guard on what it says")
@language_option
@input_option
@common
def describe(**options: Any) -> None:
    """Describe an entity from its facts, and show which fact each copied word came from."""
    ask("describe", options, ["entity"])


COMMANDS = (describe, attach, propose, accept)
