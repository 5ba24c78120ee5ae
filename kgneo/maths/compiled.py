"""Kernels are compiled once, cached on disk, and let other threads run."""

from collections.abc import Callable
from typing import Any

import numba


def _compiler(**options: Any) -> Callable[[Any], Any]:
    def compile_kernel(function: Any) -> Any:
        try:
            return numba.njit(function, cache=True, nogil=True, **options)
        except RuntimeError:
            # No folder can be written to, as in a read-only container. Each process then compiles for itself.
            return numba.njit(function, nogil=True, **options)

    return compile_kernel


exact = _compiler()
# Sums may be reordered, which lets loops use vector instructions.
fast = _compiler(fastmath=True, error_model="numpy")
