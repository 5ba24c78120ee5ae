"""Refuse a job that cannot fit before it starts, and pace the garbage collector."""

import gc
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from kgneo.errors import InputError, KgneoError
from kgneo.language.messages import message

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
# For each version of control groups, by the controller that /proc names: the files with the limit and the use, and the
# line of memory.stat with the cached files, which count as used but give way.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


class Memory(NamedTuple):
    """In bytes."""

    total: int
    free: int


def measure() -> Memory:
    """The machine's memory, or a container's where that is less."""
    machine = psutil.virtual_memory()
    limits = [Memory(machine.total, machine.available), *_cgroup_limits()]
    return Memory(min(limit.total for limit in limits), min(limit.free for limit in limits))


def _cgroup_limits() -> Iterator[Memory]:
    """The limits of this process's control group, and of the groups around it."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit_name, use_name, cached_name = _CGROUP_FILES[controller]
        own = Path(path.lstrip("/"))
        for group in (CGROUPS / controller / level for level in (own, *own.parents)):
            try:
                limit, used = (int((group / name).read_text()) for name in (limit_name, use_name))
                statistics = dict(row.split() for row in (group / "memory.stat").read_text().splitlines())
            except (OSError, ValueError):
                continue  # The group is outside this container's view, or its limit is "max".
            yield Memory(limit, max(0, limit - used + int(statistics.get(cached_name, 0))))


def afford(job: str, size: float) -> None:
    """`size` is the job's estimate in bytes. KGNEO_MEMORY_GB overrules what the machine has free."""
    try:
        free = float(os.environ.get("KGNEO_MEMORY_GB") or measure().free / 1e9)
    except ValueError:
        raise InputError(message("common.bad_memory")) from None
    if size / 1e9 > free:
        raise KgneoError(message("common.too_little_memory", job=job, needed=size / 1000000000.0, free=free))


def collect_rarely() -> None:
    """For a process of our own. Its many small objects form few cycles, so frequent collections only walk them."""
    gc.set_threshold(100_000, 20, 100)
