"""The few commands that do more on a terminal than print their result."""

import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

import click

from kgneo.cli.options import emit, graph, interactive, print_json, wants_json
from kgneo.demo import NEXT_STEPS, QUESTIONS
from kgneo.errors import InputError
from kgneo.graph import Graph
from kgneo.ingest.options import many
from kgneo.language.messages import message
from kgneo.progress import for_terminal
from kgneo.results import Critique


class Dialogue(NamedTuple):
    """`run` takes the place of calling the method. `options` are those that only the dialogue reads."""

    run: Callable[..., None]
    options: tuple[Any, ...] = ()


def demo() -> None:
    """Fill the demo, and show what to try."""
    steps = [f"kgneo {step} --graph demo" for step in NEXT_STEPS]
    if click.get_current_context().meta.get("graph", "demo") != "demo":
        click.echo(for_terminal(message("cli.demo_graph")), err=True)
    with graph().demo() as filled:
        browser = filled.db.browser()
        if wants_json():
            print_json({"counts": filled.status().counts, "next": steps, "browser": browser})
            return
        for question in QUESTIONS:
            click.secho(f"\n$ kgneo search '{question}' -k 5 --graph demo", bold=True)
            emit(filled.search(question, k=5))
    click.echo(for_terminal(message("cli.demo_next", steps="\n  ".join(steps), browser=browser)))


def adopt(yes: bool, **options: Any) -> None:
    """Show the proposal, and ask before taking it."""
    chosen = graph()
    if interactive() and not (yes or options["dry_run"] or wants_json()):
        proposing: dict[str, Any] = options | {"dry_run": True}
        emit(chosen.adopt(**proposing))
        click.confirm(for_terminal(message("cli.adopt_this_way")), True, True, err=True)
    emit(chosen.adopt(**options))


def critique(**options: Any) -> None:
    """Go on taking remarks, until the reply is empty. With no terminal, print the command for the next turn."""
    chosen = graph()
    turn: Critique | None = chosen.critique(**options)
    while turn is not None:
        emit(turn)
        if wants_json() or not turn.results:
            return
        if not interactive():
            kept = {"user": many(options["user"]), "type": options["type"], "where": turn.where, "skip": turn.skip}
            carried = [f"--{name} {shlex.quote(value)}" for name, values in kept.items() for value in values]
            click.echo(for_terminal(message("cli.next_critique", options=" ".join(carried))), err=True)
            return
        turn = _next_turn(chosen, turn, options)


def _next_turn(chosen: Graph, last: Critique, options: dict[str, Any]) -> Critique | None:
    prompt = for_terminal(message("cli.pick"))
    while reply := click.prompt(prompt, "", show_default=False, err=True):
        number, _, remark = reply.strip().partition(" ")
        try:
            if not number.isdecimal() or not 0 < int(number) <= len(last):
                raise InputError(message("cli.start_with_number", count=len(last)))
            picked, remarks = last[int(number) - 1].id, [remark] if remark else []
            changed: dict[str, Any] = {"entity": picked, "say": remarks, "where": last.where, "skip": last.skip}
            return chosen.critique(**options | changed)
        except InputError as error:
            click.echo(for_terminal(error), err=True)
    return None


DIALOGUES = {
    "demo": Dialogue(demo),
    "adopt": Dialogue(adopt, (click.option("--yes", "-y", is_flag=True, help="Take the proposal without asking."),)),
    "critique": Dialogue(critique),
}
