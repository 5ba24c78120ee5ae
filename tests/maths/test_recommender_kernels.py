"""The recommender's solvers against plain twins. The data is generated."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import log_softmax

from kgneo.maths.als import ALPHA, als, least_squares
from kgneo.maths.listwise import fit_listwise
from kgneo.maths.vectors import Matrix

LIKES = (np.random.default_rng(0).random((25, 15)) < 0.3).astype(np.float32)


def plain_half_step(likes, fixed, l2):
    """Equation 4 of Hu, Koren and Volinsky, row by row."""
    rows = []
    for preferences in likes:
        confidence = np.diag(1 + ALPHA * preferences)
        left = fixed.T @ confidence @ fixed + l2 * np.eye(fixed.shape[1])
        rows.append(np.linalg.solve(left, fixed.T @ confidence @ preferences))
    return np.array(rows)


def test_conjugate_gradients_solve_the_half_step():
    fixed, solved = np.random.default_rng(1).standard_normal((15, 6), np.float32), np.zeros((25, 6), np.float32)
    least_squares(Matrix(LIKES), solved, fixed, 0.5, steps=8)
    assert solved == pytest.approx(plain_half_step(LIKES, fixed, 0.5), abs=1e-4)


def test_als_matches_a_plain_twin():
    """With three factors, three steps of conjugate gradients are exact."""
    rng = np.random.default_rng(0)
    users, items = (0.01 * rng.standard_normal((size, 3), np.float32) for size in LIKES.shape)
    for _ in range(10):
        users = plain_half_step(LIKES, items, 0.5)
        items = plain_half_step(LIKES.T, users, 0.5)
    assert als(Matrix(LIKES), 3, 0.5) == pytest.approx(items, abs=2e-3)


def test_the_listwise_fit_matches_a_general_optimiser():
    rng = np.random.default_rng(0)
    tables = [rng.standard_normal((rng.integers(3, 9), 3), np.float32) for _ in range(40)]
    lists = [
        (table, np.eye(len(table))[np.argmax(table @ [1, -1, 0.5] + rng.gumbel(size=len(table)))]) for table in tables
    ]
    prior, lower, upper = np.array([0.5, 0.5, 0]), np.array([-np.inf, 0, -np.inf]), np.full(3, np.inf)

    def loss(weights):
        return sum(-targets @ log_softmax(table @ weights) for table, targets in lists) + ((weights - prior) ** 2).sum()

    expected = optimize.minimize(loss, prior, bounds=optimize.Bounds(lower, upper)).x
    assert expected[1] == 0
    assert fit_listwise(lists, prior, 2, lower, upper) == pytest.approx(expected, abs=2e-3)
