"""Sparse rows of weighted terms."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix = sparse.csr_array


def empty(rows: int, columns: int) -> Matrix:
    return matrix(np.zeros(0), np.zeros(0), 0, (rows, columns))


def binary(rows: Any) -> Matrix:
    """1 wherever a matrix is not 0."""
    first, second = rows.nonzero()
    return matrix(first, second, 1, rows.shape)


def matrix(rows: NDArray[Any], columns: NDArray[Any], values: Any, shape: tuple[int, int]) -> Matrix:
    """Values at the same place add up."""
    values = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return Matrix((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def presence(documents: Iterable[Iterable[Hashable]], vocabulary: dict[Any, int], grow: bool = True) -> Matrix:
    """A row for each document, with 1 for each of its terms. New terms join the vocabulary, or are left out."""
    columns: list[int] = []
    starts = [0]
    for terms in documents:
        own = (vocabulary.setdefault(one, len(vocabulary)) if grow else vocabulary.get(one, -1) for one in terms)
        columns += sorted(set(own) - {-1})
        starts.append(len(columns))
    parts = np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(starts, np.int32)
    return Matrix(parts, shape=(len(starts) - 1, len(vocabulary)))


def scaled(rows: Matrix, by_row: Any = None, by_column: Any = None) -> Matrix:
    """It shares nothing with `rows`, since scipy sorts and prunes a matrix in place."""
    values = rows.data
    if by_row is not None:
        values = values * np.repeat(by_row, np.diff(rows.indptr))
    if by_column is not None:
        values = values * by_column[rows.indices]
    return Matrix((values.astype(np.float32), rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)


def unit_rows(rows: Matrix) -> Matrix:
    return scaled(rows, 1 / np.maximum(np.sqrt(rows.power(2).sum(1)), 1e-12))


def idf(rows: Matrix) -> NDArray[np.float64]:
    """Smoothed, so that a term in every row still counts."""
    return np.asarray(1 + np.log((1 + rows.shape[0]) / (1 + np.bincount(rows.indices, minlength=rows.shape[1]))))


def tf_idf(rows: Matrix) -> Matrix:
    return unit_rows(scaled(rows, by_column=idf(rows)))


def packed(name: str, rows: Matrix, kind: type = np.float32) -> dict[str, NDArray[Any]]:
    """As arrays for a stored model."""
    columns = rows.indices.astype(np.min_scalar_type(rows.shape[1]))
    parts = {"values": rows.data.astype(kind), "columns": columns, "starts": rows.indptr, "shape": np.array(rows.shape)}
    return {f"{name}.{part}": array for part, array in parts.items()}


def unpacked(name: str, arrays: Mapping[str, NDArray[Any]]) -> Matrix:
    values, columns, starts, shape = (arrays[f"{name}.{part}"] for part in ("values", "columns", "starts", "shape"))
    return Matrix((values.astype(np.float32), columns.astype(np.int32), starts), shape=(int(shape[0]), int(shape[1])))
