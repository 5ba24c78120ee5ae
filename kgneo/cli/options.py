"""The options that commands share, each declared once, and what running a command involves."""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

import click

from kgneo.errors import ConfirmationError
from kgneo.graph import Graph, connect
from kgneo.results import Data

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value not in (None, False):
        context.meta[str(parameter.name)] = value


def repeated(*names: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(*names, multiple=True, metavar=metavar, help=help)


graph_option = click.option(
    "--graph", metavar="NAME", expose_value=False, callback=_remember, help="Use this managed graph."
)
common = together(
    graph_option,
    click.option("--json", is_flag=True, expose_value=False, callback=_remember, help="Print one JSON object."),
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask before destroying data.")
isa_option = repeated("--isa", metavar="RELATION", help="A relation that means 'is a kind of'.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run the batch work on this Dask cluster.")
k_option = click.option("-k", type=int, default=10, show_default=True, help="How many results.")
cypher_option = click.option(
    "--cypher",
    is_flag=True,
    expose_value=False,
    callback=_remember,
    help="Also print the Cypher that shows the answer.",
)
input_option = together(
    click.option("--input", "input_file", metavar="FILE", help="Answer each row of a table, as JSON lines."),
    scheduler_option,
    cypher_option,
)
language_option = click.option("--language", type=click.Choice(["zh", "en"]), help="Of the names and reasons.")
trusted_option = click.option("--trusted", is_flag=True, help="Leave out the facts that the audit suspects.")
filtering = together(
    repeated("--type", metavar="NAME", help="Only entities of this type or a subtype; | separates choices."),
    repeated("--where", metavar="'RELATION OP VALUE'", help="Only entities that pass, as in 'year>=2010'."),
)
asking = together(k_option, filtering, input_option, common)
reading = together(
    repeated("--column", metavar="OURS=THEIRS", help="Which column is which, by heading or number."),
    click.option("--separator", help="Between cells, such as ';' or tab."),
    click.option("--encoding", help="Such as gbk or latin-1."),
    click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    click.option("--quoting/--no-quoting", default=None, help="Whether quotes wrap cells or are plain text."),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2024."),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read 1,234."),
    click.option("--list-separator", help="Between the values in one cell.  [default: |]"),
    click.option("--skip-bad-rows", is_flag=True, help="Leave out bad rows, and report them."),
)


def method_option(choices: str) -> Callable[[F], F]:
    return click.option("--method", default="default", metavar="NAME", help=f"Instead of the default: {choices}.")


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
    from kgneo.cli.render import render, safe

    render(result)
    for text in shown.values():
        click.echo("\n" + safe(text, lines=True))


def choose(name: str, bearers: list[str]) -> int:
    from kgneo.cli.render import safe

    click.echo(safe("\n".join(f"  {at}  {one}" for at, one in enumerate(bearers, 1)), lines=True), err=True)
    return int(click.prompt(safe(f"Which {name}"), 1, type=click.IntRange(1, len(bearers)), err=True)) - 1


def confirmed(method: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Call a method that may destroy data, asking first where there is a terminal to ask on."""
    try:
        return method(*arguments, **options)
    except ConfirmationError as refusal:
        if not interactive():
            raise
        click.confirm(f"{refusal.effect} Go ahead?", abort=True, err=True)
        return method(*arguments, **options | {"yes": True})
