"""Item-to-item weights from a user-by-item matrix. Rows are made in blocks and pruned, so nothing is quadratic."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import linalg, sparse

from kgneo.maths.arrays import Dense
from kgneo.maths.top import best
from kgneo.maths.vectors import Matrix, empty, matrix, scaled

# EASE inverts a matrix of at most this side: over the users if there are so few, and else the most liked items.
DENSE_SIDE = 6_000
BLOCK_CELLS = 10_000_000


def pruned(shape: tuple[int, int], block: Callable[[slice], Any], keep: int, costs: Any = None) -> Matrix:
    """The `keep` largest weights of each row, in size, leaving out the diagonal. `costs` are the rows' cells."""
    totals = np.cumsum(np.full(shape[0], shape[1]) if costs is None else costs)
    bounds = np.unique([0, *(np.flatnonzero(np.diff(totals // BLOCK_CELLS)) + 1), shape[0]]).tolist()
    parts = [empty(0, shape[1])]
    for start, end in pairwise(bounds):
        found = block(slice(start, end))
        if not isinstance(found, np.ndarray):
            from kgneo.maths.top_rows import top_rows

            parts.append(top_rows(Matrix(found), keep, start))
            continue
        found[np.arange(end - start), np.arange(start, end)] = 0
        columns = np.argpartition(-abs(found), min(keep, shape[1]) - 1, axis=1)[:, :keep]
        rows = np.repeat(np.arange(end - start), columns.shape[1])
        parts.append(matrix(rows, columns.ravel(), found[rows, columns.ravel()], found.shape))
    joined = Matrix(sparse.vstack(parts, format="csr"))
    joined.eliminate_zeros()
    return joined


def product(left: Matrix, right: Matrix, keep: int) -> Matrix:
    """`left @ right`, pruned."""
    costs = np.minimum(
        Matrix((np.ones(left.nnz), left.indices, left.indptr), left.shape) @ np.diff(right.indptr), right.shape[1]
    )
    return pruned((left.shape[0], right.shape[1]), lambda rows: left[rows] @ right, keep, costs)


def _inverse(gram: Any, penalty: float) -> Dense:
    gram[np.diag_indices_from(gram)] += penalty
    return np.asarray(linalg.inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos"))


def _gram(rows: Matrix) -> Dense:
    columns = Matrix(rows.T)
    found = np.empty((rows.shape[0],) * 2, np.float32)
    for start in range(0, rows.shape[0], 1_000):
        found[start : start + 1_000] = (rows[start : start + 1_000] @ columns).toarray()
    return found


def ease(likes: Matrix, penalty: float, keep: int) -> Matrix:
    """B = -P / diag(P), with P the inverse of XᵀX + λI (Steck, 2019)."""
    items, likes = likes.shape[1], likes[np.flatnonzero(np.diff(likes.indptr) > 0)]
    counts = np.bincount(likes.indices, minlength=items)
    by_users = likes.shape[0] < min(int(np.count_nonzero(counts)), DENSE_SIDE)
    used = np.sort(best(counts, min(int(np.count_nonzero(counts)), 3 * DENSE_SIDE if by_users else DENSE_SIDE) or 1))
    columns = Matrix(likes[:, used].T)
    if by_users:
        # Woodbury's identity: λP = I - Xᵀ(XXᵀ + λI)⁻¹X.
        half = columns @ _inverse(_gram(Matrix(columns.T)), penalty)
        diagonal = 1 - columns.multiply(half).sum(1)
        half = np.ascontiguousarray(half.T) / diagonal.astype(np.float32)
        found = pruned((len(used),) * 2, lambda rows: columns[rows] @ half, keep)
    else:
        inverse = _inverse(_gram(columns), penalty)
        found = pruned(inverse.shape, lambda rows: inverse[rows] / -np.diag(inverse), keep)
    small = found.tocoo()
    return matrix(used[small.row], used[small.col], small.data, (items, items))


def cosines(likes: Matrix, keep: int) -> Matrix:
    """Item neighbours: the cosine over users, each weighing less the more they like, shrunk where there are few."""
    rows = scaled(likes, np.maximum(np.diff(likes.indptr), 1) ** -0.25)
    squares = rows.power(2).sum(0)
    rows = scaled(rows, by_column=1 / np.sqrt(squares + 3 * np.mean(rows.data**2 if rows.nnz else 1)))
    return product(Matrix(rows.T), rows, keep)


def successors(users: Any, items: Any, times: Any, size: int, keep: int, reach: int = 12) -> Matrix:
    """How often one item is liked soon after another, or beside it, from rows sorted by user and time."""
    counts, by_item = np.bincount(items, minlength=size), np.argsort(items, kind="stable")
    starts, damping = np.append(0, np.cumsum(counts)), (counts + 5.0) ** -0.5
    gaps = np.setdiff1d(np.arange(-reach, reach + 1), 0)
    weights, timed = abs(gaps) ** -0.5 * np.where(gaps > 0, 1, 0.5), ~np.isnan(times)

    def block(rows: slice) -> Matrix:
        own = by_item[starts[rows.start] : starts[rows.stop], None]
        near = np.clip(own + gaps, 0, len(items) - 1)
        at, gap = np.nonzero((near == own + gaps) & (users[near] == users[own]) & timed[np.maximum(own, near)])
        shape = rows.stop - rows.start, size
        found = matrix(items[own[at, 0]] - rows.start, items[near[at, gap]], weights[gap], shape)
        return scaled(found, damping[rows], damping)

    return pruned((size, size), block, keep, 3 * len(gaps) * counts)


def factors(likes: Matrix, rank: int) -> Dense:
    """Item factors by a randomised truncated SVD (Halko and others, 2011), with unit columns."""
    rows, rng = scaled(likes, np.maximum(np.diff(likes.indptr), 1) ** -0.5), np.random.default_rng(0)
    basis = rng.standard_normal((likes.shape[1], min(rank + 8, *likes.shape)), np.float32)
    for _ in range(3):
        basis = linalg.qr(rows.T @ (rows @ basis), mode="economic", check_finite=False)[0]
    projected = rows @ basis
    turn = np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :rank]
    return np.asarray(basis @ turn, np.float32)


def ridge(features: Matrix, targets: Dense, penalty: float, rounds: int = 15) -> Dense:
    """Least squares for all targets at once, by conjugate gradients."""
    residual = np.asarray(features.T @ targets, np.float32)
    found, direction, size = np.zeros_like(residual), residual.copy(), (residual**2).sum(0)
    for _ in range(rounds):
        pushed = features.T @ (features @ direction) + np.float32(penalty) * direction
        step = size / np.maximum((direction * pushed).sum(0), np.float32(1e-30))
        found += step * direction
        residual -= step * pushed
        size, before = (residual**2).sum(0), size
        direction = residual + size / np.maximum(before, np.float32(1e-30)) * direction
    return found
