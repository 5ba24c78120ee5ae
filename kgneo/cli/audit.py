"""Commands that judge facts."""

from typing import Any

import click

from kgneo.cli.ask import ask
from kgneo.cli.options import (
    common,
    cypher_option,
    emit,
    filtering,
    graph,
    input_option,
    k_option,
    method_option,
    reading,
    scheduler_option,
)


@click.command(epilog="Example: kgneo audit --report audit.html")
@method_option("transe, transh, transd, distmult, complex, simple, rotate, ckrl, caged or kgttm")
@click.option(
    "--threshold", metavar="NAME", help="For those: lambda0, lambda1, lambda1-prime, z-score, globalopt, mixture."
)
@click.option("--importance", default="uniform", metavar="NAME", help="Weigh facts by structure or by relation.")
@click.option("--sample", type=int, metavar="N", help="Draw this many facts for a person to judge, as CSV.")
@click.option("--output", "-o", metavar="FILE.csv", help="Write the sample here, and not to standard output.")
@click.option("--labels", metavar="FILE", help="A judged sample: head, relation, tail, label.")
@click.option("--report", metavar="FILE.html", help="Also write a report, with plots.")
@click.option("--last", is_flag=True, help="Show the last audit, though the facts may have changed.")
@scheduler_option
@cypher_option
@k_option
@filtering
@reading
@common
def audit(**options: Any) -> None:
    """Estimate the graph's accuracy, and list the most suspect facts. No fact is changed."""
    emit(graph().audit(**options))


@click.command(epilog="Example: kgneo check Inception director 'James Cameron'")
@click.argument("head", required=False)
@click.argument("relation", required=False)
@click.argument("tail", required=False)
@input_option
@common
def check(**options: Any) -> None:
    """Say how likely a fact is, whether or not the graph has it."""
    ask("check", options, ["head", "relation", "tail"])


@click.command(epilog="Example: kgneo judge Inception director Nolan --right")
@click.argument("head")
@click.argument("relation")
@click.argument("tail")
@click.option("--right/--wrong", required=True, default=None, help="Your verdict.")
@common
def judge(**options: Any) -> None:
    """Record your verdict on a fact. Later audits keep it."""
    emit(graph().judge(**options))


COMMANDS = (audit, check, judge)
