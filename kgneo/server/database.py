"""Where a graph lives: a managed server, or the user's own."""

import os
from pathlib import Path

from kgneo.errors import ConfirmationError, InputError, full_disk_explained
from kgneo.language.messages import message, term
from kgneo.server import backup
from kgneo.server.address import Credentials
from kgneo.server.managed import ManagedServer


class Database:
    """The `db` commands. An explicit graph name wins over an address in the environment."""

    def __init__(
        self,
        graph: str | None = None,
        uri: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        home: str | Path | None = None,
    ) -> None:
        if graph is not None and uri:
            raise InputError(message("server.name_or_address"))
        uri = uri or (None if graph is not None else os.environ.get("NEO4J_URI"))
        self.home = home
        # What connects to the same graph from another process.
        self.arguments = {"graph": None if uri else graph or "default", "home": home and str(home), "uri": uri}
        self.arguments |= {"username": username, "password": password, "database": database}
        self._target: Credentials | ManagedServer
        if uri:
            self._target = Credentials(
                uri,
                username or os.environ.get("NEO4J_USERNAME") or "neo4j",
                password or os.environ.get("NEO4J_PASSWORD", ""),
                database or os.environ.get("NEO4J_DATABASE") or None,
            )
        else:
            self._target = ManagedServer("default" if graph is None else graph, home)

    @property
    def server(self) -> ManagedServer | None:
        """None for the user's own."""
        return self._target if isinstance(self._target, ManagedServer) else None

    @property
    def running(self) -> bool:
        """Whether the managed server is running."""
        return self._managed("check").process() is not None

    @full_disk_explained()
    def credentials(self) -> Credentials:
        """The address and password. A managed server is started if need be."""
        return self._target if isinstance(self._target, Credentials) else self._target.start()

    @full_disk_explained()
    def start(self) -> Credentials:
        return self._managed("start").start()

    @full_disk_explained()
    def stop(self) -> bool:
        """Stop the managed server, and tell whether it was running."""
        return self._managed("stop").stop()

    @full_disk_explained()
    def browser(self) -> str:
        """The address of Neo4j Browser, with the Bolt address filled in."""
        return str(self._managed("open Browser for").start().browser)

    def queries(self, folder: str | Path) -> list[Path]:
        """Write the queries for Bolt apps, and Browser's style sheet, guide and saved queries, to a folder."""
        from kgneo.server import browser

        return browser.write(Path(folder).expanduser(), with_app=True)

    @full_disk_explained()
    def dump(self, path: str | Path, yes: bool = False) -> None:
        """Write everything, models included, to one file. The server is down meanwhile."""
        server, file = self._managed("dump"), Path(path).expanduser()
        if not server.home.exists():
            raise InputError(message("server.nothing_to_dump", name=server.name))
        if file.exists() and not yes:
            raise ConfirmationError(message("server.overwrites", file=file))
        backup.dump(server, file)

    @full_disk_explained()
    def restore(self, path: str | Path, yes: bool = False) -> None:
        """Replace the graph with a dump."""
        server = self._managed("restore")
        if (server.home / "data").exists() and not yes:
            raise ConfirmationError(message("server.restore_replaces", name=server.name, path=path))
        backup.restore(server, Path(path).expanduser())

    def _managed(self, action: str) -> ManagedServer:
        if isinstance(self._target, Credentials):
            raise InputError(message("server.not_managed", action=term(action), uri=self._target.uri))
        return self._target
