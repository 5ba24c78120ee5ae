"""End on Ctrl-C with one word, wherever it arrives."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """DuckDB turns Ctrl-C into an error of its own that keeps no trace of it, so the signal itself is noted."""
    received = []

    def note(number: int, _: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt

    # A shell starts a job in the background with the signal ignored, and that must stay so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, note)
    try:
        yield
    except Exception:
        if received:
            sys.exit("Aborted!")
        raise
