"""Find and score the paths between two entities, reading no more than a budget of facts.

An entity's vector has one dimension for each neighbourhood that holds it, its own included. A good path goes
through entities with few neighbours, and those are also the cheapest to expand, so they are expanded first.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from kgneo import limits
from kgneo.link.selection import Selection
from kgneo.maths import similarity
from kgneo.maths.paths import path_factors
from kgneo.maths.similarity import Floats
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood
from kgneo.store.projection import Ints

# The facts read to expand each end's neighbours, and then to score the likeliest paths exactly.
SIDE_FACTS = 8_000
SCORING_FACTS = 12_000
SCORED_PATHS = 150
JOINS = 20_000


@dataclass
class Scored:
    nodes: tuple[int, ...]
    factors: Floats
    # The number of neighbours of the best connected entity on the way.
    widest: int

    @property
    def score(self) -> float:
        return float(self.factors.prod())


@dataclass
class PathSearch:
    store: Store
    source: Neighbourhood
    target: Neighbourhood
    selection: Selection
    literal: bool = False
    # False once any path may have been passed over.
    complete: bool = True
    _lists: dict[int, Ints] = field(default_factory=dict)
    _sizes: dict[int, int] = field(default_factory=dict)

    def run(self, hops: int, k: int) -> list[Scored]:
        """The paths found, in no order."""
        ends = self.source.node, self.target.node
        self._lists = {one.node: subgraph.neighbours_of(self.store, one) for one in (self.source, self.target)}
        sides = [self._allowed(self._lists[end]) for end in ends]
        middles = [np.zeros((int(ends[1] in self._lists[ends[0]]), 0), np.int64)]
        middles += [similarity.intersection(*sides)[:, None]] * (hops > 1)
        if hops > 2 and all(map(len, sides)):
            expanded = self._expand(sides, both=hops > 3)
            middles.append(self._three_hops(sides, expanded))
            middles += [self._four_hops(expanded)] if hops > 3 else []
        paths = [np.pad(found, ((0, 0), (1, 1)), constant_values=((0, 0), ends)) for found in middles if len(found)]
        return self._score(self._likeliest(paths, SCORED_PATHS + 5 * k))

    def _allowed(self, nodes: Ints) -> Ints:
        nodes = nodes[(nodes != self.source.node) & (nodes != self.target.node)]
        return np.array(self.selection.keep_nodes(self.store, nodes.tolist()), np.int64) if self.selection else nodes

    def _expand(self, sides: list[Ints], both: bool) -> list[Ints]:
        """For three hops one whole side is enough: every middle edge touches it."""
        sizes = [subgraph.degrees(self.store, side.tolist()) for side in sides]
        chosen = [side[subgraph.cheapest(side, size, SIDE_FACTS)] for side, size in zip(sides, sizes, strict=True)]
        whole = [at for at in (0, 1) if len(chosen[at]) == len(sides[at])]
        if whole and not both:
            chosen[1 - min(whole, key=lambda at: sizes[at].sum())] = subgraph.NONE
        self.complete &= len(whole) > both
        self._lists |= subgraph.neighbours(self.store, np.concatenate(chosen).tolist())
        return chosen

    def _edges(self, nodes: Ints) -> Ints:
        lists = [self._lists[node] for node in nodes.tolist()]
        return np.column_stack([np.repeat(nodes, [len(one) for one in lists]), np.concatenate([subgraph.NONE, *lists])])

    def _three_hops(self, sides: list[Ints], expanded: list[Ints]) -> Ints:
        out, back = self._edges(expanded[0]), self._edges(expanded[1])
        back = back[np.isin(back[:, 1], sides[0]) & ~np.isin(back[:, 1], expanded[0])]
        return np.vstack([out[np.isin(out[:, 1], sides[1])], back[:, ::-1]])

    def _four_hops(self, expanded: list[Ints]) -> Ints:
        out, back = self._edges(expanded[0]), self._edges(expanded[1])
        centres = self._allowed(np.intersect1d(out[:, 1], back[:, 1]))
        arrivals: list[dict[int, list[int]]] = [defaultdict(list), defaultdict(list)]
        for edges, found in zip((out, back), arrivals, strict=True):
            for near, centre in edges[np.isin(edges[:, 1], centres)].tolist():
                found[centre].append(near)
        paths: list[tuple[int, int, int]] = []
        for centre in centres[np.argsort(subgraph.degrees(self.store, centres.tolist()), kind="stable")].tolist():
            if len(paths) > JOINS:
                self.complete = False
                break
            paths += [(a, centre, b) for a in arrivals[0][centre][:100] for b in arrivals[1][centre][:100] if a != b]
        return np.array(paths, np.int64).reshape(-1, 3)

    def _likeliest(self, paths: list[Ints], count: int) -> list[list[int]]:
        """Rank paths by what is known of them so far, and read the neighbours of the entities on the best."""
        if not paths:
            return []
        nodes = np.unique(np.concatenate([found.ravel() for found in paths]))
        sizes = subgraph.degrees(self.store, nodes.tolist())
        self._sizes = dict(zip(nodes.tolist(), sizes.tolist(), strict=True)) | {
            node: len(ends) for node, ends in self._lists.items()
        }
        sizes = np.array([self._sizes[node] for node in nodes.tolist()])
        # Until an entity's neighbours are read, it is taken to share with the next only what the path shows.
        guesses = []
        for found in paths:
            counts = sizes[np.searchsorted(nodes, found)].astype(np.float64) + 1
            steps, skips = 3 / np.sqrt(counts[:, :-1] * counts[:, 1:]), 1.5 / np.sqrt(counts[:, :-2] * counts[:, 2:])
            guesses.append(path_factors(counts, np.minimum(steps, 1), skips, self.literal).prod(1))
        ranked = [
            found[np.argsort(-guess, kind="stable")[:count]].tolist()
            for found, guess in zip(paths, guesses, strict=True)
        ]
        self.complete &= all(len(found) <= count for found in paths)
        wanted: set[int] = set()
        kept, budget = [], SCORING_FACTS
        # Take from each length in turn, since the guesses compare badly across lengths.
        for rank, path in sorted((rank, path) for found in ranked for rank, path in enumerate(found)):
            unread = {
                node for node in path if node not in self._lists and self._sizes[node] <= limits.HUB_DEGREE
            } - wanted
            cost = sum(self._sizes[node] for node in unread)
            if cost <= budget or rank == 0:
                kept.append(path)
                wanted |= unread
                budget = max(0, budget - cost)
            else:
                self.complete = False
        self._lists |= subgraph.neighbours(self.store, sorted(wanted))
        self._sizes |= {node: len(ends) for node, ends in self._lists.items()}
        return kept

    def _score(self, paths: list[list[int]]) -> list[Scored]:
        @cache
        def cosine(first: int, second: int, adjacent: bool) -> float:
            shared = int(not adjacent)
            if first in self._lists and second in self._lists:
                shared = len(similarity.intersection(self._lists[first], self._lists[second]))
                adjacent = adjacent or second in self._lists[first]
            return (shared + 2 * adjacent) / math.sqrt((self._sizes[first] + 1) * (self._sizes[second] + 1))

        scored = []
        for length in {len(path) for path in paths}:
            found = [path for path in paths if len(path) == length]
            counts = np.array([[self._sizes[node] + 1.0 for node in path] for path in found])
            steps = np.array([[cosine(a, b, True) for a, b in pairwise(path)] for path in found])
            skips = np.array([[cosine(a, b, False) for a, b in zip(path, path[2:], strict=False)] for path in found])
            factors = path_factors(counts, steps, skips, self.literal)
            widest = counts[:, 1:-1].max(1, initial=1) - 1
            scored += [
                Scored(tuple(path), row, int(size)) for path, row, size in zip(found, factors, widest, strict=True)
            ]
        return scored
