"""What the graph says for and against some triples, leaving each triple itself out. `signals` names the parts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kgneo.audit.association import associations
from kgneo.language.fold import HAN, fold, has_han
from kgneo.language.words import terms
from kgneo.maths import compiled, vectors
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import Embedding
from kgneo.maths.hashing import mix
from kgneo.maths.top import best_in_groups
from kgneo.maths.triples import Facts, Triples, inverted, step_of
from kgneo.maths.vectors import Matrix

TRAIT_FAMILIES = ("facts", "types", "words")
# These two bound the time spent on a hub.
MAX_TRAITS = 64
MAX_PEERS = 30
SHAPE_CHARACTERS = 6
# A hub's count is one less for its facts than for other triples, which trees would learn if it were exact. So counts
# are multiplied by a pseudo-random factor whose log spans this much.
JITTER = 0.4


@dataclass
class EntityText:
    """What is known of an entity besides its facts."""

    name: str
    description: str
    types: Sequence[str]


class TextVectors(NamedTuple):
    """Sparse matrices of shape (entities, words)."""

    # The TF-IDF unit vector of the name, and its squares, which add up to 1.
    names: Matrix
    name_shares: Matrix
    # The presence of each word in the name and description, and their TF-IDF unit vector.
    words: Matrix
    texts: Matrix


class Cardinality(NamedTuple):
    """For each relation: how many tails a head has on average, and the share of heads that have exactly one."""

    mean_values: Column
    functionality: Column


def word_shape(name: str) -> str:
    """`10-30天` has the shape `0-0字`, and `Heat 2` the shape `a 0`."""
    shape = re.sub(r"\d[\d.,]*", "0", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", name))
    return (shape.replace("a", "字") if re.search(f"[{HAN}]", name) else shape)[:SHAPE_CHARACTERS]


def _pruned(traits: Matrix) -> Matrix:
    """Only traits that several entities have; a hub keeps an arbitrary few."""
    rows, columns = traits.nonzero()
    shared = np.bincount(columns)[columns] > 1 if len(columns) else np.zeros(0, bool)
    rows, columns = rows[shared], columns[shared]
    kept = best_in_groups(rows, (mix([columns]) >> np.uint64(40)).astype(np.int64), MAX_TRAITS)
    return vectors.matrix(rows[kept], columns[kept], 1, traits.shape)


def _cardinality(facts: Facts) -> Cardinality:
    counts, relations = facts.tail_counts(facts.sorted), facts.sorted[:, 1]
    heads = np.maximum(np.bincount(relations, 1 / counts, facts.relations), 1e-9)
    single_valued = np.bincount(relations, counts == 1, facts.relations)
    return Cardinality(np.diff(facts.relation_starts) / heads, single_valued / heads)


class Evidence:
    """The statistics of a whole graph.

    Each family of `traits` has shape (entities, traits): an entity's facts; its types, the shape of its name and the
    relations that it has; or its words. `base_rates` are the shares of the ends of facts that have each trait.
    """

    def __init__(self, facts: Facts, entities: Sequence[EntityText]) -> None:
        self.facts, self.entities = facts, entities
        starts, _, neighbours, steps = facts.adjacency
        owners = np.repeat(np.arange(facts.size), np.diff(starts))
        self._fact_keys, fact_traits = np.unique(self._keys(steps, neighbours), return_inverse=True)
        # The first traits of the family `types` are the steps.
        vocabulary: dict[Any, int] = {step: step for step in range(2 * facts.relations)}
        types = vectors.presence(([*entity.types, (word_shape(entity.name),)] for entity in entities), vocabulary)
        vocabulary = {}
        words = vectors.presence((terms(f"{entity.name} {entity.description}") for entity in entities), vocabulary)
        names = vectors.tf_idf(vectors.presence((terms(entity.name) for entity in entities), vocabulary, grow=False))
        self.text = TextVectors(names, names.power(2), words, vectors.tf_idf(words))
        self.traits = {
            "facts": _pruned(vectors.matrix(owners, fact_traits, 1, (facts.size, len(self._fact_keys)))),
            "types": _pruned(Matrix(types + vectors.matrix(owners, steps, 1, types.shape))),
            "words": _pruned(words),
        }
        self.base_rates = {
            family: (traits.T @ facts.degrees / facts.degrees.sum()).astype(np.float32)
            for family, traits in self.traits.items()
        }

    def _keys(self, steps: Column, neighbours: Column) -> Column:
        return steps.astype(np.int64) * self.facts.size + neighbours

    def fact_traits(self, steps: Column, neighbours: Column) -> Column:
        """The trait of having each neighbour by each step."""
        return np.asarray(np.searchsorted(self._fact_keys, self._keys(steps, neighbours)))

    @cached_property
    def forward_cardinality(self) -> Cardinality:
        return _cardinality(self.facts)

    @cached_property
    def inverse_cardinality(self) -> Cardinality:
        return _cardinality(self.facts.reversed)

    def namesakes(self) -> Column:
        """A number for each entity, shared by those with the same last word, or the same two last Han characters."""
        names = (fold(entity.name) for entity in self.entities)
        endings = [name[-2:] if has_han(name[-1:]) else name.rpartition(" ")[2] for name in names]
        return np.unique(endings, return_inverse=True)[1]


class Batch:
    """Some triples to judge. Every array that it gives has shape (triples,).

    A row of `hidden` has the head or the tail that the triple is taken to have replaced, and else -1.
    """

    def __init__(self, evidence: Evidence, triples: Triples, hidden: Column) -> None:
        self.facts, self.text = evidence.facts, evidence.text
        self.heads, self.relations, self.tails = triples.T
        self.paths = self.facts.paths(triples, hidden)
        uniform = (mix(list(triples.T)) >> np.uint64(8) & np.uint64(1023)) / 1023
        self._jitter = np.exp(JITTER * (uniform - 0.5))
        self.head = End(evidence, triples, hidden, self._jitter, inverse=False)
        self.tail = End(evidence, inverted(triples), hidden[:, ::-1], self._jitter, inverse=True)

    def products(self, of_heads: Matrix, of_tails: Matrix) -> Column:
        """The dot product of the head's row of one matrix and the tail's row of another."""
        return np.asarray(of_heads[self.heads].multiply(of_tails[self.tails]).sum(1))

    def sum_over_paths(self, values: Column) -> Column:
        return np.bincount(self.paths.rows, values, len(self.heads))

    def resource_allocation(self) -> Column:
        return self.sum_over_paths(self.paths.resource * self._jitter[self.paths.rows])

    def adamic_adar(self) -> Column:
        weights = 1 / np.log(2 + self.facts.degrees[self.paths.middle])
        return self.sum_over_paths(np.where(self.paths.is_direct, 0, weights))


class End:
    """What is known of the triples' heads. For the tails, the triples are given inverted."""

    def __init__(self, evidence: Evidence, triples: Triples, hidden: Column, jitter: Column, inverse: bool) -> None:
        facts = evidence.facts.reversed if inverse else evidence.facts
        cardinality = evidence.inverse_cardinality if inverse else evidence.forward_cardinality
        heads, relations, tails = triples.T
        hidden_heads, hidden_tails = hidden.T
        is_fact = facts.holds(triples)
        # Either the triple itself or the fact that it replaced is left out of the head's counts.
        leaves_one_out = is_fact | (hidden_tails >= 0)
        left_out = np.where(leaves_one_out, 1, 0)
        self.other_values = (facts.tail_counts(triples) - left_out) * jitter
        self.degree = (facts.degrees[heads] - left_out) * jitter
        self.mean_values = cardinality.mean_values[relations]
        self.functionality = cardinality.functionality[relations]

        steps = step_of(relations.astype(np.int64), inverse)
        leaking_traits = {
            "facts": np.where(leaves_one_out, evidence.fact_traits(steps, np.where(is_fact, tails, hidden_tails)), -1),
            "types": steps,
            "words": np.full(len(steps), -1),
        }
        self.associations = {
            family: associations(
                facts, traits, evidence.base_rates[family], triples, leaking_traits[family], hidden_heads.copy()
            )
            for family, traits in evidence.traits.items()
        }


class NearestPeer(NamedTuple):
    """An end's cosine with the nearest other value in its place, and the triple's lead in score over that one's."""

    cosine: Column
    margin: Column


class EmbeddingScores(NamedTuple):
    """Each triple's score, the cosine of its ends, and each end's nearest peer."""

    score: Column
    cosine: Column
    head: NearestPeer
    tail: NearestPeer


def embedding_scores(facts: Facts, embedding: Embedding, triples: Triples, hidden: Column) -> EmbeddingScores:
    units, scores = embedding.units, embedding.scores(triples)

    def nearest_peer(column: int, hidden_ends: Column, side: Facts, oriented: Triples) -> NearestPeer:
        ends = triples[:, column].copy()
        cosines, peers = _nearest_peers(ends, hidden_ends.copy(), *side.slots(oriented), side.sorted, units)
        rivals = triples.copy()
        rivals[:, column] = peers
        return NearestPeer(cosines, np.where(peers >= 0, scores - embedding.scores(rivals), np.nan))

    return EmbeddingScores(
        score=scores,
        cosine=np.einsum("ij,ij->i", units[triples[:, 0]], units[triples[:, 2]]),
        head=nearest_peer(0, hidden[:, 0], facts.reversed, inverted(triples)),
        tail=nearest_peer(2, hidden[:, 1], facts, triples),
    )


@compiled.fast
def _nearest_peers(ends: Any, hidden: Any, lows: Any, highs: Any, facts: Any, units: Any) -> Any:
    """For each entity, the cosine with the nearest other in its slot, and which that is; else -2 and -1."""
    cosines, nearest = np.full(len(ends), -2, np.float32), np.full(len(ends), -1, np.int32)
    for row in range(len(ends)):
        vector = units[ends[row]]
        for index in range(lows[row], highs[row], 1 + (highs[row] - lows[row]) // MAX_PEERS):
            peer = facts[index, 2]
            other, cosine = units[peer], np.float32(0)
            for i in range(len(vector)):
                cosine += vector[i] * other[i]
            if peer != ends[row] and peer != hidden[row] and cosine > cosines[row]:
                cosines[row], nearest[row] = cosine, peer
    return cosines, nearest
