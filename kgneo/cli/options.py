"""The options that belong to the command line itself, and how it connects, asks and prints."""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

import click

from kgneo.errors import ConfirmationError
from kgneo.graph import Graph, connect
from kgneo.language.messages import message
from kgneo.progress import for_terminal
from kgneo.results import Data

T = TypeVar("T")


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value not in (None, False):
        context.meta[str(parameter.name)] = value


graph_option = click.option(
    "--graph", metavar="NAME", expose_value=False, callback=_remember, help="Use this managed graph."
)
json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember, help="Print one JSON object."
)
cypher_option = click.option(
    "--cypher",
    is_flag=True,
    expose_value=False,
    callback=_remember,
    help="Also print the Cypher that shows the answer.",
)
input_option = click.option("--input", "input_file", metavar="FILE", help="Answer each row of a table, as JSON lines.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Answer the rows on this Dask cluster.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask before destroying data.")


def common(function: Callable[..., None]) -> Callable[..., None]:
    return graph_option(json_option(function))


def graph() -> Graph:
    """The graph that the command line chose. It is closed when the command ends."""
    # The driver imports these if they are installed, which takes longer than a search. No command needs that.
    hidden = {"pandas", "pyarrow"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import_module("neo4j")
    for name in hidden:
        del sys.modules[name]
    context = click.get_current_context()
    return context.with_resource(connect(context.meta.get("graph")))


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def print_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def emit(result: Data) -> None:
    shown = {"cypher": result.to_cypher()} if click.get_current_context().meta.get("cypher") else {}
    if wants_json():
        print_json(result.to_dict() | shown)
        return
    from kgneo.cli.render import render
    from kgneo.cli.terminal import safe

    render(result)
    for text in shown.values():
        click.echo("\n" + safe(text, lines=True))


def choose(name: str, candidates: list[str]) -> int:
    from kgneo.cli.terminal import safe

    click.echo(
        safe("\n".join(f"  {at}  {candidate}" for at, candidate in enumerate(candidates, 1)), lines=True), err=True
    )
    return (
        int(
            click.prompt(
                safe(for_terminal(message("cli.which", name=name))),
                1,
                type=click.IntRange(1, len(candidates)),
                err=True,
            )
        )
        - 1
    )


def confirmed(method: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    """Call a method that may destroy data, asking first where there is a terminal to ask on."""
    try:
        return method(*arguments, **options)
    except ConfirmationError as refusal:
        if not interactive():
            raise
        click.confirm(for_terminal(message("cli.go_ahead", effect=refusal.effect)), abort=True, err=True)
        return method(*arguments, **options | {"yes": True})
