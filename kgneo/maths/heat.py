"""How hot items are: decayed counts of users, blended by a back-test; and Newton cooling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from kgneo.maths.arrays import Floats

DAY = 86_400.0
HALF_LIVES = DAY * np.array([1 / 48, 1 / 12, 1 / 3, 1, 3, 7, 21, 60, 180])
# With too little past to test on, heat halves in a day.
UNTESTED = np.equal(HALF_LIVES, DAY).astype(float)
TEST_DAYS = 45
# Shares are taken of this many more users than there were, so that a few in a quiet hour make nothing hot.
QUIET = 20
# After so many half-lives, a vote is below the precision of a float.
NEGLIGIBLE_HALF_LIVES = 50
# The half-lives' counts are nearly collinear, so the fit adds this share of the Gram matrix's diagonal.
L2_SHARE = 1e-3
# A trace of the slowest count orders the items that the others have forgotten.
TIE_BREAK = 1e-4
# The site's volume is the mean of so many last active days.
VOLUME_DAYS = 7
# In Newton cooling: the bounds on one round's ratio of rank to heat, and the heat below which an item is forgotten.
COOLING_BOUNDS = (0.05, 5)
COLD = 1e-6


@dataclass
class Votes:
    """Sorted by time. `earlier` is when the same user last voted for the same item, or minus infinity."""

    items: NDArray[np.integer]
    times: Floats
    earlier: Floats
    size: int

    def between(self, start: float, end: float) -> slice:
        return slice(*np.searchsorted(self.times, [start, end]).tolist())

    def users(self, start: float, end: float) -> Floats:
        """Each item's distinct users in a period."""
        part = self.between(start, end)
        return np.bincount(self.items[part][self.earlier[part] < start], minlength=self.size).astype(float)

    def advance(self, counts: Floats, start: float, end: float, half_lives: Floats) -> Floats:
        """Decayed counts, a row for each half-life, moved on to a later time. A user counts once, at their latest."""
        counts = counts * 0.5 ** ((end - start) / half_lives)[:, None]
        for row, half_life in zip(counts, half_lives, strict=True):
            part = self.between(max(start, end - NEGLIGIBLE_HALF_LIVES * half_life), end)
            gains = np.exp2((self.times[part] - end) / half_life) - np.exp2((self.earlier[part] - end) / half_life)
            row += np.bincount(self.items[part], gains, self.size)
        return counts

    def decayed(self, at: float, half_lives: Floats) -> Floats:
        return self.advance(np.zeros((len(half_lives), self.size)), -np.inf, at, half_lives)


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / (counts.sum(1, keepdims=True) + QUIET))


def blend(votes: Votes, at: float) -> tuple[Floats, Floats]:
    """Each half-life's part of each item's heat, and the half-lives' weights.

    Heat is the number of users that an item can expect in the next active day. The weights are those that best
    predicted each of the last active days from the days before it, by non-negative least squares.
    """
    ages = np.unique((at - votes.times) // DAY)[:-1][:TEST_DAYS]
    counts, now = np.zeros((len(HALF_LIVES), votes.size)), -np.inf
    gram, moment, volumes = np.zeros((len(HALF_LIVES),) * 2), np.zeros(len(HALF_LIVES)), []
    for start in (at - DAY * (ages[::-1] + 1)).tolist():
        counts, now = votes.advance(counts, now, start, HALF_LIVES), start
        shares, users = _shares(counts), votes.users(start, start + DAY)
        gram += shares @ shares.T
        moment += shares @ users / max(users.sum(), 1)
        volumes.append(users.sum())
    shares = _shares(votes.advance(counts, now, at, HALF_LIVES))
    weights = UNTESTED
    if len(volumes) > 1 and moment.any():
        root = np.linalg.cholesky(gram + np.diag(L2_SHARE * np.diag(gram) + 1e-9 * gram.max()))
        weights = optimize.nnls(root.T, np.linalg.solve(root, moment))[0]
    weights = weights / weights.sum()
    weights[-1] += TIE_BREAK
    volume = np.mean(volumes[-VOLUME_DAYS:]) if volumes else votes.users(votes.times.min(initial=at), at).sum() + QUIET
    return volume * weights[:, None] * shares, weights


def cool(heat: Floats, rate: Floats, rank: Floats) -> tuple[Floats, Floats]:
    """One round of Newton cooling: the new heat and coefficient, given PageRank times n (0 where absent)."""
    known = heat > 0
    before = np.where(known, heat, 1)
    step = (np.clip(rank / before, *COOLING_BOUNDS) + rate) / 2
    after = np.where(known, np.clip(step * heat, np.minimum(heat, rank), np.maximum(heat, rank)), rank)
    return np.where(after < COLD, 0, after), np.where(known, after / before, 1)
