"""Commands that recommend."""

import shlex
from typing import Any

import click

from kgneo.cli.ask import ask
from kgneo.cli.options import (
    asking,
    common,
    emit,
    filtering,
    graph,
    input_option,
    interactive,
    k_option,
    language_option,
    method_option,
    repeated,
    together,
    trusted_option,
    wants_json,
)
from kgneo.errors import InputError
from kgneo.ingest.options import many

_whom = together(
    click.argument("named", metavar="[USER]", nargs=-1),
    click.option("--user", metavar="ID", help="For this user."),
    repeated("--like", metavar="ITEM", help="For someone who likes these."),
    click.option("--all", is_flag=True, help="For every user."),
    language_option,
)


class Listing(click.Command):
    """The words after `--like A`, `--dislike A` or `--skip A` are more values of that option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = name if (name := word.partition("=")[0]) in ("--like", "--dislike", "--skip") else ""
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)


def _ask(command: str, named: tuple[str, ...], options: dict[str, Any]) -> None:
    if len(named) + (options["user"] is not None) > 1:
        raise click.UsageError("Give one user. For several, use --input FILE or --all.")
    if named:
        options["user"] = named[0]
    ask(command, options, [], ("user", "like"))


@click.command(cls=Listing, epilog="Example: kgneo recommend --like Inception --where 'year>=2010'")
@_whom
@repeated("--dislike", metavar="ITEM", help="And dislikes these.")
@repeated("--skip", metavar="ITEM", help="Leave these out.")
@method_option("vsm, metapath, pagerank, embedding, itemknn, mf, ease, or one that `train` stored")
@click.option("--diversity", type=float, default=0, help="From 0 to 1: how far to keep alike items apart.")
@click.option("--offset", type=int, default=0, help="Pass over this many results, for the next page.")
@click.option("--why-not", metavar="ITEM", help="Say what removed this item, or where it ranked and why.")
@trusted_option
@asking
def recommend(named: tuple[str, ...], **options: Any) -> None:
    """Recommend items, with reasons. --all writes every user's list to the graph."""
    _ask("recommend", named, options)


@click.command(epilog="Example: kgneo critique Inception newer 'not this director'")
@click.argument("entity")
@click.argument("say", nargs=-1)
@click.option("--user", metavar="ID", help="Also follow this user's taste.")
@repeated("--skip", metavar="ITEM", help="Items that were already turned down.")
@language_option
@k_option
@filtering
@common
def critique(**options: Any) -> None:
    """Say what is wrong with an item, and get the next. On a terminal, the dialogue goes on."""
    chosen = graph()
    found = chosen.critique(**options)
    while True:
        emit(found)
        if wants_json() or not found.results:
            return
        if not interactive():
            kept = {
                "user": many(options["user"] or ()),
                "type": options["type"],
                "where": found.where,
                "skip": found.skip,
            }
            carried = [f"--{name} {shlex.quote(one)}" for name, own in kept.items() for one in own]
            click.echo(f"Next: kgneo critique ITEM REMARK {' '.join(carried)}", err=True)
            return
        while reply := click.prompt(
            "Pick a number and say what to change, or press Enter", "", show_default=False, err=True
        ):
            number, _, remark = reply.strip().partition(" ")
            try:
                if not number.isdecimal() or not 0 < int(number) <= len(found):
                    raise InputError(f"Start with a number from 1 to {len(found)}, as in: 1 newer")
                turn: dict[str, Any] = {
                    "entity": found[int(number) - 1].id,
                    "say": [remark] * bool(remark),
                    "where": found.where,
                    "skip": found.skip,
                }
                found = chosen.critique(**options | turn)
                break
            except InputError as error:
                click.echo(str(error), err=True)
        else:
            return


@click.command(cls=Listing, epilog="Example: kgneo profile ann")
@_whom
@click.option("--write/--no-write", default=True, help="Whether to store the profile in the graph.")
@k_option
@input_option
@common
def profile(named: tuple[str, ...], **options: Any) -> None:
    """Show a user's items, the values that they share, and the concepts that cover them."""
    _ask("profile", named, options)


@click.command(epilog="Example: kgneo complements 'The Three-Body Problem'")
@click.argument("entity", required=False)
@click.option("--substitutes", is_flag=True, help="List what is bought in its place instead.")
@method_option("copurchase, the published counts of users")
@asking
def complements(**options: Any) -> None:
    """List what is bought with an item."""
    ask("complements", options, ["entity"])


@click.command(cls=Listing, epilog="Example: kgneo push ann")
@_whom
@click.option("-k", type=int, default=1, show_default=True, help="How many items to choose from.")
@filtering
@input_option
@common
def push(named: tuple[str, ...], **options: Any) -> None:
    """Pick one item that goes with a user's recent purchase, and word the message."""
    _ask("push", named, options)


COMMANDS = (recommend, critique, profile, complements, push)
