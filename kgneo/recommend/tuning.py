"""Tune the blend on a time-ordered cut of the log: from each user's earlier likes, foretell the later ones."""

from collections.abc import Iterator

import numpy as np
from scipy import optimize
from scipy.special import logsumexp

from kgneo.events.interactions import Interactions
from kgneo.maths.arrays import Column
from kgneo.maths.hashing import mix
from kgneo.maths.top import best
from kgneo.recommend import blend
from kgneo.recommend.blend import BEHAVIOUR, BY_BEHAVIOUR, BY_PROPERTY, HISTORY, PRIOR, PRIORS, Blend, History
from kgneo.recommend.catalogue import Catalogue

USERS = 1_500
LEAST_USERS = 30
HELD_OUT = 40
PARTS = 3
# One user in so many is also shown with a short history.
SHORTENED = 2
RIVALS = 200
STIFFNESS = 3.0
LEVELLED = 500
# A hidden item is as good as any other; one that nobody has yet liked is likely worse.
DOUBT = 1.5
HEAT = [blend.BY_STANDING.start + at for at, name in enumerate(blend.STANDING) if name.startswith("hot")]
BASE = blend.BY_STANDING.start + list(blend.STANDING).index("base")


def in_order(tastes: Interactions) -> Interactions:
    """By user and time; where times tie or are missing, in an order that says nothing."""
    return tastes[np.lexsort((mix([tastes.users, tastes.items]), np.nan_to_num(tastes.times), tastes.users))]


def cut(tastes: Interactions, users: int, most: int) -> Column:
    """Marks the last fifth, up to `most`, of the likes of the most recently active users, with all that follows."""
    liked = np.flatnonzero(tastes.weights > 0)
    owners, starts, counts = np.unique(tastes.users[liked], return_index=True, return_counts=True)
    last = np.nan_to_num(tastes.times[liked[starts + counts - 1]])
    able = np.flatnonzero(counts > 1)
    chosen = able[np.lexsort((mix([owners[able]]), -last[able]))[:users]]
    firsts = np.full(int(tastes.users.max(initial=0)) + 1, len(tastes))
    firsts[owners[chosen]] = liked[starts[chosen] + counts[chosen] - np.minimum(-(-counts[chosen] // 5), most)]
    return np.asarray(np.arange(len(tastes)) >= firsts[tastes.users])


def histories(
    catalogue: Catalogue, past: Interactions, future: Interactions
) -> Iterator[tuple[History, Column, Interactions]]:
    """For each user with a future: their history, all that they have seen, and that future."""
    users = np.unique(future.users)
    bounds = [np.searchsorted(one.users, users + step).tolist() for one in (past, future) for step in (0, 1)]
    for start, end, next_start, next_end in zip(*bounds, strict=True):
        last = (own := past[start:end])[-HISTORY:]
        history = History.of(last.items, last.weights, last.times, catalogue.rows[last.items])
        yield history, own.items, future[next_start:next_end]


def tuned(catalogue: Catalogue, tastes: Interactions) -> Column:
    """The weights that make the held-out likes likeliest, under a softmax over the top of each user's list."""
    held, rng = cut(tastes, USERS, HELD_OUT), np.random.default_rng(0)
    if len(np.unique(tastes.users[held])) < LEAST_USERS:
        return PRIORS
    model = blend.fit(catalogue, tastes[~held])
    examples: list[list[tuple[Column, Column]]] = [[], [], []]
    liked = np.flatnonzero(model.counts)
    # To learn how to score new items, each user is shown one part of the items as if nobody had met it.
    parts = np.where(np.diff(catalogue.rows.indptr) > 0, rng.integers(PARTS, size=len(catalogue.ids)), -1)
    unmet = [(blend.as_new(model, parts == part), np.flatnonzero(parts == part)) for part in range(PARTS)]
    # For whole and for shortened histories, the pairs of examples that put new items on the scale of the others.
    sums: list[list[list[tuple[Column, int]]]] = [[], []]
    for at, (whole, seen, future) in enumerate(
        histories(catalogue, tastes[~held], tastes[held & (tastes.weights > 0)])
    ):
        stranger, new = unmet[at % PARTS]
        shown = [whole] if at % SHORTENED else [whole, _shortened(whole, at // SHORTENED % (blend.SHORT + 1))]
        for shortened, history in enumerate(shown):
            behaviour = model.behaviour(history)
            both = [_example(model, history, behaviour, liked, seen, future.items)]
            if len(new) and (not shortened or len(sums[1]) < LEVELLED // 5):
                known = (parts[history.items] != at % PARTS) | (history.items < 0)
                rest = History(history.items, history.views * known[:, None], history.facts)
                both.append(_example(stranger, rest, 0 * behaviour, new, seen, future.items))
            # A history that is short by itself teaches the first row too, since a log may have no other.
            rows = [[2]] if shortened else [sorted({0, model.rows_for(history)[0]}), [1]]
            for taught, (signals, targets) in zip(rows, both, strict=False):
                for row in taught if targets.any() else ():
                    examples[row].append((signals - signals.mean(0), targets / np.sqrt(targets.sum())))
            if len(sums[shortened]) < LEVELLED and len(both) == 2 and all(len(targets) for _, targets in both):
                sums[shortened].append([(signals, targets.sum()) for signals, targets in both])
    usual = _weights(examples[0]) if len(examples[0]) >= LEAST_USERS else PRIOR
    weights = np.array([usual, *(_weights(own) if len(own) >= LEAST_USERS else usual for own in examples[1:])])
    if len(examples[1]) >= LEAST_USERS and all(sums):
        weights[1, BASE] += _level(weights[0], weights[1], sums[0])
        # A short history's scores are moved so that new items keep their place among them.
        weights[2, BASE] -= _level(weights[2], weights[1], sums[1])
    return weights


def _shortened(history: History, known: int) -> History:
    """As a newcomer's: the last few likes; or, for 0, the facts of the last as if it were a new item."""
    last = np.flatnonzero(history.views[:, blend.ALL])[-max(known, 1) :]
    items = history.items[last] if known else np.full(len(last), -1)
    return History.of(items, np.ones(len(last)), last, history.facts[last])


def _example(
    model: Blend, history: History, behaviour: Column, pool: Column, seen: Column, wanted: Column
) -> tuple[Column, Column]:
    """The signals of the best unseen items of a pool, and which of them were liked next."""
    scores = model.scores(history, behaviour)
    scores[seen] = -np.inf
    # The tuned top may lean on the graph, as the untuned does, or on behaviour and popularity.
    leaning = (
        scores + 12 * behaviour @ PRIOR[BY_BEHAVIOUR] + model.standing[:, 0] + 3 * model.promise * (model.counts == 0)
    )
    items = pool[np.union1d(best(leaning[pool], RIVALS), best(scores[pool], RIVALS // 2))]
    items = items[np.isfinite(scores[items])]
    return model.signals(history, behaviour, items, model.catalogue.rows[items]).astype(np.float32), np.isin(
        items, wanted
    )


def _level(usual: Column, for_new: Column, users: list[list[tuple[Column, int]]]) -> float:
    """What puts new items on the scale of the others: they get their share of the likes, less a doubt."""
    leads = [logsumexp(new @ for_new) - logsumexp(old @ usual) for (old, _), (new, _) in users]
    old, new = (1 + sum(user[side][1] for user in users) for side in range(2))
    return float(np.log(new / old) - np.median(leads) - DOUBT)


def _weights(examples: list[tuple[Column, Column]]) -> Column:
    signals, targets = map(np.concatenate, zip(*examples, strict=True))
    sizes = np.array([len(own) for _, own in examples])
    starts = np.append(0, np.cumsum(sizes)[:-1])
    mass, wanted = np.add.reduceat(targets, starts), targets.astype(np.float32) @ signals

    def chances(weights: Column) -> tuple[Column, float]:
        scores = signals @ weights.astype(np.float32)
        tops = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(tops, sizes))
        totals = np.add.reduceat(odds, starts)
        value = mass @ (np.log(totals) + tops) - wanted @ weights + STIFFNESS * ((weights - PRIOR) ** 2).sum() / 2
        return (odds * np.repeat(mass / totals, sizes)).astype(np.float32), float(value)

    # A like can only attract, and a dislike always pushes away.
    low, high = np.full(len(PRIOR), -np.inf), np.full(len(PRIOR), np.inf)
    low[BY_BEHAVIOUR], low[BY_PROPERTY], low[blend.GRAPH_RECENT], low[blend.BY_TASTE] = 0, 0.02, 0, 0
    low[HEAT] = 0
    dislikes = [at for at, (_, view, _) in enumerate(BEHAVIOUR) if view == blend.DISLIKED] + [blend.GRAPH_DISLIKED]
    low[dislikes], high[dislikes] = -np.inf, -0.02
    weights = np.clip(0.3 * PRIOR, low, high)
    shares, value = chances(weights)
    for _ in range(20):
        # Newton's method, with each step a bounded least-squares problem.
        rooted = signals * np.sqrt(shares)[:, None]
        means = np.add.reduceat(signals * shares[:, None], starts).astype(float)
        curvature = rooted.T @ rooted - means.T @ (means / mass[:, None]) + (STIFFNESS + 0.1) * np.eye(len(PRIOR))
        slope, root = means.sum(0) - wanted + STIFFNESS * (weights - PRIOR), np.linalg.cholesky(curvature)
        step = optimize.lsq_linear(root.T, -np.linalg.solve(root, slope), (low - weights, high - weights), "bvls").x
        for size in (1, 0.4, 0.1, 0.02, 0.003, 0):
            shares, better = chances(weights + size * step)
            if better <= value + 0.2 * size * (slope @ step):
                break
        weights, gain, value = weights + size * step, value - better, better
        if gain < 1e-4 * mass.sum():
            break
    return np.asarray(weights)
