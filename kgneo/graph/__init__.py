"""`Graph`: one thin method for each command. Features are imported when first used, to keep start-up short."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from kgneo.errors import InputError
from kgneo.graph.commands.audit import AuditCommands
from kgneo.graph.commands.explore import ExploreCommands
from kgneo.graph.commands.live import LiveCommands
from kgneo.graph.commands.loading import LoadingCommands
from kgneo.graph.commands.ontology import OntologyCommands
from kgneo.graph.commands.pipeline import PipelineCommands
from kgneo.graph.commands.recommend import RecommendCommands
from kgneo.graph.commands.search import SearchCommands
from kgneo.graph.commands.trends import TrendCommands
from kgneo.graph.declaring import WRITES, Option, command, commands_of
from kgneo.language.messages import message
from kgneo.server.database import Database

MOST_WORKERS = 64


def connect(
    graph: str | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    home: str | Path | None = None,
) -> "Graph":
    """The managed graph of that name; else the server at `uri` or NEO4J_URI; else the managed graph `default`.

    Nothing is started or reached until a method needs it.
    """
    return Graph(Database(graph, uri, username, password, database, home))


class Graph(
    SearchCommands,
    ExploreCommands,
    RecommendCommands,
    TrendCommands,
    AuditCommands,
    OntologyCommands,
    LoadingCommands,
    LiveCommands,
    PipelineCommands,
):
    """Each method is the command of the same name, and takes that command's options."""

    def each(
        self, command: str, rows: Iterable[Any], *, scheduler: str | None = None, **options: Any
    ) -> Iterator[dict[str, Any]]:
        """As `--input`: a command's JSON object, or an `error`, for each dict of its arguments, in order."""
        from kgneo.graph.batch import each

        return each(self, command, rows, options, scheduler)

    @command(WRITES, "demo", slow=True)
    def demo(self) -> "Graph":
        """Fill the graph `demo` with films, books, people and a generated log.

        In Python this returns that graph, whichever graph it is called on.
        """
        from kgneo.graph.demo import fill

        return fill(connect("demo", home=self.db.home))

    @command(WRITES, "serve --graph demo", slow=True)
    def serve(
        self,
        *,
        host: Annotated[str, Option("Any but loopback needs KGNEO_TOKEN.")] = "127.0.0.1",
        port: Annotated[int, Option("The port to listen on.")] = 8000,
        token: Annotated[str | None, Option("Instead of KGNEO_TOKEN.", python_only=True)] = None,
        admin_token: Annotated[str | None, Option("Instead of KGNEO_ADMIN_TOKEN.", python_only=True)] = None,
        workers: Annotated[int | None, Option("How many processes.  [default: a core each, up to 4]")] = None,
    ) -> None:
        """Serve the HTTP API, and a page on it, until interrupted."""
        from kgneo.web.serve import serve

        if workers is not None and not 1 <= workers <= MOST_WORKERS:
            raise InputError(message("commands.workers", most=MOST_WORKERS, given=workers))
        serve(self.db, host, port, token, admin_token, workers)


# The commands of each job, in the order of `kgneo --help`.
JOBS = {"Try and serve": commands_of(Graph)} | {str(job.__doc__): commands_of(job) for job in Graph.__bases__}
COMMANDS = {declared.name: declared for commands in JOBS.values() for declared in commands}
