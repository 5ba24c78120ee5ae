"""The default recommender: a weighted sum of signals from behaviour, order, the graph and recency.

It holds nothing about any user. A score is a function of a history, so a new event counts at once.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths import neighbours, vectors
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix
from kgneo.recommend.catalogue import PROPERTIES, Catalogue

ALL, RECENT, DISLIKED = range(3)
HISTORY = 500
RANK = 32
# The item-to-item matrices keep about this many weights each.
CELLS = 5_000_000
HALF_LIVES = (6 * 3_600, 7 * 86_400)
# A signal: an item-to-item matrix, the view of the history that it reads, and its weight before any tuning.
BEHAVIOUR = (
    ("ease", ALL, 0.2),
    ("ease", RECENT, 0.05),
    ("cosine", ALL, 0.1),
    ("cosine", RECENT, 0.05),
    ("cosine", DISLIKED, -0.2),
    ("met", ALL, 0.05),
    ("order", ALL, 0.0),
    ("order", RECENT, 0.1),
)
# What is known of an item whoever asks. `promise` is the popularity that its facts foretell.
STANDING = {
    "popular": 0.05,
    "hot today": 0.03,
    "hot this week": 0.03,
    "approved": 0.2,
    "base": 0,
    "promise": 0,
    "facts": 0,
}
# The weight of popularity that is added for someone with few likes, whose behaviour says little.
NEWCOMER = 0.3
PRIOR = np.array(
    [weight for *_, weight in BEHAVIOUR]
    + [NEWCOMER]
    + [*STANDING.values()]
    + [1.0] * PROPERTIES
    + [0.2, -0.7, 0.1, 0.1]
)
BY_BEHAVIOUR = slice(len(BEHAVIOUR) + 1)
BY_STANDING = slice(BY_BEHAVIOUR.stop, BY_BEHAVIOUR.stop + len(STANDING))
BY_PROPERTY = slice(BY_STANDING.stop, -4)
# Then all properties for the recent likes and for dislikes; and the taste that facts foretell, for all and recent
# likes.
GRAPH_RECENT, GRAPH_DISLIKED, BY_TASTE = -4, -3, slice(-2, None)
# There is a row of weights for the items that someone liked, one for new items, and one that stands in for the first
# when a history has no more than SHORT likes of such items.
PRIORS, SHORT = np.array([PRIOR] * 3), 3
# What having a value adds, for someone who says that they like that value itself, such as a director.
WISH = 12.0


@dataclass
class History:
    """`views` has a row for each item, and its weight among ALL likes, the RECENT ones, and the DISLIKED.

    `items` are places in the catalogue, or -1; `facts` has a row for every one of them. `wishes` are values that are
    liked or disliked for themselves, each with its sign.
    """

    items: Column
    views: Column
    facts: Matrix
    user: str | None = None
    wishes: dict[int, float] = field(default_factory=dict)

    @classmethod
    def of(cls, items: Column, weights: Column, times: Column, facts: Matrix) -> "History":
        liked, disliked = np.maximum(weights, 0), np.maximum(-weights, 0)
        later = np.sort(times[liked > 0])
        # Likes at one moment, or with no time, are equally recent.
        after = len(later) - (np.searchsorted(later, times, "left") + np.searchsorted(later, times, "right")) / 2
        recent = liked * 0.75**after
        views = [
            liked / np.sqrt(max(liked.sum(), 1)),
            recent / max(recent.sum(), 1e-300),
            disliked / np.sqrt(max(disliked.sum(), 1)),
        ]
        return cls(items, np.array(views, np.float32).T, facts)

    @cached_property
    def by_value(self) -> Matrix:
        return Matrix(self.facts.T)

    @cached_property
    def profile(self) -> Column:
        """A row for each value, and a column for each view."""
        return np.asarray(self.facts.T @ self.views)


@dataclass
class Blend:
    """`counts` are each item's likes.

    `tastes` are item factors, and `foretold` maps facts to them and to popularity.
    """

    catalogue: Catalogue
    matrices: dict[str, Matrix]
    counts: Column
    standing: Column
    tastes: Column
    foretold: Column
    weights: Column

    def is_new(self, items: Column) -> Column:
        """Each item's row of weights: 1 if it is unknown, as -1, or nobody has liked it."""
        return np.asarray((items < 0) | (self.counts[items] == 0), np.intp)

    def _likes(self, history: History) -> int:
        return int(np.count_nonzero(history.views[self.is_new(history.items) == 0, ALL]))

    def rows_for(self, history: History) -> list[int]:
        """The rows of weights for liked items and for new ones."""
        return [2 * (self._likes(history) <= SHORT), 1]

    def _standing(self, items: Column, facts: Matrix) -> Column:
        more = np.ones(len(items)), facts @ self._promise, np.log1p(np.diff(facts.indptr))
        return np.column_stack([self.standing[items] * (items >= 0)[:, None], *more])

    @cached_property
    def _promise(self) -> Column:
        return self.foretold[:, -1].copy()

    @cached_property
    def promise(self) -> Column:
        return np.asarray(self.catalogue.rows @ self._promise)

    @cached_property
    def _leaning(self) -> Column:
        return self.foretold[:, :-1].copy()

    @cached_property
    def _everything(self) -> tuple[Column, Column, Column]:
        items, rows = np.arange(len(self.counts)), self.catalogue.rows
        new = self.is_new(items)
        standing = self.weights[:, BY_STANDING] @ self._standing(items, rows).T
        return np.where(new, standing[1], standing), new, rows @ self._leaning

    def behaviour(self, history: History) -> Column:
        """A row for each item and a column for each of BEHAVIOUR, then one for NEWCOMER.

        The tenth pointer to an item says less than the first.
        """
        known = history.items >= 0
        sums = {name: rows[history.items[known]].T @ history.views[known] for name, rows in self.matrices.items()}
        found = 2 * np.log1p(15 * np.maximum([sums[name][:, view] for name, view, _ in BEHAVIOUR], 0))
        return np.asarray(np.vstack([found, self.standing[:, 0] / (1 + self._likes(history))]).T)

    def taste(self, history: History) -> Column:
        """A column of factors for all likes, and one for the recent ones."""
        known = history.items >= 0
        return np.asarray(
            self.tastes[history.items[known]].T @ (history.views[known, :DISLIKED] * np.array([10, 100], np.float32))
        )

    def pull(self, history: History, values: Column) -> Column:
        """For some values, what having each adds to the score of a liked item, and of a new one."""
        weights, profile = self.weights[self.rows_for(history)].T, history.profile[values]
        own = weights[BY_PROPERTY][self.catalogue.slots[values]] * profile[:, [ALL]]
        for value, sign in history.wishes.items():
            own[values == value] += WISH * sign
        return np.asarray(own + profile[:, RECENT:] @ weights[[GRAPH_RECENT, GRAPH_DISLIKED]])

    def scores(self, history: History, behaviour: Column, with_standing: bool = True) -> Column:
        """Every item's score, on the facts of the last build."""
        standing, new, leaning = self._everything
        values, rows = np.unique(history.facts.indices), self.rows_for(history)
        both = self.catalogue.by_value[values].T @ self.pull(history, values).astype(np.float32)
        both += leaning @ (self.taste(history) @ self.weights[rows, BY_TASTE].T).astype(np.float32)
        both += behaviour @ self.weights[rows, BY_BEHAVIOUR].T.astype(np.float32)
        return np.asarray(standing[rows[0]] * with_standing + np.where(new, both[:, 1], both[:, 0]))

    def signals(self, history: History, behaviour: Column, items: Column, facts: Matrix) -> Column:
        """A row for each of some items, whose product with its row of weights is its score."""
        owners = np.repeat(np.arange(len(items)), np.diff(facts.indptr))
        cells = owners * PROPERTIES + self.catalogue.slots[facts.indices]
        cosines = np.bincount(cells, facts.data * history.profile[facts.indices, ALL], len(items) * PROPERTIES)
        return np.hstack(
            [
                behaviour[items] * (items >= 0)[:, None],
                self._standing(items, facts),
                cosines.reshape(len(items), PROPERTIES),
                (facts @ history.profile)[:, RECENT:],
                facts @ self._leaning @ self.taste(history),
            ]
        )


def likes_of(tastes: Interactions, size: int) -> Matrix:
    """From rows sorted by user and time: each user's last HISTORY likes."""
    liked = tastes[tastes.weights > 0]
    liked = liked[np.searchsorted(liked.users, liked.users, "right") - np.arange(len(liked)) <= HISTORY]
    return vectors.matrix(liked.users, liked.items, liked.weights, (int(tastes.users.max(initial=0)) + 1, size))


def keep_for(size: int) -> int:
    return int(np.clip(CELLS // max(size, 1), 25, 300))


def penalty_for(likes: Matrix) -> float:
    return float(1 + np.sqrt(likes.power(2).sum()))


def _foretold(catalogue: Catalogue, factors: Column, counts: Column) -> Column:
    targets = np.column_stack([factors, np.log1p(counts)])[counts > 0]
    return neighbours.ridge(catalogue.rows[np.flatnonzero(counts)], targets - targets.sum(0) / max(len(targets), 1), 50)


def as_new(model: Blend, items: Column) -> Blend:
    """The model as it would be if nobody had met the marked items. It is to be given no behaviour for them."""
    counts, standing, tastes = model.counts * ~items, model.standing * ~items[:, None], model.tastes * ~items[:, None]
    return replace(
        model, counts=counts, standing=standing, tastes=tastes, foretold=_foretold(model.catalogue, tastes, counts)
    )


def fit(catalogue: Catalogue, tastes: Interactions, weights: Column = PRIORS) -> Blend:
    """`tastes` are sorted by user and time, and their items are places in the catalogue."""
    size, liked = len(catalogue.ids), tastes[tastes.weights > 0]
    likes, keep = likes_of(tastes, size), keep_for(size)
    counts = np.bincount(liked.items, minlength=size).astype(np.float32)
    matrices = {name: vectors.empty(size, size) for name, *_ in BEHAVIOUR}
    factors, foretold = np.zeros((size, 0), np.float32), np.zeros((len(catalogue.values), 1), np.float32)
    if len(liked):
        matrices["ease"] = neighbours.ease(likes, penalty_for(likes), keep)
        matrices["cosine"] = neighbours.cosines(likes, keep)
        matrices["order"] = neighbours.successors(liked.users, liked.items, liked.times, size, keep)
        if len(liked) < 0.95 * len(tastes):
            # Those who met both items, whatever they thought of them, say that the two have one audience.
            met = likes_of(replace(tastes, weights=np.where(tastes.weights > 0, 1, 0.7)), size)
            matrices["met"] = neighbours.cosines(met, keep)
        factors = neighbours.factors(likes, RANK)
        foretold = _foretold(catalogue, factors, counts)
    return Blend(catalogue, matrices, counts, standing_of(tastes, size), factors, foretold, weights)


def standing_of(tastes: Interactions, size: int) -> Column:
    """The columns of STANDING that come from the log."""
    liked = tastes[tastes.weights > 0]
    counts = np.bincount(liked.items, minlength=size)
    ages = np.nan_to_num(np.fmax.reduce(liked.times, initial=-np.inf) - liked.times, nan=np.inf)
    heat = [np.log1p(np.bincount(liked.items, 0.5 ** (ages / half_life), size)) for half_life in HALF_LIVES]
    approval = np.log((counts + 3) / (np.bincount(tastes.items, minlength=size) + 3))
    return np.column_stack([np.log1p(counts), *heat, approval]).astype(np.float32)
