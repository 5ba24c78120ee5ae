"""Commands that ask the graph a question: one from the command line, or one for each row of a table."""

from typing import Any

import click

from kgneo.cli.options import (
    asking,
    choose,
    emit,
    graph,
    interactive,
    language_option,
    method_option,
    print_json,
    repeated,
    trusted_option,
    wants_json,
)


def ask(command: str, options: dict[str, Any], required: list[str], optional: tuple[str, ...] = ()) -> None:
    """`required` and `optional` are the command's arguments, and so the columns of --input."""
    chosen, table, scheduler = graph(), options.pop("input_file"), options.pop("scheduler")
    given = [name for name in required if options[name] not in (None, ())]
    if given != ([] if table else required):
        raise click.UsageError(f"Give either {' and '.join(required).upper()}, or --input FILE.")
    if table:
        from kgneo.ingest.arguments import argument_rows

        for answer in chosen.each(command, argument_rows(table, required, optional), scheduler=scheduler, **options):
            print_json(answer)
        return
    if scheduler and not (command == "recommend" and options["all"]):
        raise click.UsageError("--scheduler goes with --input FILE.")
    if interactive() and not wants_json():
        chosen.store.choose = choose
    emit(getattr(chosen, command)(**options, **({"scheduler": scheduler} if scheduler else {})))


@click.command(epilog="Example: kgneo link 'Michael Jordan machine learning'")
@click.argument("text", required=False)
@click.argument("span", metavar="[MENTION]", required=False)
@click.option("--mention", help="Link only these words of the text.")
@asking
def link(span: str | None, **options: Any) -> None:
    """Find the entities that a short text names, with runners-up and the parts of each score."""
    ask("link", options | {"mention": span or options["mention"]}, ["text"], ("mention",))


@click.command(epilog="Example: kgneo search 'films directed by Nolan' --where 'year>=2010'")
@click.argument("text", required=False)
@repeated("--with", "with_", metavar="related,topics", help="Add related entities, or the hot topics nearby.")
@trusted_option
@asking
def search(**options: Any) -> None:
    """Answer a question, or rank entities by name and text."""
    ask("search", options, ["text"])


@click.command(epilog="Example: kgneo show Inception")
@click.argument("entity", required=False)
@language_option
@asking
def show(**options: Any) -> None:
    """Show an entity's card: its names, attributes and up to k facts for each relation."""
    ask("show", options, ["entity"])


@click.command(epilog="Example: kgneo similar Inception --type film")
@click.argument("entity", required=False)
@click.argument("other", required=False)
@method_option("jaccard, pmi, log-pmi, ngd, adamic-adar, relatedness, coherence, distributional or vectors")
@asking
def similar(**options: Any) -> None:
    """List the entities most like one, or score a pair."""
    ask("similar", options, ["entity"], ("other",))


@click.command(epilog="Example: kgneo related Nolan --type film --about 'science fiction'")
@click.argument("entity", required=False)
@click.option("--about", metavar="TEXT", help="How the entities should be related.")
@method_option("count, chi2, llr, pmi, ngd or jaccard")
@asking
def related(**options: Any) -> None:
    """Find the entities that go with one, in its documents or else in the graph."""
    ask("related", options, ["entity"], ("about",))


@click.command(epilog="Example: kgneo suggest China India Brazil")
@click.argument("entities", nargs=-1)
@method_option("relevance or entropy")
@click.option("--posterior", metavar="NAME", help="For those methods: naive-bayes (the default) or noisy-or.")
@click.option("--granularity", metavar="NAME", help="For those methods: entity (the default) or hierarchy.")
@asking
def suggest(**options: Any) -> None:
    """Suggest more entities like the examples, and name the concept that explains them."""
    ask("suggest", options, ["entities"])


@click.command(epilog="Example: kgneo paths Nolan 'Kate Winslet'")
@click.argument("entity", required=False)
@click.argument("other", required=False)
@click.option("--hops", type=int, default=3, show_default=True, help="The longest path, up to 4.")
@click.option("--write", is_flag=True, help="Store the paths and their scores in the graph.")
@method_option("means, which does not favour short paths, or literal, the published sums")
@trusted_option
@asking
def paths(**options: Any) -> None:
    """Show how two entities connect. The filter applies to the entities between them."""
    ask("paths", options, ["entity", "other"])


@click.command(epilog="Example: kgneo draw Inception --output inception.svg")
@click.argument("text", required=False)
@click.option("--output", "-o", metavar="FILE.svg", help="Draw it in this file.")
@asking
def draw(**options: Any) -> None:
    """Give the relation graph of an entity or a search: its facts, a picture, and Cypher for Browser."""
    ask("draw", options, ["text"])


@click.command(epilog="Example: kgneo complete incep")
@click.argument("text", required=False)
@asking
def complete(**options: Any) -> None:
    """List the entities whose name starts with the text."""
    ask("complete", options, ["text"])


COMMANDS = (link, search, complete, show, similar, related, suggest, paths, draw)
