"""Messages and progress bars. Messages go to the `kgneo` logger; bars are drawn only on a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kgneo.language.messages import DEFAULT_LANGUAGE, translate

log = logging.getLogger("kgneo")


class Terminal:
    """The person at this process's terminal. The command line sets the language for each command."""

    language = DEFAULT_LANGUAGE


def for_terminal(text: object) -> str:
    """A message or an error, in the terminal's language."""
    return str(translate(text, Terminal.language))


class TerminalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return super().format(record) if record.args else for_terminal(record.msg)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar on standard error by so many units."""
    if not total or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(for_terminal(title), total=total)
        yield lambda units: bar.advance(task, units)
