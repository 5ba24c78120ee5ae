"""Hashes that are the same in every process."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def mix(columns: list[NDArray[Any]]) -> NDArray[np.uint64]:
    """A hash of each row of some columns of integers."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    # A last round, so that neighbouring values in the last column get unrelated hashes.
    for column in (*columns, mixed):
        mixed = (mixed + column.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(31)
    return mixed


def hashes(values: Sequence[Any] | NDArray[Any]) -> NDArray[np.uint64]:
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values.astype(np.float64).view(np.uint64)
    known: dict[str, bytes] = {}
    for text in map(repr, values):
        if text not in known:
            known[text] = hashlib.blake2b(text.encode(), digest_size=8).digest()
    return np.frombuffer(b"".join(known[text] for text in map(repr, values)), np.uint64)
