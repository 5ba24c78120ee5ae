"""Complements and substitutes, from what is bought together and what is viewed and then passed over."""

from dataclasses import dataclass

import numpy as np

from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.heat import DAY
from kgneo.maths.top import best_in_groups
from kgneo.maths.top_rows import shared
from kgneo.maths.vectors import Matrix, binary, empty, matrix, scaled

# For each item, the partners that are scored and those that are stored.
CANDIDATES, KEPT = 80, 30
# A pair needs so many people behind it.
MIN_PEOPLE = 2

# The rest were set by hand, and measured on Online Retail.
# A later basket counts if it is one of the user's next few within LATER_DAYS. Its weight is MIN_LATER_WEIGHT plus the
# share of one-item baskets: where most orders are of one item, the complement comes in a later order.
LATER_BASKETS, LATER_DAYS, MIN_LATER_WEIGHT = 3, 60, 0.02
# A view counts if a basket follows so soon.
VIEW_DAYS = 7
# The power of a partner's own popularity that is divided out: 0.5 gives the cosine.
POPULARITY_POWER = 0.2
# Pairs are counted with a long half-life. A partner is then weighed by a power of how well it sells this season.
HALF_LIFE, SEASON_HALF_LIFE, SEASON_POWER = 180 * DAY, 14 * DAY, 0.4


@dataclass
class SessionEvents:
    """Arrays (events,) in the order of their sessions."""

    sessions: Column
    items: Column
    times: Column

    @property
    def users(self) -> Column:
        return self.sessions >> 32


@dataclass
class Pairs:
    """Arrays (pairs,), sorted by the first item.

    together: how much the second is bought with or after the first.
    instead:  how much it is bought by those who viewed the first and never bought it.
    buyers:   how many people bought both.
    variant:  whether they are colours or sizes of one product.
    """

    first: Column
    second: Column
    together: Column
    instead: Column
    buyers: Column
    variant: Column


def _user_count(buys: SessionEvents, views: SessionEvents) -> int:
    return int(max(buys.users.max(initial=0), views.users.max(initial=0))) + 1


def copurchase(item: int, buys: SessionEvents, views: SessionEvents, n_items: int) -> tuple[Column, Column, Column]:
    """The paper's p and q, and the co-purchasers, for one item and every other (Zhao and others, 2017).

    "Later" includes the same time.
    """

    def distinct_buyers(rows: Column | slice) -> Column:
        return np.bincount(np.unique(buys.users[rows] * n_items + buys.items[rows]) % n_items, minlength=n_items)

    def bought_later(events: SessionEvents, excluded_users: Column) -> tuple[Column, Column]:
        """Of the users with an event on the item, how many later bought each item: as a cosine, and as a count."""
        on_item = events.items == item
        first_times = np.full(_user_count(buys, views), np.inf)
        np.minimum.at(first_times, events.users[on_item], np.nan_to_num(events.times[on_item]))
        users = np.isfinite(first_times).sum()
        first_times[excluded_users] = np.inf
        counts = distinct_buyers(np.nan_to_num(buys.times) >= first_times[buys.users])
        return counts / np.sqrt(np.maximum(users * distinct_buyers(slice(None)), 1)), counts

    p, co_buyers = bought_later(buys, np.zeros(0, int))
    q, _ = bought_later(views, buys.users[buys.items == item])
    return p, q, co_buyers


def pairs(buys: SessionEvents, views: SessionEvents, families: Column) -> Pairs:
    """As `copurchase`, by baskets: small and recent ones count for more, and popular partners are damped less."""
    n_items, n_users = len(families), _user_count(buys, views)
    _, first_events, basket_of_event = np.unique(buys.sessions, return_index=True, return_inverse=True)
    baskets = binary(matrix(basket_of_event, buys.items, 1, (len(first_events), n_items)))
    users, times = buys.users[first_events], np.nan_to_num(buys.times[first_events])
    ages, sizes = times.max(initial=0) - times, np.diff(baskets.indptr)
    weights = 0.5 ** (ages / HALF_LIFE) / np.sqrt(sizes)
    season_weights = 0.5 ** (ages / SEASON_HALF_LIFE) / np.sqrt(sizes)

    bought = binary(matrix(buys.users, buys.items, 1, (n_users, n_items)))
    passed_over = _passed_over(views, users, times, bought)
    sales = weights @ baskets + 1e-9
    season_sales = season_weights @ baskets * weights.sum() / max(season_weights.sum(), 1e-9)
    partner_weights = ((season_sales + 1) / (sales + 1)) ** SEASON_POWER * sales**-POPULARITY_POWER

    def co_occurrence(sources: Matrix, source_totals: Column, partners: Matrix) -> Matrix:
        """(items, items) an asymmetric cosine of two matrices (baskets, items)."""
        left = scaled(sources, weights, source_totals ** (POPULARITY_POWER - 1))
        return neighbours.product(Matrix(left.T), scaled(partners, by_column=partner_weights), CANDIDATES)

    together = co_occurrence(baskets, sales, _with_later_baskets(baskets, users, times))
    instead = co_occurrence(passed_over, weights @ passed_over + sales, baskets)
    first, second = Matrix(together + instead).nonzero()

    baskets_of_users = matrix(users, np.arange(len(users)), 1, (n_users, len(users)))
    buyers_of_items = Matrix(bought.T)
    buyers = shared(buyers_of_items, buyers_of_items, first, second)
    switchers = shared(binary((baskets_of_users @ passed_over).T), buyers_of_items, first, second)

    def supported(scores: Matrix, people: Column) -> Column:
        if not len(first):
            return np.zeros(0)
        return np.where(people >= MIN_PEOPLE, np.asarray(scores[first, second], float), 0)

    is_variant = families[first] == families[second]
    return Pairs(first, second, supported(together, buyers), supported(instead, switchers), buyers, is_variant)


def _with_later_baskets(baskets: Matrix, users: Column, times: Column) -> Matrix:
    """(baskets, items) each basket, plus its user's next few at a lower weight."""
    sizes = np.diff(baskets.indptr)
    weight = min(MIN_LATER_WEIGHT + float(np.mean(sizes == 1)), 1) if len(sizes) else 0
    extended = baskets
    for gap in range(1, LATER_BASKETS + 1):
        rows = np.flatnonzero((users[gap:] == users[:-gap]) & (times[gap:] - times[:-gap] < LATER_DAYS * DAY))
        extended = Matrix(extended + matrix(rows, rows + gap, weight, (len(users), len(users))) @ baskets)
    return extended


def _passed_over(views: SessionEvents, users: Column, times: Column, bought: Matrix) -> Matrix:
    """(baskets, items) what each basket's user viewed shortly before it, and never bought."""
    view_times, shape = np.nan_to_num(views.times), (len(users), bought.shape[1])
    if not len(users) or not len(view_times):
        return empty(*shape)
    # One key that sorts by user and then by time finds each view's next basket in one search.
    start = min(times.min(), view_times.min())
    span = max(times.max(), view_times.max()) - start + 1
    basket_keys, view_keys = users * span + times - start, views.users * span + view_times - start
    order = np.argsort(basket_keys, kind="stable")
    next_basket = order[np.minimum(np.searchsorted(basket_keys[order], view_keys), len(users) - 1)]
    waits = times[next_basket] - view_times
    kept = (
        (users[next_basket] == views.users)
        & (waits >= 0)
        & (waits < VIEW_DAYS * DAY)
        & (bought[views.users, views.items] == 0)
    )
    return binary(matrix(next_basket[kept], views.items[kept], 1, shape))


def complement_scores(pairs: Pairs) -> Column:
    return np.where(pairs.variant, 0, pairs.together - pairs.instead)


def substitute_scores(pairs: Pairs) -> Column:
    """Being bought together speaks against a substitute, unless the two are variants."""
    return np.asarray(pairs.instead + np.where(pairs.variant, pairs.together, -pairs.together))


def best_pairs(pairs: Pairs, scores: Column) -> Column:
    """The positions of each first item's best KEPT pairs with a score above 0."""
    kept = best_in_groups(pairs.first, scores, KEPT)
    return kept[scores[kept] > 0]
