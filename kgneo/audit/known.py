"""The graph as the audit sees it: all facts as numbers, with what is known of each entity."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgneo.audit.evidence import Described, Evidence
from kgneo.maths.arrays import Column
from kgneo.maths.hashing import hashes, mix
from kgneo.maths.triples import Facts, Triples
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import entities, models, naming, projection
from kgneo.store.connection import Store
from kgneo.store.relations import relations
from kgneo.store.writer import Writer, statement

DESCRIPTION_CHARACTERS = 300
# A relation with fewer facts than this gives nothing to compare with.
LEAST_FACTS = 8
WRITE_BATCH = 100_000
_QUANTITY = re.compile(r"[\d.,]+ ?(?:[-–~—]+ ?[\d.,]+ ?(?:%|[^\W\d]{1,2}|days|weeks|years)|%)")


@dataclass
class Known:
    """`edges` has a row for each relationship: its internal id, its packed ends, and its row among the facts."""

    store: Store
    ids: list[str]
    relations: list[str]
    facts: Facts
    edges: Column
    stored: Column

    @cached_property
    def rows(self) -> dict[str, int]:
        return {one: row for row, one in enumerate(self.ids)}

    @cached_property
    def described(self) -> list[Described]:
        found = {
            one.id: Described(one.name(), one.description()[:DESCRIPTION_CHARACTERS], one.types)
            for page in entities.pages(self.store)
            for one in page
        }
        return [found.get(one) or Described(one, "", ()) for one in self.ids]

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.facts, self.described)

    @cached_property
    def digest(self) -> str:
        """Of the facts alone, however they are numbered."""
        ids, (heads, kinds, tails) = hashes(self.ids), self.facts.triples.T
        return str(mix([ids[heads], hashes(self.relations)[kinds], ids[tails]]).sum())

    @cached_property
    def fingerprint(self) -> str:
        return models.digest(
            *self.ids, *self.relations, str(self.facts.keys(self.facts.triples).sum()), repr(self.described)
        )

    @cached_property
    def _quantities(self) -> tuple[Column, Column]:
        """Which entities are named like a quantity; and for each relation, the share of its heads and tails that
        are.
        """
        named = np.array([bool(_QUANTITY.fullmatch(one.name)) for one in self.described])
        heads, kinds, tails = self.facts.triples.T
        counts = [np.bincount(kinds, named[ends], self.facts.relations) for ends in (heads, tails)]
        return named, np.transpose(counts) / np.maximum(np.diff(self.facts.relation_starts), 1)[:, None]

    def misplaced(self, triples: Triples) -> Column:
        """Whether an end is a quantity such as `0.00%` where hardly any other is: a cell in the wrong column."""
        named, shares = self._quantities
        return np.asarray((named[triples[:, [0, 2]]] & (shares[triples[:, 1]] < 0.02)).any(1))

    def can_judge(self, triples: Triples) -> Column:
        """It takes a relation with other facts, and an end of which something else is known."""
        held = self.facts.holds(triples)
        known = (self.facts.degrees[triples[:, [0, 2]]] > held[:, None]).any(1)
        return np.asarray(known & (np.diff(self.facts.relation_starts)[triples[:, 1]] - held >= LEAST_FACTS))

    def named(self, triple: Column, lang: str) -> Fact:
        head, kind, tail = triple.tolist()
        name = relations(self.store).name(self.relations[kind], lang)
        return Fact(self.ids[head], self.relations[kind], self.ids[tail], self.name(head), name, self.name(tail))

    def name(self, row: int) -> str:
        return self.described[row].name

    def probabilities(self) -> Column:
        """What is written on the facts; NaN where nothing is."""
        found = np.full(len(self.facts.triples), np.nan)
        found[self.edges[:, 2]] = np.where(self.stored < 0, np.nan, self.stored)
        return found

    def write(self, writer: Writer, chances: Column) -> None:
        values = np.nan_to_num(chances, nan=-1)[self.edges[:, 2]]
        changed = np.flatnonzero(values != self.stored)
        changed = changed[np.argsort(self.edges[changed, 0])]
        for start in range(0, len(changed), WRITE_BATCH):
            part = changed[start : start + WRITE_BATCH]
            edges, ends, _ = self.edges[part].T.tolist()
            writer.submit(statement("audit/write", edges=edges, ends=ends, values=values[part].tolist()))
        self.stored = values


def pull(store: Store, first_relations: list[str] | None = None) -> Known:
    """`first_relations` keep the numbers that they had in a stored model."""
    ids, nodes, _ = projection.entity_nodes(store)
    numbers = {one: at for at, one in enumerate(first_relations or ())}
    found = [
        row
        for page in np.array_split(nodes, 1 + len(nodes) // projection.PAGE_NODES)
        for row in store.read(query("audit/edges"), nodes=page.tolist())
    ]
    found.sort(key=lambda row: row[0])
    kinds = [numbers.setdefault(naming.relation(row[0]), len(numbers)) for row in found]
    packed, edges, stored = (
        np.concatenate([np.zeros(0, kind), *(np.array(row[at], kind) for row in found)])
        for at, kind in ((1, np.int64), (2, np.int64), (3, float))
    )
    heads, tails = projection.rows_of(nodes, packed)
    triples = np.column_stack([heads, np.repeat(kinds, [len(row[1]) for row in found]), tails]).astype(np.int32)
    kept = (heads >= 0) & (tails >= 0)
    every = Facts(triples[kept], len(ids), len(numbers))
    _, first, rows = np.unique(every.keys(every.triples), return_index=True, return_inverse=True)
    facts = Facts(every.triples[first], len(ids), len(numbers))
    return Known(store, ids, list(numbers), facts, np.column_stack([edges[kept], packed[kept], rows]), stored[kept])
