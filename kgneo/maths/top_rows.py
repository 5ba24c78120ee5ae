"""Kernels on the rows of sparse matrices: their largest positive entries, and their overlaps."""

from typing import Any

import numpy as np

from kgneo.maths import compiled
from kgneo.maths.vectors import Matrix


def top_rows(rows: Matrix, keep: int, offset: int) -> Matrix:
    """Row i leaves out column `offset + i`, its place on the diagonal of the whole."""
    values, columns = rows.data.astype(np.float32, copy=False), rows.indices.astype(np.int32, copy=False)
    kept, starts = _kept(values, columns, rows.indptr.astype(np.int64), keep, offset)
    return Matrix((values[kept], columns[kept], starts), shape=rows.shape)


@compiled.exact
def _kept(values: Any, columns: Any, starts: Any, keep: int, offset: int) -> Any:
    """Ties go to the entries that stand first."""
    kept = np.empty(min(len(values), keep * (len(starts) - 1)), np.int64)
    bounds = np.zeros(len(starts), np.int32)
    for row in range(len(starts) - 1):
        own = values[starts[row] : starts[row + 1]] * (columns[starts[row] : starts[row + 1]] != offset + row)
        least = np.partition(own, len(own) - keep)[len(own) - keep] if len(own) > keep else 0
        ties, count = keep - np.sum(own > least), bounds[row]
        for at in range(len(own)):
            if own[at] > least or (own[at] == least and least > 0 and ties > 0):
                ties -= own[at] == least
                kept[count] = starts[row] + at
                count += 1
        bounds[row + 1] = count
    return kept[: bounds[-1]], bounds


def shared(left: Matrix, right: Matrix, first: Any, second: Any) -> Any:
    """For pairs of a row of `left` and a row of `right`, sorted by the first, how many columns both have."""
    arrays = (left.indptr, left.indices, right.indptr, right.indices, first, second)
    return _shared(*(one.astype(np.int32, copy=False) for one in arrays), left.shape[1])


@compiled.exact
def _shared(
    starts: Any, columns: Any, other_starts: Any, other_columns: Any, first: Any, second: Any, size: int
) -> Any:
    owners, counts = np.full(size, -1, np.int32), np.zeros(len(first), np.int32)
    for at in range(len(first)):
        if at == 0 or first[at] != first[at - 1]:
            owners[columns[starts[first[at]] : starts[first[at] + 1]]] = first[at]
        for column in other_columns[other_starts[second[at]] : other_starts[second[at] + 1]]:
            counts[at] += owners[column] == first[at]
    return counts
