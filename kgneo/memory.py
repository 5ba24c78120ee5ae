"""Refuse a job that cannot fit before it starts, and pace the garbage collector."""

import gc
import os

import psutil

from kgneo.errors import InputError, KgneoError


def afford(job: str, size: float) -> None:
    """`size` is the job's estimate in bytes. KGNEO_MEMORY_GB overrules what the machine has free."""
    try:
        free = float(os.environ.get("KGNEO_MEMORY_GB") or psutil.virtual_memory().available / 1e9)
    except ValueError:
        raise InputError("KGNEO_MEMORY_GB must be a number, such as 16.") from None
    if size / 1e9 > free:
        raise KgneoError(
            f"{job} needs about {size / 1e9:.2g} GB of memory, and {free:.2g} GB are free. It was not started. Use a "
            "machine with more, or set KGNEO_MEMORY_GB to what it may take."
        )


def collect_rarely() -> None:
    """For a process of our own. Its many small objects form few cycles, so frequent collections only walk them."""
    gc.set_threshold(100_000, 20, 100)
