"""Put another database in the place of a managed server's own, so that a kill at any moment leaves one of them whole.

The old database waits in a folder of its own until the new one has answered. That folder is the only record: whoever
next starts the server finds it, and finishes or undoes the swap.
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DATABASE = "neo4j"
# A database has a folder in each of these.
PARTS = ("databases", "transactions")
SCRATCH = "scratch-"


class Swap:
    """The server must be stopped for every step but `keep`."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._replaced = home / "replaced"

    @property
    def is_open(self) -> bool:
        """Whether an old database waits to be deleted or put back."""
        return self._replaced.exists()

    @property
    def is_whole(self) -> bool:
        """Whether every part of the old database has been replaced."""
        return all((self._replaced / part).exists() and self._current(part).exists() for part in PARTS)

    def begin(self, data: Path) -> None:
        """Move in the database of another data folder."""
        for part in PARTS:
            self._current(part).mkdir(parents=True, exist_ok=True)
            (data / part / DATABASE).mkdir(parents=True, exist_ok=True)
        self._replaced.mkdir()
        for part in PARTS:
            self._current(part).rename(self._replaced / part)
        for part in PARTS:
            (data / part / DATABASE).rename(self._current(part))

    def keep(self) -> None:
        self._discard(self._replaced)

    def undo(self) -> None:
        for part in PARTS:
            if (self._replaced / part).exists():
                if self._current(part).exists():
                    self._discard(self._current(part))
                (self._replaced / part).rename(self._current(part))
        self._replaced.rmdir()

    def _current(self, part: str) -> Path:
        return self._home / "data" / part / DATABASE

    def _discard(self, folder: Path) -> None:
        """One rename takes it away whole. That needs no free space, and `sweep` deletes it if we are killed."""
        shutil.rmtree(folder.rename(self._home / f"{SCRATCH}{uuid.uuid4().hex}"), ignore_errors=True)


@contextmanager
def scratch_folder(home: Path) -> Iterator[Path]:
    """A temporary folder in a server's home, which `sweep` deletes if its owner is killed."""
    from filelock import FileLock

    sweep(home)
    folder = home / f"{SCRATCH}{uuid.uuid4().hex}"
    try:
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        sweep(home)


def sweep(home: Path) -> None:
    """Delete the scratch folders that no running command holds."""
    from filelock import FileLock

    for folder in {path.with_suffix("") for path in home.glob(f"{SCRATCH}*")}:
        # A lock that is held raises a kind of OSError too.
        with suppress(OSError):
            with FileLock(folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
            folder.with_suffix(".lock").unlink()
