"""The similarity measures between one entity and some candidates, on live facts.

A measure is a weighted sum of named signals. To add to the default, add one `Signal` to `MEASURES["default"]`, and
the text of its reason to the catalogue as `explore.similar_KIND`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgneo.explore import documents
from kgneo.language import vectors
from kgneo.linking.linking import pair_relatedness
from kgneo.maths import similarity
from kgneo.maths.arrays import Floats, Ints
from kgneo.queries import query
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Neighbourhood, entity_count, neighbourhoods

DESCRIPTION_CHARACTERS = 200


def text_vector(entity: Entity) -> vectors.Vectors:
    """The unit vector of an entity's name and the start of its description."""
    return vectors.text_vector(f"{entity.name()} {entity.description()[:DESCRIPTION_CHARACTERS]}".strip())


class Overlap(NamedTuple):
    """The sizes of neighbour sets. Arrays have shape (candidates,)."""

    shared: Ints
    source_degree: int
    degrees: Ints
    # 1 for a neighbour of the source, and 1/2 for the source itself, whose two neighbourhoods are the same one.
    adjacent: Floats
    entities: int

    def jaccard(self) -> Floats:
        return similarity.jaccard(self.shared, self.source_degree, self.degrees)

    def pmi(self) -> Floats:
        return similarity.pmi(self.shared, self.source_degree, self.degrees, self.entities)

    def log_pmi(self) -> Floats:
        return np.log(np.maximum(self.pmi(), 1))

    def ngd(self) -> Floats:
        return similarity.ngd(self.shared, self.source_degree, self.degrees, self.entities)

    def cosine(self) -> Floats:
        return similarity.neighbourhood_cosine(self.shared, self.source_degree, self.degrees, self.adjacent)

    def root_cosine(self) -> Floats:
        return np.sqrt(self.cosine())

    def common_neighbours(self) -> Floats:
        return self.shared.astype(float)

    def zeros(self) -> Floats:
        return np.zeros(len(self.shared))


@dataclass
class Pairs:
    """A source entity paired with each of some candidates. What the signals need is read on first use."""

    store: Store
    source: Neighbourhood
    nodes: list[int]

    @cached_property
    def source_neighbours(self) -> Ints:
        return subgraph.neighbours_of(self.store, self.source)

    @cached_property
    def neighbours(self) -> list[Ints]:
        return list(subgraph.neighbours(self.store, self.nodes).values())

    @cached_property
    def shared_neighbours(self) -> list[Ints]:
        return [similarity.intersection(self.source_neighbours, neighbours) for neighbours in self.neighbours]

    @cached_property
    def entities(self) -> list[Entity]:
        return list(subgraph.entities(self.store, self.nodes).values())

    @cached_property
    def overlap(self) -> Overlap:
        is_source = np.array(self.nodes) == self.source.node
        return Overlap(
            shared=np.array([len(shared) for shared in self.shared_neighbours]),
            source_degree=len(self.source_neighbours),
            degrees=np.array([len(neighbours) for neighbours in self.neighbours]),
            adjacent=np.where(np.isin(self.nodes, self.source_neighbours), 1.0, 0) + np.where(is_source, 0.5, 0),
            entities=entity_count(self.store),
        )

    def terms(self, method: str) -> dict[str, Floats]:
        """Each signal's weighted values, by the kind of its reason. They add up to the pairs' scores."""
        if method == "distributional" and (cosines := documents.cosines(self.store, self.source.node, self.nodes)):
            return {"documents": np.array(cosines)}
        return {signal.kind: signal.weight * signal.compute(self) for signal in MEASURES[method].signals}


def _text_cosine(pairs: Pairs) -> Floats:
    cosines = np.array([text_vector(entity) for entity in pairs.entities]) @ text_vector(pairs.source.entity)
    return np.asarray(np.clip(cosines.astype(float).round(6), 0, 1))


def _type_cosine(pairs: Pairs) -> Floats:
    types = set(pairs.source.entity.types)
    return np.array(
        [
            len(types.intersection(other.types)) / max(len(types) * len(other.types), 1) ** 0.5
            for other in pairs.entities
        ]
    )


def _relatedness(pairs: Pairs) -> Floats:
    candidates = neighbourhoods(pairs.store, [entity.id for entity in pairs.entities])
    return np.array([pair_relatedness(pairs.source, candidate) for candidate in candidates.values()])


def _adamic_adar(pairs: Pairs) -> Floats:
    nodes = np.unique(np.concatenate(pairs.shared_neighbours))
    weights = similarity.adamic_adar(pairs.store.value(query("explore/sizes"), nodes=nodes.tolist()))
    return np.array([weights[np.searchsorted(nodes, shared)].sum() for shared in pairs.shared_neighbours])


class Signal(NamedTuple):
    """A term of a score: the kind of its reason, its values of shape (candidates,), and its weight."""

    kind: str
    compute: Callable[[Pairs], Floats]
    weight: float = 1.0


class Measure(NamedTuple):
    """`estimate` ranks candidates from counts alone, before their facts are read."""

    signals: tuple[Signal, ...]
    estimate: Callable[[Overlap], Floats]
    rewards_direct_facts: bool = False


def _neighbours(formula: Callable[[Overlap], Floats], weight: float = 1.0) -> Signal:
    return Signal("neighbours", lambda pairs: formula(pairs.overlap), weight)


MEASURES = {
    # No script fits these weights. benchmarks/explore_quality.py measures them against WikiSRS.
    "default": Measure(
        (
            _neighbours(Overlap.root_cosine, weight=0.5),
            Signal("text", _text_cosine, weight=0.35),
            Signal("types", _type_cosine, weight=0.15),
        ),
        Overlap.root_cosine,
    ),
    "jaccard": Measure((_neighbours(Overlap.jaccard),), Overlap.jaccard),
    "pmi": Measure((_neighbours(Overlap.pmi),), Overlap.pmi),
    "log-pmi": Measure((_neighbours(Overlap.log_pmi),), Overlap.log_pmi),
    "ngd": Measure((_neighbours(Overlap.ngd),), Overlap.ngd),
    "adamic-adar": Measure((Signal("neighbours", _adamic_adar),), Overlap.common_neighbours),
    "relatedness": Measure((Signal("facts", _relatedness),), Overlap.zeros, rewards_direct_facts=True),
    "coherence": Measure(
        (_neighbours(Overlap.ngd, similarity.GAMMA), Signal("facts", _relatedness, 1 - similarity.GAMMA)),
        Overlap.ngd,
        rewards_direct_facts=True,
    ),
    # For a source that no document mentions, neighbourhoods stand for documents.
    "distributional": Measure((_neighbours(Overlap.cosine),), Overlap.cosine),
}
