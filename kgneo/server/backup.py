"""Dump a managed graph to one file, and restore it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kgneo.errors import InputError, ServerError
from kgneo.server.managed import ManagedServer

DATABASE = "neo4j"


def dump(server: ManagedServer, path: Path) -> None:
    """Write the whole database to `path`, which changes only once the dump is complete."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: give a file name in a folder that exists.")
    with TemporaryDirectory(dir=path.parent.absolute()) as scratch:
        with server.stopped():
            server.admin("database", "dump", DATABASE, f"--to-path={scratch}")
        (Path(scratch) / f"{DATABASE}.dump").replace(path)


def restore(server: ManagedServer, path: Path) -> None:
    """Replace the database. The dump is unpacked beside it first, so a damaged one loses nothing."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give a file written by `kgneo db dump`.")
    with server.stopped(), beside(server) as scratch:
        shutil.copyfile(path, scratch / f"{DATABASE}.dump")
        try:
            server.admin("database", "load", DATABASE, f"--from-path={scratch}", settings_of(scratch))
        except ServerError as error:
            raise InputError(f"{path} is not a whole Neo4j dump, so nothing was changed. {error}") from error
        swap_in(server, scratch)


@contextmanager
def beside(server: ManagedServer) -> Iterator[Path]:
    """A folder in the server's home, in which the admin tool can make another database."""
    with TemporaryDirectory(dir=server.home) as name:
        Path(name, "beside.conf").write_text(f"server.directories.data={Path(name).name}/data\n", "utf-8")
        yield Path(name)


def settings_of(scratch: Path) -> str:
    return f"--additional-config={scratch / 'beside.conf'}"


def swap_in(server: ManagedServer, scratch: Path) -> None:
    """The server must be stopped."""
    for part in ("databases", "transactions"):
        current = server.home / "data" / part / DATABASE
        current.rename(scratch / f"old-{part}")
        (scratch / "data" / part / DATABASE).rename(current)
