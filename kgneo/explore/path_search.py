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
MAX_PATHS = 20_000
# Even as means, the factors favour long chains of look-alikes, so by default each hop past the second costs this.
# No script fits it.
BREVITY = 0.1
FACTORS = ("specificity", "connectivity", "cohesiveness", "brevity")


class ScoredPath(NamedTuple):
    nodes: tuple[int, ...]
    score: float
    factors: dict[str, float]
    # The number of neighbours of the best connected entity on the way.
    max_degree: int


@dataclass
class PathSearch:
    store: Store
    source: Neighbourhood
    target: Neighbourhood
    selection: Selection
    method: str = "default"
    # False once any path may have been passed over.
    complete: bool = True
    _neighbours: dict[int, Ints] = field(default_factory=dict)

    @property
    def literal(self) -> bool:
        return self.method == "literal"

    def run(self, hops: int, max_degree: float, count: int) -> list[ScoredPath]:
        """The best `count` paths of each length, through entities with at most so many facts."""
        ends = self.source.node, self.target.node
        self._neighbours |= {end.node: subgraph.neighbours_of(self.store, end) for end in (self.source, self.target)}
        sides = [self._allowed(self._neighbours[end], max_degree) for end in ends]
        # For each length, the inner nodes of its paths, in shape (paths, hops - 1).
        interiors: list[Ints] = []
        if self.target.node in self._neighbours[self.source.node]:
            interiors.append(np.zeros((1, 0), np.int64))
        if hops >= 2:
            interiors.append(similarity.intersection(*sides)[:, None])
        if not self.literal:
            # An entity next to both ends makes a path by itself, so a longer path through it is a detour.
            sides = [np.setdiff1d(side, self._neighbours[end]) for side, end in zip(sides, ends[::-1], strict=True)]
        if hops >= 3 and all(map(len, sides)):
            expanded = self._expand(sides, both=hops >= 4)
            interiors.append(self._three_hops(sides, expanded))
            if hops >= 4:
                interiors.append(self._four_hops(expanded, max_degree))
        paths = [np.pad(inner, ((0, 0), (1, 1)), constant_values=((0, 0), ends)) for inner in interiors if len(inner)]
        return self._score(paths, count) if paths else []

    def _allowed(self, nodes: Ints, max_degree: float) -> Ints:
        nodes = nodes[(nodes != self.source.node) & (nodes != self.target.node)]
        nodes = nodes[subgraph.degrees(self.store, nodes.tolist()) <= max_degree]
        return np.array(self.selection.keep_nodes(self.store, nodes.tolist()), np.int64) if self.selection else nodes

    def _expand(self, sides: list[Ints], both: bool) -> list[Ints]:
        """Read the neighbours of each side's nodes, within the budget, and return the nodes that were read.

        For three hops one whole side is enough: every middle edge touches it.
        """
        degrees = [subgraph.degrees(self.store, side.tolist()) for side in sides]
        whole = [
            index for index in (0, 1) if len(subgraph.cheapest(degrees[index], EXPANDING_FACTS)) == len(sides[index])
        ]
        if whole and not both:
            cheaper = min(whole, key=lambda index: degrees[index].sum())
            chosen = [side if index == cheaper else subgraph.NONE for index, side in enumerate(sides)]
        else:
            budget = EXPANDING_FACTS if both else EXPANDING_FACTS // 2
            chosen = [
                side[subgraph.cheapest(side_degrees, budget)] for side, side_degrees in zip(sides, degrees, strict=True)
            ]
            self.complete &= len(whole) == 2
        self._neighbours |= subgraph.neighbours(self.store, np.concatenate(chosen).tolist())
        return chosen

    def _edges(self, nodes: Ints) -> Ints:
        lists = [self._neighbours[node] for node in nodes.tolist()]
        return np.column_stack([np.repeat(nodes, list(map(len, lists))), np.concatenate([subgraph.NONE, *lists])])

    def _three_hops(self, sides: list[Ints], expanded: list[Ints]) -> Ints:
        out, back = self._edges(expanded[0]), self._edges(expanded[1])
        back = back[np.isin(back[:, 1], sides[0]) & ~np.isin(back[:, 1], expanded[0])]
        return np.vstack([out[np.isin(out[:, 1], sides[1])], back[:, ::-1]])

    def _four_hops(self, expanded: list[Ints], max_degree: float) -> Ints:
        out, back = self._edges(expanded[0]), self._edges(expanded[1])
        centres = self._allowed(np.intersect1d(out[:, 1], back[:, 1]), max_degree)
        if not self.literal:
            centres = np.setdiff1d(
                centres, np.union1d(self._neighbours[self.source.node], self._neighbours[self.target.node])
            )
        arrivals: list[dict[int, list[int]]] = [defaultdict(list), defaultdict(list)]
        for edges, by_centre in zip((out, back), arrivals, strict=True):
            for near, centre in edges[np.isin(edges[:, 1], centres)].tolist():
                by_centre[centre].append(near)
        paths: list[tuple[int, int, int]] = []
        for centre in centres[np.argsort(subgraph.degrees(self.store, centres.tolist()), kind="stable")].tolist():
            firsts, lasts = arrivals[0][centre], arrivals[1][centre]
            if paths and len(paths) + len(firsts) * len(lasts) > MAX_PATHS:
                self.complete = False
                break
            paths += [(first, centre, last) for first in firsts for last in lasts if first != last]
        return np.array(paths, np.int64).reshape(-1, 3)

    def _reading_order(self, paths: list[Ints], degrees: Ints) -> Ints:
        """The indices of the entities, those on the most specific paths first."""
        best_rank = np.full(len(degrees), np.inf)
        for group in paths:
            # Each length is ranked apart, since specificity compares badly across lengths.
            ranks = np.argsort(np.argsort(np.log(degrees[group] + 1).sum(1), kind="stable"))
            np.minimum.at(best_rank, group.ravel(), np.repeat(ranks, group.shape[1]))
        return np.argsort(best_rank, kind="stable")

    def _read_within_budget(self, paths: list[Ints], nodes: Ints, degrees: Ints) -> Ints:
        """Read the neighbours of as many nodes as the budget allows, and return their indices."""
        unread = np.array([node not in self._neighbours for node in nodes.tolist()]) & (degrees <= limits.HUB_DEGREE)
        order = self._reading_order(paths, degrees)
        affordable = np.searchsorted(np.cumsum(np.where(unread, degrees, 0)[order]), SCORING_FACTS, "right")
        one_path_of_each_length = 2 + sum(group.shape[1] - 2 for group in paths)
        kept = order[: min(max(affordable, one_path_of_each_length), SCORING_ENTITIES)]
        self.complete &= len(kept) == len(nodes)
        self._neighbours |= subgraph.neighbours(self.store, nodes[kept[unread[kept]]].tolist())
        return kept

    def _score(self, paths: list[Ints], count: int) -> list[ScoredPath]:
        """The best `count` of each group of paths. A group has shape (paths, hops + 1)."""
        nodes = np.unique(np.concatenate([group.ravel() for group in paths]))
        paths = [np.searchsorted(nodes, group) for group in paths]
        degrees = subgraph.degrees(self.store, nodes.tolist())
        kept = self._read_within_budget(paths, nodes, degrees)
        row_of = np.full(len(nodes), -1)
        row_of[kept] = np.arange(len(kept))
        counts, overlaps = self._overlaps(nodes[kept], degrees[kept])
        scored = []
        for group in paths:
            rows = row_of[group][(row_of[group] >= 0).all(1)]
            factors = self._factors(rows, counts, overlaps)
            scores = factors.prod(1).round(14)
            for index in np.argsort(-scores, kind="stable")[:count].tolist():
                scored.append(
                    ScoredPath(
                        nodes=tuple(nodes[kept[rows[index]]].tolist()),
                        score=float(scores[index]),
                        factors=dict(zip(FACTORS, factors[index].tolist(), strict=True)),
                        max_degree=int(counts[rows[index, 1:-1]].max(initial=1)) - 1,
                    )
                )
        return scored

    def _factors(self, rows: Ints, counts: Floats, overlaps: Floats) -> Floats:
        """The factors of some paths of one length, in shape (paths, FACTORS)."""

        def cosines(gap: int, min_overlap: int) -> Floats:
            first, second = rows[:, :-gap], rows[:, gap:]
            return np.asarray(
                np.maximum(overlaps[first, second], min_overlap) / np.sqrt(counts[first] * counts[second])
            )

        # A hub past the limit is not read; it is taken to share with others only what the path shows.
        steps, skips = cosines(gap=1, min_overlap=2), cosines(gap=2, min_overlap=1)
        factors = path_factors(counts[rows], steps, skips, self.literal)
        hops = rows.shape[1] - 1
        if hops == 1 and not self.literal:
            factors[:] = 1  # A direct fact comes first: no longer path can score as much.
        brevity = BREVITY ** max(hops - 2, 0) if self.method == "default" else 1
        return np.column_stack([factors, np.full(len(rows), brevity)])

    def _overlaps(self, nodes: Ints, degrees: Ints) -> tuple[Floats, Floats]:
        """How many neighbourhoods hold each entity, and each pair of them."""
        lists = [np.append(self._neighbours.get(node, subgraph.NONE), node) for node in nodes.tolist()]
        lengths = np.array(list(map(len, lists)))
        _, columns = np.unique(np.concatenate(lists), return_inverse=True)
        vectors = sparse.csr_array((np.ones(len(columns)), columns, np.concatenate([[0], np.cumsum(lengths)])))
        return np.where(lengths > 1, lengths, degrees + 1).astype(np.float64), (vectors @ vectors.T).toarray()
