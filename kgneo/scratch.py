"""Temporary folders that do not outlive a kill for long. They may hold copies of the log.

Each has a lock file beside it, which its process holds. The system frees the lock when the process dies, and whoever
next makes a folder in the same place deletes those whose lock is free.
"""

import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from kgneo.errors import InputError
from kgneo.language.messages import message

PREFIX = "kgneo-scratch-"
_FOLDERS = PREFIX + "[0-9a-f]" * 32


class Scratch:
    """A folder that only this user can read, in `parent` or else in the temporary folder."""

    def __init__(self, parent: Path | None = None) -> None:
        parent = (parent or Path(tempfile.gettempdir())).absolute()
        sweep(parent)
        self.path = parent / f"{PREFIX}{uuid.uuid4().hex}"
        lock = _lock_of(self.path)
        lock.acquire()
        self._finalizer = weakref.finalize(self, _delete, self.path, lock)
        self.path.mkdir(mode=0o700)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._finalizer()


def sweep(parent: Path) -> None:
    """Delete the folders that killed processes left. Those of other users are out of reach, and are passed over."""
    for folder in parent.glob(_FOLDERS):
        with suppress(Timeout, OSError):
            lock = _lock_of(folder)
            lock.acquire(blocking=False)
            _delete(folder, lock)


@contextmanager
def room_needed() -> Iterator[None]:
    """Explain a failure to write in the temporary folder."""
    try:
        yield
    except OSError as error:
        raise InputError(message("sources.no_temporary_room", cause=error.strerror)) from error


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_suffix(".lock"), mode=0o600, thread_local=False)


def _delete(folder: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
