"""Kernels are compiled once, cached on disk, and let other threads run."""

from collections.abc import Callable
from typing import Any

import numba

exact: Callable[[Any], Any] = numba.njit(cache=True, nogil=True)
# Sums may be reordered, which lets loops use vector instructions.
fast: Callable[[Any], Any] = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
