"""Complements and substitutes, from what is bought together and what is viewed and then passed over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgneo.language.fold import fold, words
from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.heat import DAY
from kgneo.maths.top import best_in_groups
from kgneo.maths.top_rows import shared
from kgneo.maths.vectors import Matrix, binary, empty, matrix, scaled

KEPT = 30
CANDIDATES = 80
# A later basket counts if it is one of the user's next few within this time, and a view if a basket follows so soon.
LATER_BASKETS, LATER_DAYS, VIEW_DAYS = 3, 60, 7
# How far a partner's own popularity is divided out: 0.5 gives the cosine.
DAMPING = 0.2
# Pairs are counted over a long time, and a partner is then weighed by how it sells this season.
HALF_LIFE, SEASON, SEASONAL = 180 * DAY, 14 * DAY, 0.4
_VARYING = frozenset(
    """red yellow green blue purple violet pink brown black white grey gray silver gold golden beige ivory navy
    turquoise teal lilac aqua pale small medium large big xs s m l xl xxl size""".split()
)
# These also name things: Bike Light and Orange Juice.
_DOUBTFUL = frozenset("orange cream mint rose amber light dark mini".split())
_VARIATION = re.compile(
    r"(?<![a-z])\d+(?:\.\d+)? ?(?:(?:[mc]?[lm]|k?g|oz|lbs?|inch|[gt]b)(?![a-z])|毫升|升|千?克|斤|寸|码)"
    r"|[深浅]?[红橙黄绿蓝紫粉棕黑白灰银金](?:色|(?<!\w.)\b)|[大中小][号码]"
)


@dataclass
class Rows:
    """Events in the order of their sessions. The user is `session >> 32`."""

    sessions: Column
    items: Column
    times: Column

    @property
    def users(self) -> Column:
        return self.sessions >> 32


@dataclass
class Pairs:
    first: Column
    second: Column
    together: Column
    instead: Column
    buyers: Column
    variant: Column


def families(names: Sequence[str]) -> Column:
    """A number for each name, shared by the colours and sizes of one product.

    A plain name is of the family only if another surely has a colour or size: Mug with Red Mug, not Tea with Mint Tea.
    """
    found, varied = [], set()
    for name in names:
        own = set(words(_VARIATION.sub(" size ", fold(name))))
        kept = own - _VARYING - _DOUBTFUL
        core = " ".join(sorted(kept)) if any(not word.isdigit() for word in kept) else name
        found.append((core, kept == own))
        varied.update([core] * bool(own & _VARYING))
    keys = [core + "." * (plain and core not in varied) for core, plain in found]
    return np.asarray(np.unique(keys, return_inverse=True)[1])


def published(item: int, buys: Rows, views: Rows, size: int) -> tuple[Column, Column, Column]:
    """p, q and the co-purchasers for one item and every other (Zhao and others, 2017).

    "Later" includes the same time.
    """
    people = int(max(buys.users.max(initial=0), views.users.max(initial=0))) + 1
    buyers = np.bincount(np.unique(buys.users * size + buys.items) % size, minlength=size)

    def followed(rows: Rows, barred: Column) -> tuple[Column, Column]:
        own, first = rows.items == item, np.full(people, np.inf)
        np.minimum.at(first, rows.users[own], np.nan_to_num(rows.times[own]))
        total = np.isfinite(first).sum()
        first[barred] = np.inf
        later = np.nan_to_num(buys.times) >= first[buys.users]
        counts = np.bincount(np.unique(buys.users[later] * size + buys.items[later]) % size, minlength=size)
        return counts / np.sqrt(np.maximum(total * buyers, 1)), counts

    (p, counts), (q, _) = followed(buys, buys.users[:0]), followed(views, buys.users[buys.items == item])
    return p, q, counts


def pairs(buys: Rows, views: Rows, family: Column) -> Pairs:
    """As `published`, by baskets: small and recent ones count for more, and popular partners are damped less."""
    size = len(family)
    sessions, firsts, places = np.unique(buys.sessions, return_index=True, return_inverse=True)
    baskets = binary(matrix(places, buys.items, 1, (len(sessions), size)))
    users, times, sizes = sessions >> 32, np.nan_to_num(buys.times[firsts]), np.diff(baskets.indptr)
    ages = times.max(initial=0) - times
    weights, recent = 0.5 ** (ages / HALF_LIFE) / np.sqrt(sizes), 0.5 ** (ages / SEASON) / np.sqrt(sizes)
    # Where most orders are of one item, the complement comes in a later order.
    onward, later = baskets, 0.02 + float(np.mean(sizes == 1)) if len(sizes) else 0
    for gap in range(1, LATER_BASKETS + 1):
        rows = np.flatnonzero((users[gap:] == users[:-gap]) & (times[gap:] - times[:-gap] < LATER_DAYS * DAY))
        onward = Matrix(onward + matrix(rows, rows + gap, min(later, 1), (len(sessions),) * 2) @ baskets)
    mass = weights @ baskets + 1e-9
    bought = binary(
        matrix(buys.users, buys.items, 1, (int(max(buys.users.max(initial=0), views.users.max(initial=0))) + 1, size))
    )
    viewed = _viewed(views, users, times, bought)
    own = weights @ viewed + mass
    season = ((recent @ baskets * weights.sum() / max(recent.sum(), 1e-9) + 1) / (mass + 1)) ** SEASONAL
    partners = [scaled(one, by_column=season * mass**-DAMPING) for one in (onward, baskets)]
    sources = scaled(baskets, weights, mass ** (DAMPING - 1)), scaled(viewed, weights, own ** (DAMPING - 1))
    together, instead = (
        neighbours.product(Matrix(left.T), right, CANDIDATES) for left, right in zip(sources, partners, strict=True)
    )
    first, second = Matrix(together + instead).nonzero()
    owners = matrix(users, np.arange(len(users)), 1, (bought.shape[0], len(users)))
    by_item, passers = Matrix(bought.T), binary((owners @ viewed).T)
    buyers, swappers = (shared(rows, by_item, first, second) for rows in (by_item, passers))
    p, q = (np.asarray(one[first, second], float) if len(first) else np.zeros(0) for one in (together, instead))
    return Pairs(first, second, p * (buyers > 1), q * (swappers > 1), buyers, family[first] == family[second])


def _viewed(views: Rows, users: Column, times: Column, bought: Matrix) -> Matrix:
    """For each basket, what its user viewed shortly before and never bought."""
    moments, shape = np.nan_to_num(views.times), (len(users), bought.shape[1])
    if not len(users) or not len(moments):
        return empty(*shape)
    start = min(times.min(), moments.min())
    span = max(times.max(), moments.max()) - start + 1
    keys = users * span + times - start
    order = np.argsort(keys, kind="stable")
    following = order[np.minimum(np.searchsorted(keys[order], views.users * span + moments - start), len(users) - 1)]
    waits = times[following] - moments
    kept = (
        (users[following] == views.users)
        & (waits >= 0)
        & (waits < VIEW_DAYS * DAY)
        & (bought[views.users, views.items] == 0)
    )
    return binary(matrix(following[kept], views.items[kept], 1, shape))


def complements(found: Pairs) -> tuple[Column, Column]:
    """The places of the pairs to keep, and every pair's score."""
    scores = (found.together - found.instead) * ~found.variant
    kept = best_in_groups(found.first, scores, KEPT)
    return kept[scores[kept] > 0], scores


def substitutes(found: Pairs) -> tuple[Column, Column]:
    scores = found.instead + found.together * np.where(found.variant, 1, -1)
    kept = best_in_groups(found.first, scores, KEPT)
    return kept[scores[kept] > 0], scores
