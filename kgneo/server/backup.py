"""Dump a managed graph to one file, and restore it."""

import shutil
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
    with server.stopped(), TemporaryDirectory(dir=server.home) as name:
        scratch = Path(name)
        shutil.copyfile(path, scratch / f"{DATABASE}.dump")
        (scratch / "restore.conf").write_text(f"server.directories.data={scratch.name}/data\n", "utf-8")
        try:
            server.admin(
                "database",
                "load",
                DATABASE,
                f"--from-path={scratch}",
                f"--additional-config={scratch / 'restore.conf'}",
            )
        except ServerError as error:
            raise InputError(f"{path} is not a whole Neo4j dump, so nothing was changed. {error}") from error
        for part in ("databases", "transactions"):
            current = server.home / "data" / part / DATABASE
            current.rename(scratch / f"old-{part}")
            (scratch / "data" / part / DATABASE).rename(current)
