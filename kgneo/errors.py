"""Errors that name the input, the cause and the next step."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from kgneo.language.messages import message


class KgneoError(Exception):
    """Base of every error that kgneo raises on purpose."""


class InputError(KgneoError):
    """A file, an argument or an option cannot be used as given."""


class NotFoundError(InputError):
    """No entity, relation or type has the given id or name."""


class TooCostlyError(InputError):
    """A plan would read too much of the graph."""


class ServerError(KgneoError):
    """Neo4j cannot be started, reached or written to."""


class ConfirmationError(KgneoError):
    """The call would destroy data, and `yes` was not given."""

    def __init__(self, effect: str) -> None:
        super().__init__(message("common.needs_yes", effect=effect))
        self.effect = effect


@contextmanager
def full_disk_explained() -> Iterator[None]:
    """Turn the system's error for a full disk or quota into a `ServerError` that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise ServerError(message("server.disk_full", cause=error)) from error
