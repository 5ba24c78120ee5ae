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
GRAM_BLOCK_ROWS = 1_000

# These were set by hand, and measured on MovieLens. In the cosine, a user with n likes is scaled by n to the power of
# minus ACTIVITY_POWER, and each item's norm is taken as if it had COSINE_SHRINKAGE more users.
ACTIVITY_POWER = 0.25
COSINE_SHRINKAGE = 3
# A transition spans up to TRANSITION_REACH likes. One backwards counts at BACKWARD_WEIGHT.
TRANSITION_REACH = 12
BACKWARD_WEIGHT = 0.5
TRANSITION_SHRINKAGE = 5.0

# The randomised SVD's extra columns, and its power iterations.
OVERSAMPLING, POWER_ITERATIONS = 8, 3


def pruned(shape: tuple[int, int], block: Callable[[slice], Any], keep: int, costs: Any = None) -> Matrix:
    """The `keep` largest weights of each row, in size, leaving out the diagonal. `costs` are the rows' cells."""
    totals = np.cumsum(np.full(shape[0], shape[1]) if costs is None else costs)
    bounds = np.unique([0, *(np.flatnonzero(np.diff(totals // BLOCK_CELLS)) + 1), shape[0]]).tolist()
    parts = [empty(0, shape[1])]
    for start, end in pairwise(bounds):
        weights = block(slice(start, end))
        if not isinstance(weights, np.ndarray):
            from kgneo.maths.top_rows import top_rows

            parts.append(top_rows(Matrix(weights), keep, start))
            continue
        weights[np.arange(end - start), np.arange(start, end)] = 0
        columns = np.argpartition(-abs(weights), min(keep, shape[1]) - 1, axis=1)[:, :keep]
        rows = np.repeat(np.arange(end - start), columns.shape[1])
        parts.append(matrix(rows, columns.ravel(), weights[rows, columns.ravel()], weights.shape))
    joined = Matrix(sparse.vstack(parts, format="csr"))
    joined.eliminate_zeros()
    return joined


def product(left: Matrix, right: Matrix, keep: int) -> Matrix:
    """`left @ right`, pruned."""
    costs = np.minimum(
        Matrix((np.ones(left.nnz), left.indices, left.indptr), left.shape) @ np.diff(right.indptr), right.shape[1]
    )
    return pruned((left.shape[0], right.shape[1]), lambda rows: left[rows] @ right, keep, costs)


def _inverse(gram: Any, l2: float) -> Dense:
    gram[np.diag_indices_from(gram)] += l2
    return np.asarray(linalg.inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos"))


def _gram(rows: Matrix) -> Dense:
    columns = Matrix(rows.T)
    gram = np.empty((rows.shape[0],) * 2, np.float32)
    for start in range(0, rows.shape[0], GRAM_BLOCK_ROWS):
        gram[start : start + GRAM_BLOCK_ROWS] = (rows[start : start + GRAM_BLOCK_ROWS] @ columns).toarray()
    return gram


def ease(likes: Matrix, l2: float, keep: int) -> Matrix:
    """B = -P / diag(P), with P the inverse of XᵀX + λI (Steck, 2019)."""
    items, likes = likes.shape[1], likes[np.flatnonzero(np.diff(likes.indptr) > 0)]
    counts = np.bincount(likes.indices, minlength=items)
    by_users = likes.shape[0] < min(int(np.count_nonzero(counts)), DENSE_SIDE)
    used = np.sort(best(counts, min(int(np.count_nonzero(counts)), 3 * DENSE_SIDE if by_users else DENSE_SIDE) or 1))
    columns = Matrix(likes[:, used].T)
    if by_users:
        # Woodbury's identity: λP = I - Xᵀ(XXᵀ + λI)⁻¹X.
        solved = columns @ _inverse(_gram(Matrix(columns.T)), l2)
        diagonal = 1 - columns.multiply(solved).sum(1)
        solved = np.ascontiguousarray(solved.T) / diagonal.astype(np.float32)
        weights = pruned((len(used),) * 2, lambda rows: columns[rows] @ solved, keep)
    else:
        inverse = _inverse(_gram(columns), l2)
        weights = pruned(inverse.shape, lambda rows: inverse[rows] / -np.diag(inverse), keep)
    small = weights.tocoo()
    return matrix(used[small.row], used[small.col], small.data, (items, items))


def cosines(likes: Matrix, keep: int) -> Matrix:
    """Item neighbours: the cosine over users, each weighing less the more they like, shrunk where there are few."""
    rows = scaled(likes, np.maximum(np.diff(likes.indptr), 1) ** -ACTIVITY_POWER)
    squares = rows.power(2).sum(0)
    rows = scaled(rows, by_column=1 / np.sqrt(squares + COSINE_SHRINKAGE * np.mean(rows.data**2 if rows.nnz else 1)))
    return product(Matrix(rows.T), rows, keep)


def successors(users: Any, items: Any, times: Any, size: int, keep: int) -> Matrix:
    """How often one item is liked soon after another, or beside it, from rows sorted by user and time."""
    counts, by_item = np.bincount(items, minlength=size), np.argsort(items, kind="stable")
    starts, damping = np.append(0, np.cumsum(counts)), (counts + TRANSITION_SHRINKAGE) ** -0.5
    gaps = np.setdiff1d(np.arange(-TRANSITION_REACH, TRANSITION_REACH + 1), 0)
    weights, timed = abs(gaps) ** -0.5 * np.where(gaps > 0, 1, BACKWARD_WEIGHT), ~np.isnan(times)

    def block(rows: slice) -> Matrix:
        events = by_item[starts[rows.start] : starts[rows.stop], None]
        partners = np.clip(events + gaps, 0, len(items) - 1)
        at, gap = np.nonzero(
            (partners == events + gaps) & (users[partners] == users[events]) & timed[np.maximum(events, partners)]
        )
        shape = rows.stop - rows.start, size
        counted = matrix(items[events[at, 0]] - rows.start, items[partners[at, gap]], weights[gap], shape)
        return scaled(counted, damping[rows], damping)

    return pruned((size, size), block, keep, 3 * len(gaps) * counts)


def factors(likes: Matrix, rank: int) -> Dense:
    """Item factors by a randomised truncated SVD (Halko and others, 2011), with unit columns."""
    rows, rng = scaled(likes, np.maximum(np.diff(likes.indptr), 1) ** -0.5), np.random.default_rng(0)
    basis = rng.standard_normal((likes.shape[1], min(rank + OVERSAMPLING, *likes.shape)), np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = linalg.qr(rows.T @ (rows @ basis), mode="economic", check_finite=False)[0]
    projected = rows @ basis
    rotation = np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :rank]
    return np.asarray(basis @ rotation, np.float32)


def ridge(features: Matrix, targets: Dense, l2: float, iterations: int = 15) -> Dense:
    """Least squares for all targets at once, by conjugate gradients."""
    residual = np.asarray(features.T @ targets, np.float32)
    solution, direction, squared_norm = np.zeros_like(residual), residual.copy(), (residual**2).sum(0)
    for _ in range(iterations):
        image = features.T @ (features @ direction) + np.float32(l2) * direction
        step = squared_norm / np.maximum((direction * image).sum(0), np.float32(1e-30))
        solution += step * direction
        residual -= step * image
        squared_norm, previous = (residual**2).sum(0), squared_norm
        direction = residual + squared_norm / np.maximum(previous, np.float32(1e-30)) * direction
    return solution
