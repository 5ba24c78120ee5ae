"""Commands that read the log: what is hot, concepts and topics."""

from typing import Any

import click

from kgneo.cli.ask import ask
from kgneo.cli.options import asking, common, input_option, k_option, language_option, method_option


@click.command(epilog="Example: kgneo trending --trend rising")
@click.option("--at", metavar="TIME", help="Use only the events before this.  [default: the log's end]")
@click.option("--trend", type=click.Choice(["rising", "steady", "falling"]), help="Only these, the fastest first.")
@method_option("pagerank, xing-ghorbani, newton, or users to rank people by reposts")
@language_option
@asking
def trending(**options: Any) -> None:
    """List the hottest items, each with its users over the last two weeks."""
    ask("trending", options, [], ("at",))


@click.command(epilog="Example: kgneo topics 'science fiction'")
@click.argument("text", required=False)
@method_option("lda, or k-means over tfidf, word2vec or doc2vec")
@click.option("--count", type=int, help="Form this many topics now, instead of using the last build's.")
@click.option(
    "--items", type=int, help="How many items to list for each topic.  [default in JSON: all, or 20 with TEXT]"
)
@asking
def topics(**options: Any) -> None:
    """List the hottest topics, or expand a query to the hot topics nearby."""
    ask("topics", options, [], ("text",))


@click.command(epilog="Example: kgneo concept 省油的车有哪些 '省油的家用车排行榜 汽车网'")
@click.argument("query", required=False)
@click.argument("titles", nargs=-1)
@method_option("pattern, alignment, crf or giant")
@k_option
@input_option
@common
def concept(**options: Any) -> None:
    """Find the concept that a query and its clicked titles express."""
    ask("concept", options, ["query"], ("titles",))


COMMANDS = (trending, topics, concept)
