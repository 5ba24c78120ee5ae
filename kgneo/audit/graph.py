"""The graph as the audit sees it: all facts as numbers, with what is known of each entity."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgneo.audit.evidence import EntityText, Evidence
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
MIN_RELATION_FACTS = 8
# A quantity is misplaced where less than this share of the relation's ends are quantities. No script fits it.
MAX_MISPLACED_SHARE = 0.02
WRITE_BATCH = 100_000
_QUANTITY = re.compile(r"[\d.,]+ ?(?:[-–~—]+ ?[\d.,]+ ?(?:%|[^\W\d]{1,2}|days|weeks|years)|%)")


@dataclass
class AuditGraph:
    """`edges` has a row for each relationship: its internal id, its packed ends, and its row among the facts.

    `stored` is the probability that is written on each relationship, or -1.
    """

    store: Store
    ids: list[str]
    relations: list[str]
    facts: Facts
    edges: Column
    stored: Column

    @cached_property
    def rows(self) -> dict[str, int]:
        return {entity_id: row for row, entity_id in enumerate(self.ids)}

    @cached_property
    def entity_texts(self) -> list[EntityText]:
        texts = {
            entity.id: EntityText(entity.name(), entity.description()[:DESCRIPTION_CHARACTERS], entity.types)
            for page in entities.pages(self.store)
            for entity in page
        }
        return [texts.get(entity_id) or EntityText(entity_id, "", ()) for entity_id in self.ids]

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.facts, self.entity_texts)

    @cached_property
    def digest(self) -> str:
        """Of the facts alone, however they are numbered."""
        ids, (heads, kinds, tails) = hashes(self.ids), self.facts.triples.T
        return str(mix([ids[heads], hashes(self.relations)[kinds], ids[tails]]).sum())

    @cached_property
    def fingerprint(self) -> str:
        # Stored audits are matched by this exact text.
        listed = (f"Described(name={e.name!r}, text={e.description!r}, types={e.types!r})" for e in self.entity_texts)
        texts = f"[{', '.join(listed)}]"
        return models.digest(*self.ids, *self.relations, str(self.facts.keys(self.facts.triples).sum()), texts)

    @cached_property
    def _quantities(self) -> tuple[Column, Column]:
        """Which entities are named like a quantity; and for each relation, the share of its heads and tails that
        are.
        """
        is_quantity = np.array([bool(_QUANTITY.fullmatch(entity.name)) for entity in self.entity_texts])
        heads, kinds, tails = self.facts.triples.T
        counts = [np.bincount(kinds, is_quantity[ends], self.facts.relations) for ends in (heads, tails)]
        return is_quantity, np.transpose(counts) / np.maximum(np.diff(self.facts.relation_starts), 1)[:, None]

    def misplaced(self, triples: Triples) -> Column:
        """Whether an end is a quantity such as `0.00%` where hardly any other is: a cell in the wrong column."""
        is_quantity, shares = self._quantities
        return np.asarray((is_quantity[triples[:, [0, 2]]] & (shares[triples[:, 1]] < MAX_MISPLACED_SHARE)).any(1))

    def can_judge(self, triples: Triples) -> Column:
        """It takes a relation with other facts, and an end of which something else is known."""
        is_fact = self.facts.holds(triples)
        has_other_facts = (self.facts.degrees[triples[:, [0, 2]]] > is_fact[:, None]).any(1)
        return np.asarray(
            has_other_facts & (np.diff(self.facts.relation_starts)[triples[:, 1]] - is_fact >= MIN_RELATION_FACTS)
        )

    def fact(self, triple: Column, lang: str) -> Fact:
        head, kind, tail = triple.tolist()
        name = relations(self.store).name(self.relations[kind], lang)
        return Fact(self.ids[head], self.relations[kind], self.ids[tail], self.name(head), name, self.name(tail))

    def name(self, row: int) -> str:
        return self.entity_texts[row].name

    def probabilities(self) -> Column:
        """What is written on the facts; NaN where nothing is."""
        values = np.full(len(self.facts.triples), np.nan)
        values[self.edges[:, 2]] = np.where(self.stored < 0, np.nan, self.stored)
        return values

    def write(self, writer: Writer, probabilities: Column) -> None:
        values = np.nan_to_num(probabilities, nan=-1)[self.edges[:, 2]]
        changed = np.flatnonzero(values != self.stored)
        changed = changed[np.argsort(self.edges[changed, 0])]
        for start in range(0, len(changed), WRITE_BATCH):
            part = changed[start : start + WRITE_BATCH]
            edges, ends, _ = self.edges[part].T.tolist()
            writer.submit(statement("audit/write", edges=edges, ends=ends, values=values[part].tolist()))
        self.stored = values


def pull(store: Store, first_relations: list[str] | None = None) -> AuditGraph:
    """`first_relations` keep the numbers that they had in a stored model."""
    ids, nodes, _ = projection.entity_nodes(store)
    numbers = {relation: index for index, relation in enumerate(first_relations or ())}
    groups = [
        row
        for page in np.array_split(nodes, 1 + len(nodes) // projection.PAGE_NODES)
        for row in store.read(query("audit/edges"), nodes=page.tolist())
    ]
    groups.sort(key=lambda row: row[0])
    kinds = [numbers.setdefault(naming.relation(row[0]), len(numbers)) for row in groups]
    packed, edges, stored = (
        np.concatenate([np.zeros(0, kind), *(np.array(row[index], kind) for row in groups)])
        for index, kind in ((1, np.int64), (2, np.int64), (3, float))
    )
    heads, tails = projection.rows_of(nodes, packed)
    triples = np.column_stack([heads, np.repeat(kinds, [len(row[1]) for row in groups]), tails]).astype(np.int32)
    kept = (heads >= 0) & (tails >= 0)
    with_duplicates = Facts(triples[kept], len(ids), len(numbers))
    _, first, rows = np.unique(with_duplicates.keys(with_duplicates.triples), return_index=True, return_inverse=True)
    facts = Facts(with_duplicates.triples[first], len(ids), len(numbers))
    return AuditGraph(
        store, ids, list(numbers), facts, np.column_stack([edges[kept], packed[kept], rows]), stored[kept]
    )
