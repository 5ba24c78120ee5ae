"""Commands that put data in, change it, learn from it and take it out."""

from typing import Any

import click

from kgneo.cli.options import (
    common,
    confirmed,
    emit,
    graph,
    graph_option,
    interactive,
    isa_option,
    method_option,
    print_json,
    reading,
    repeated,
    scheduler_option,
    together,
    wants_json,
    yes_option,
)
from kgneo.demo import NEXT_STEPS, QUESTIONS

_facts = together(
    repeated("--triples", metavar="FILE", help="Columns: head, relation, tail."),
    repeated("--attributes", metavar="FILE", help="Columns: head, relation, tail; the tail is a plain value."),
)
_labelled = together(
    click.argument("task"),
    click.option("--labels", metavar="FILE", help="The command's input, with the right answers."),
    method_option("one of the command's own methods"),
    reading,
    common,
)


@click.command(epilog="Example: kgneo demo")
@common
def demo() -> None:
    """Fill the graph `demo` with films, books, people and a generated log, and show what to try."""
    steps = [f"kgneo {step} --graph demo" for step in NEXT_STEPS]
    if click.get_current_context().meta.get("graph", "demo") != "demo":
        click.echo("The demo always goes into the graph `demo`, whatever --graph says.", err=True)
    with graph().demo() as filled:
        browser = filled.db.browser()
        if wants_json():
            print_json({"counts": filled.status().counts, "next": steps, "browser": browser})
            return
        for question in QUESTIONS:
            click.secho(f"\n$ kgneo search '{question}' -k 5 --graph demo", bold=True)
            emit(filled.search(question, k=5))
    click.echo(
        "\nThe demo's log is generated: its people are invented.\nTry next:\n  "
        + "\n  ".join(steps)
        + f"\n\nNeo4j Browser: {browser}"
    )


@click.command(epilog="Example: kgneo load --entities entities.csv --triples facts.tsv.gz")
@click.argument("folder", required=False)
@repeated("--entities", metavar="FILE", help="Columns: id, name, aliases, types, description, and attributes.")
@_facts
@repeated("--relations", metavar="FILE", help="Columns: id, name, aliases.")
@repeated("--documents", metavar="FILE", help="Columns: id, text.")
@repeated("--events", metavar="FILE", help="Columns: user, item, action, time, value, query, dwell, session.")
@repeated("--rdf", metavar="FILE", help="N-Triples, Turtle, RDF/XML, JSON-LD, N-Quads or TriG.")
@repeated("--relation-column", metavar="COLUMN", help="A column of --entities that names other entities.")
@click.option("--entity-type", metavar="NAME", help="A type for every row of --entities.")
@click.option("--source", metavar="NAME", help="Who gives these rows.  [default: each file's name]")
@click.option("--replace", is_flag=True, help="Also remove what the source gave before and no longer gives.")
@click.option("--dry-run", is_flag=True, help="Show how the files would be read, and write nothing.")
@click.option("--base", metavar="IRI", help="The base of relative IRIs in RDF.")
@isa_option
@reading
@yes_option
@common
def load(**options: Any) -> None:
    """Add files to the graph: CSV, TSV, JSON Lines, Parquet, xlsx or RDF.

    FOLDER stands for its files named entities.*, triples.* and so on, as `export` writes them.
    """
    emit(confirmed(graph().load, **options))


@click.command(epilog="Example: kgneo adopt --name Movie=title --exclude User")
@repeated("--id", metavar="LABEL=PROPERTY", help="The property that identifies a label's nodes.")
@repeated("--name", metavar="LABEL=PROPERTY", help="The property that names them.")
@repeated("--aliases", metavar="LABEL=PROPERTY", help="The property with their other names.")
@repeated("--description", metavar="LABEL=PROPERTY", help="The property that describes them.")
@repeated("--exclude", metavar="LABEL", help="Leave these nodes out.")
@repeated("--include", metavar="LABEL", help="Take back a label that was left out.")
@isa_option
@click.option("--dry-run", is_flag=True, help="Show the proposal, and write nothing.")
@click.option("--yes", "-y", is_flag=True, help="Take the proposal without asking.")
@common
def adopt(yes: bool, **options: Any) -> None:
    """Work on a graph that is already in Neo4j. All that is added starts with Kg, KG_ or kg_."""
    chosen = graph()
    if interactive() and not (yes or options["dry_run"] or wants_json()):
        proposing: dict[str, Any] = options | {"dry_run": True}
        emit(chosen.adopt(**proposing))
        click.confirm(
            "Adopt it this way? To change it, say no and use --id, --name or --exclude.", True, True, err=True
        )
    emit(chosen.adopt(**options))


@click.command(epilog="Example: kgneo build")
@click.option("--force", is_flag=True, help="Also rebuild what is up to date.")
@repeated("--set", metavar="RULE=NUMBER", help="Change a rule of the log for good, as in min-dwell=2.")
@repeated("--weight", metavar="ACTION=NUMBER", help="Change how much interest an action shows.")
@scheduler_option
@common
def build(**options: Any) -> None:
    """Bring indexes, scores and models up to date, and write them to the graph."""
    emit(graph().build(**options))


@click.command(epilog="Example: kgneo status --json")
@common
def status() -> None:
    """Show what the graph holds, and whether `build` has work to do."""
    emit(graph().status())


@click.command(epilog="Example: kgneo remove --triples wrong-facts.csv")
@click.argument("entity", required=False)
@repeated("--alias", metavar="TEXT", help="Remove only this alias of the entity.")
@_facts
@click.option("--wrong", is_flag=True, help="Remove the facts that a person judged wrong.")
@reading
@yes_option
@common
def remove(**options: Any) -> None:
    """Delete an entity with its facts, an alias, or the rows that a file lists."""
    emit(confirmed(graph().remove, **options))


@click.command(epilog="Example: kgneo forget --user 42")
@repeated("--user", metavar="ID", help="Delete this person, their events and their effect.")
@click.option("--before", metavar="TIME", help="Delete the events before this.")
@yes_option
@common
def forget(**options: Any) -> None:
    """Delete a person or old events from the log, and rebuild."""
    emit(confirmed(graph().forget, **options))


@click.command(epilog="Example: kgneo clean --all")
@click.option("--all", is_flag=True, help="Remove every trace of kgneo, and leave a plain graph.")
@yes_option
@common
def clean(**options: Any) -> None:
    """Remove the scores and indexes, which `build` and other commands can make again."""
    emit(confirmed(graph().clean, **options))


@click.command(epilog="Example: kgneo export out/")
@click.argument("folder")
@click.option("--format", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True)
@yes_option
@common
def export(**options: Any) -> None:
    """Write facts and scores to a folder that `kgneo load FOLDER` reads back."""
    emit(confirmed(graph().export, **options))


@click.command(epilog="Example: kgneo train search --labels questions.tsv")
@_labelled
def train(**options: Any) -> None:
    """Learn from labelled rows, or from the graph and its log.

    TASK is search, rank, concept, recommend, embed, push, attach or describe."""
    emit(graph().train(**options))


@click.command(epilog="Example: kgneo evaluate link --labels questions.tsv")
@_labelled
def evaluate(**options: Any) -> None:
    """Measure a command on labelled rows, or on held-out data.

    TASK is one that `train` takes, or link, similar, suggest or check."""
    emit(graph().evaluate(**options))


@click.command(epilog="Example: kgneo serve --graph demo")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs KGNEO_TOKEN.")
@click.option("--port", type=int, default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1, 64), help="How many processes.  [default: a core each, up to 4]")
@graph_option
def serve(**options: Any) -> None:
    """Serve the HTTP API, and a page on it."""
    graph().serve(**options)


COMMANDS = (demo, serve, load, adopt, build, status, remove, forget, clean, export, train, evaluate)
