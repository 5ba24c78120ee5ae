"""Implicit matrix factorisation by alternating least squares (Hu, Koren and Volinsky, 2008)."""

import numpy as np

from kgneo.maths.arrays import Dense
from kgneo.maths.vectors import Matrix

# A like of weight r has the confidence 1 + ALPHA * r. Set by hand, and measured on MovieLens.
ALPHA = 2.0
# A half-step starts from the last solution, so a few steps of conjugate gradients are enough.
CG_STEPS = 3


def als(likes: Matrix, factors: int, l2: float, iterations: int = 10) -> Dense:
    """The item factors (items, factors) for a matrix (users, items) of weights up to 1."""
    rng = np.random.default_rng(0)
    user_factors, item_factors = (0.01 * rng.standard_normal((size, factors), np.float32) for size in likes.shape)
    by_item = Matrix(likes.T)
    for _ in range(iterations):
        least_squares(likes, user_factors, item_factors, l2)
        least_squares(by_item, item_factors, user_factors, l2)
    return item_factors


def least_squares(likes: Matrix, solved: Dense, fixed: Dense, l2: float, steps: int = CG_STEPS) -> None:
    """Move each row x of `solved`, in place, towards the solution of

        (YᵀY + α Yᵀ diag(r) Y + l2 I) x = (1 + α) Yᵀ r

    where Y is `fixed` and r is its row of `likes`. For weights of 0 and 1 this is the paper's equation 4. All rows take
    their conjugate-gradient steps at once.
    """
    gram = fixed.T @ fixed + l2 * np.eye(solved.shape[1], dtype=np.float32)
    rows, columns = likes.nonzero()

    def left_side(vectors: Dense) -> Dense:
        products = likes.data * np.einsum("ij,ij->i", vectors[rows], fixed[columns])
        weighted = Matrix((products, likes.indices, likes.indptr), likes.shape)
        return np.asarray(vectors @ gram + ALPHA * (weighted @ fixed))

    residual = (1 + ALPHA) * (likes @ fixed) - left_side(solved)
    direction, squared_norm = residual.copy(), (residual**2).sum(1, keepdims=True)
    for _ in range(steps):
        image = left_side(direction)
        step = squared_norm / np.maximum((direction * image).sum(1, keepdims=True), 1e-20)
        solved += step * direction
        residual -= step * image
        previous, squared_norm = squared_norm, (residual**2).sum(1, keepdims=True)
        direction = residual + squared_norm / np.maximum(previous, 1e-20) * direction
