"""`Graph`: one thin method for each command. Features are imported when first used, to keep start-up short."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kgneo.graph.asking import Asking
from kgneo.graph.keeping import Keeping
from kgneo.graph.recommending import Recommending
from kgneo.server.database import Database


def connect(
    graph: str | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    home: str | Path | None = None,
) -> Graph:
    """The managed graph of that name; else the server at `uri` or NEO4J_URI; else the managed graph `default`.

    Nothing is started or reached until a method needs it.
    """
    return Graph(Database(graph, uri, username, password, database, home))


class Graph(Asking, Recommending, Keeping):
    """Each method is the command of the same name, and takes that command's options."""

    def each(
        self, command: str, rows: Iterable[Any], *, scheduler: str | None = None, **options: Any
    ) -> Iterator[dict[str, Any]]:
        """As `--input`: a command's JSON object, or an `error`, for each dict of its arguments, in order."""
        from kgneo.graph.batch import each

        return each(self, command, rows, options, scheduler)

    def demo(self) -> Graph:
        """Fill the managed graph `demo`, whichever graph this is, and return it."""
        from kgneo.graph.filling import fill

        return fill(connect("demo", home=self.db.home))

    def serve(
        self, *, host: str = "127.0.0.1", port: int = 8000, token: str | None = None, workers: int | None = None
    ) -> None:
        """Serve the HTTP API and the page, until interrupted."""
        from kgneo.web.serve import serve

        serve(self.db, host, port, token, workers)
