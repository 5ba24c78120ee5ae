"""Find and score the paths between two entities, reading no more than a budget of facts.

An entity's vector has one dimension for each neighbourhood that holds it, its own included. A good path goes
through entities with few neighbours, and those are also the cheapest to expand, so they are expanded first.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kgneo import limits
from kgneo.maths import similarity
from kgneo.maths.arrays import Floats, Ints
from kgneo.maths.paths import path_factors
from kgneo.plans.selection import Selection
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood

# The facts read to expand the ends' neighbours, and then to score the paths that were found.
EXPANDING_FACTS = 30_000
SCORING_FACTS = 30_000
SCORING_ENTITIES = 500
MOST_PATHS = 20_000
# Even as means, the factors favour long chains of look-alikes, so by default each hop past the second costs this.
BREVITY = 0.1


class Scored(NamedTuple):
    nodes: tuple[int, ...]
    score: float
    factors: list[float]
    # The number of neighbours of the best connected entity on the way.
    widest: int


@dataclass
class PathSearch:
    store: Store
    source: Neighbourhood
    target: Neighbourhood
    selection: Selection
    method: str = "default"
    # False once any path may have been passed over.
    complete: bool = True
    _lists: dict[int, Ints] = field(default_factory=dict)

    @property
    def literal(self) -> bool:
        return self.method == "literal"

    def run(self, hops: int, most_facts: float, count: int) -> list[Scored]:
        """The best `count` paths of each length, through entities with at most so many facts."""
        ends = self.source.node, self.target.node
        self._lists |= {one.node: subgraph.neighbours_of(self.store, one) for one in (self.source, self.target)}
        sides = [self._allowed(self._lists[end], most_facts) for end in ends]
        middles = [np.zeros((int(ends[1] in self._lists[ends[0]]), 0), np.int64)]
        middles += [similarity.intersection(*sides)[:, None]] * (hops > 1)
        if not self.literal:
            # An entity next to both ends makes a path by itself, so a longer path through it is a detour.
            sides = [np.setdiff1d(side, self._lists[end]) for side, end in zip(sides, ends[::-1], strict=True)]
        if hops > 2 and all(map(len, sides)):
            expanded = self._expand(sides, both=hops > 3)
            middles.append(self._three_hops(sides, expanded))
            middles += [self._four_hops(expanded, most_facts)] if hops > 3 else []
        paths = [np.pad(found, ((0, 0), (1, 1)), constant_values=((0, 0), ends)) for found in middles if len(found)]
        return self._score(paths, count) if paths else []

    def _allowed(self, nodes: Ints, most_facts: float) -> Ints:
        nodes = nodes[(nodes != self.source.node) & (nodes != self.target.node)]
        nodes = nodes[subgraph.degrees(self.store, nodes.tolist()) <= most_facts]
        return np.array(self.selection.keep_nodes(self.store, nodes.tolist()), np.int64) if self.selection else nodes

    def _expand(self, sides: list[Ints], both: bool) -> list[Ints]:
        """For three hops one whole side is enough: every middle edge touches it."""
        sizes = [subgraph.degrees(self.store, side.tolist()) for side in sides]
        whole = [at for at in (0, 1) if len(subgraph.cheapest(sizes[at], EXPANDING_FACTS)) == len(sides[at])]
        if whole and not both:
            cheaper = min(whole, key=lambda at: sizes[at].sum())
            chosen = [side if at == cheaper else subgraph.NONE for at, side in enumerate(sides)]
        else:
            budget = EXPANDING_FACTS if both else EXPANDING_FACTS // 2
            chosen = [side[subgraph.cheapest(size, budget)] for side, size in zip(sides, sizes, strict=True)]
            self.complete &= len(whole) == 2
        self._lists |= subgraph.neighbours(self.store, np.concatenate(chosen).tolist())
        return chosen

    def _edges(self, nodes: Ints) -> Ints:
        lists = [self._lists[node] for node in nodes.tolist()]
        return np.column_stack([np.repeat(nodes, [len(one) for one in lists]), np.concatenate([subgraph.NONE, *lists])])

    def _three_hops(self, sides: list[Ints], expanded: list[Ints]) -> Ints:
        out, back = self._edges(expanded[0]), self._edges(expanded[1])
        back = back[np.isin(back[:, 1], sides[0]) & ~np.isin(back[:, 1], expanded[0])]
        return np.vstack([out[np.isin(out[:, 1], sides[1])], back[:, ::-1]])

    def _four_hops(self, expanded: list[Ints], most_facts: float) -> Ints:
        out, back = self._edges(expanded[0]), self._edges(expanded[1])
        centres = self._allowed(np.intersect1d(out[:, 1], back[:, 1]), most_facts)
        if not self.literal:
            centres = np.setdiff1d(centres, np.union1d(self._lists[self.source.node], self._lists[self.target.node]))
        arrivals: list[dict[int, list[int]]] = [defaultdict(list), defaultdict(list)]
        for edges, found in zip((out, back), arrivals, strict=True):
            for near, centre in edges[np.isin(edges[:, 1], centres)].tolist():
                found[centre].append(near)
        paths: list[tuple[int, int, int]] = []
        for centre in centres[np.argsort(subgraph.degrees(self.store, centres.tolist()), kind="stable")].tolist():
            firsts, lasts = arrivals[0][centre], arrivals[1][centre]
            if paths and len(paths) + len(firsts) * len(lasts) > MOST_PATHS:
                self.complete = False
                break
            paths += [(first, centre, last) for first in firsts for last in lasts if first != last]
        return np.array(paths, np.int64).reshape(-1, 3)

    def _by_need(self, paths: list[Ints], sizes: Ints) -> Ints:
        """The places of the entities, those on the most specific paths first."""
        first_need = np.full(len(sizes), np.inf)
        for found in paths:
            # Each length takes its turn, since specificity compares badly across lengths.
            turns = np.argsort(np.argsort(np.log(sizes[found] + 1).sum(1), kind="stable"))
            np.minimum.at(first_need, found.ravel(), np.repeat(turns, found.shape[1]))
        return np.argsort(first_need, kind="stable")

    def _score(self, paths: list[Ints], count: int) -> list[Scored]:
        nodes = np.unique(np.concatenate([found.ravel() for found in paths]))
        paths = [np.searchsorted(nodes, found) for found in paths]
        sizes = subgraph.degrees(self.store, nodes.tolist())
        unread = np.array([node not in self._lists for node in nodes.tolist()]) & (sizes <= limits.HUB_DEGREE)
        order = self._by_need(paths, sizes)
        within = np.searchsorted(np.cumsum((sizes * unread)[order]), SCORING_FACTS, "right")
        kept = order[: min(max(within, 2 + sum(found.shape[1] - 2 for found in paths)), SCORING_ENTITIES)]
        self.complete &= len(kept) == len(nodes)
        self._lists |= subgraph.neighbours(self.store, nodes[kept[unread[kept]]].tolist())
        place = np.full(len(nodes), -1)
        place[kept] = np.arange(len(kept))
        counts, overlaps = self._overlaps(nodes[kept], sizes[kept])
        scored: list[Scored] = []
        for found in paths:
            rows = place[found][(place[found] >= 0).all(1)]
            # A hub past the limit is not read; it is taken to share with others only what the path shows.
            steps, skips = (
                np.maximum(overlaps[rows[:, :-gap], rows[:, gap:]], 3 - gap)
                / np.sqrt(counts[rows[:, :-gap]] * counts[rows[:, gap:]])
                for gap in (1, 2)
            )
            factors = path_factors(counts[rows], steps, skips, self.literal)
            hops = found.shape[1] - 1
            if hops == 1 and not self.literal:
                factors[:] = 1  # A direct fact comes first: no longer path can score as much.
            brevity = BREVITY ** max(hops - 2, 0) if self.method == "default" else 1
            factors = np.pad(factors, ((0, 0), (0, 1)), constant_values=brevity)
            scores = factors.prod(1).round(14)
            best = np.argsort(-scores, kind="stable")[:count]
            widest = counts[rows[best, 1:-1]].max(1, initial=1).astype(int) - 1
            routes = map(tuple, nodes[kept][rows[best]].tolist())
            scored += map(Scored, routes, scores[best].tolist(), factors[best].tolist(), widest.tolist())
        return scored

    def _overlaps(self, nodes: Ints, sizes: Ints) -> tuple[Floats, Floats]:
        """How many neighbourhoods hold each entity, and each pair of them."""
        lists = [np.append(self._lists.get(node, subgraph.NONE), node) for node in nodes.tolist()]
        lengths = np.array([len(one) for one in lists])
        _, columns = np.unique(np.concatenate(lists), return_inverse=True)
        vectors = sparse.csr_array((np.ones(len(columns)), columns, np.concatenate([[0], np.cumsum(lengths)])))
        return np.where(lengths > 1, lengths, sizes + 1).astype(np.float64), (vectors @ vectors.T).toarray()
