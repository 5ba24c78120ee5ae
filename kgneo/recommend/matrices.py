"""The user-item matrix, and the sizes of the item-to-item models that are fitted to it."""

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths import vectors
from kgneo.maths.vectors import Matrix
from kgneo.recommend.history import MAX_HISTORY

# An item-to-item matrix keeps about this many weights, within limits for each item. They bound the model's size.
MATRIX_WEIGHTS = 5_000_000
MIN_NEIGHBOURS, MAX_NEIGHBOURS = 25, 300


def like_matrix(interactions: Interactions, n_items: int) -> Matrix:
    """(users, items) the weights of each user's last MAX_HISTORY likes, from rows sorted by user and time."""
    likes = interactions.likes()
    rank_from_end = np.searchsorted(likes.users, likes.users, "right") - np.arange(len(likes))
    likes = likes[rank_from_end <= MAX_HISTORY]
    n_users = int(interactions.users.max(initial=0)) + 1
    return vectors.matrix(likes.users, likes.items, likes.weights, (n_users, n_items))


def neighbour_count(n_items: int) -> int:
    """How many neighbours each item keeps."""
    return int(np.clip(MATRIX_WEIGHTS // max(n_items, 1), MIN_NEIGHBOURS, MAX_NEIGHBOURS))


def ease_l2(likes: Matrix) -> float:
    """EASE's regularisation, by a rule of thumb that grows with the log: 1 + the matrix's Frobenius norm."""
    return float(1 + np.sqrt(likes.power(2).sum()))
