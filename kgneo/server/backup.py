"""Dump a managed graph to one file, and restore it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kgneo.errors import InputError, ServerError
from kgneo.language.messages import message
from kgneo.server.managed import ManagedServer, SwapUndoneError
from kgneo.server.swap import DATABASE, Swap, scratch_folder


def dump(server: ManagedServer, path: Path) -> None:
    """Write the whole database to `path`, which changes only once the dump is complete."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(message("server.bad_dump_path", path=path))
    # The name is fixed, so that a rerun takes away what a killed dump left.
    scratch = path.absolute().with_name(f".{path.name}.partial")
    arguments = "database", "dump", DATABASE, f"--to-path={scratch}", "--overwrite-destination"
    with server.stopped():
        try:
            scratch.mkdir(mode=0o700, exist_ok=True)
            try:
                server.admin(*arguments)
            except ServerError:
                # On Windows a server can only be killed, and the admin tool refuses a store that has not recovered.
                server.recover()
                server.admin(*arguments)
            (scratch / f"{DATABASE}.dump").replace(path)
        except OSError as error:
            raise InputError(message("server.cannot_write", path=path, cause=error.strerror)) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def restore(server: ManagedServer, path: Path) -> None:
    """Replace the database. The old one is kept until the new one answers, so a bad dump loses nothing."""
    if not path.is_file():
        raise InputError(message("server.no_dump", path=path))
    try:
        with server.stopped(), beside(server) as scratch:
            try:
                shutil.copyfile(path, scratch / f"{DATABASE}.dump")
                server.admin("database", "load", DATABASE, f"--from-path={scratch}", settings_of(scratch))
            except (ServerError, OSError) as error:
                raise InputError(message("server.dump_unreadable", path=path, cause=str(error))) from error
            swap_in(server, scratch)
    except SwapUndoneError as error:
        raise InputError(message("server.dump_does_not_start", path=path, cause=error.cause)) from error


@contextmanager
def beside(server: ManagedServer) -> Iterator[Path]:
    """A folder in the server's home, in which the admin tool can make another database."""
    with scratch_folder(server.home) as folder:
        (folder / "beside.conf").write_text(f"server.directories.data={folder.name}/data\n", "utf-8")
        yield folder


def settings_of(scratch: Path) -> str:
    return f"--additional-config={scratch / 'beside.conf'}"


def swap_in(server: ManagedServer, scratch: Path) -> None:
    """The server must be stopped. Its next start keeps the new database if that answers, and else the old one."""
    Swap(server.home).begin(scratch / "data")
