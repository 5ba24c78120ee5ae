"""Items as one TF-IDF vector for each of their properties (Di Noia and others, 2012)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kgneo.maths import vectors
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix
from kgneo.store.models import Model

# A property and one of its values. A property is `>relation`, `<relation` against its direction, `=attribute`, or
# LINK and a relation for a fact between two items; or one of the three below.
Value = tuple[str, str]
LINK = "~"
WORDS, TYPE, TAG = "#name", "#type", "#concept"
# This many properties have a weight of their own; the rarer ones share the last.
PROPERTIES = 16


@dataclass
class Catalogue:
    """`rows` has a row for each item and a column for each value. `groups` gives each value's property's place."""

    ids: list[str]
    properties: list[str]
    values: list[str]
    groups: Column
    rarity: Column
    rows: Matrix

    @classmethod
    def of(cls, facts: Iterable[tuple[str, Sequence[Value]]], total: int = 0) -> "Catalogue":
        """From each item's id and values, read once. `total` is how many items there are, if these are only some."""
        ids: list[str] = []
        columns: dict[Value, int] = {}

        def values() -> Iterator[Sequence[Value]]:
            for one, own in facts:
                ids.append(one)
                yield own

        held = vectors.presence(values(), columns)
        counts = np.bincount(held.indices, minlength=len(columns))
        shared = Counter[str]()
        for (name, _), count in zip(columns, counts.tolist(), strict=True):
            shared[name] += count * (count > 1)
        properties = sorted(shared, key=lambda name: (-shared[name], name))
        place = {name: at for at, name in enumerate(properties)}
        groups = np.array([place[name] for name, _ in columns], np.int32)
        rarity = np.log(max(len(ids), total) / np.maximum(counts, 1)).astype(np.float32)
        return cls(ids, properties, [value for _, value in columns], groups, rarity, _weighted(held, groups, rarity))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {one: at for at, one in enumerate(self.ids)}

    @cached_property
    def columns(self) -> dict[Value, int]:
        names = map(self.properties.__getitem__, self.groups.tolist())
        return {value: at for at, value in enumerate(zip(names, self.values, strict=True))}

    @cached_property
    def slots(self) -> Column:
        """For each value, which of the PROPERTIES weights applies."""
        return np.minimum(self.groups, PROPERTIES - 1)

    @cached_property
    def by_value(self) -> Matrix:
        return Matrix(self.rows.T)

    @cached_property
    def of_relations(self) -> Column:
        """Which values are entities."""
        return np.array([name[0] in "<>" + LINK for name in self.properties], bool)[self.groups]

    @cached_property
    def telling(self) -> Column:
        """How much each value is worth naming: a shared director before a shared word, and a shared type never."""
        return np.where(self.of_relations, 1, np.array([0.1 * (name != TYPE) for name in self.properties])[self.groups])

    @staticmethod
    def shown(name: str) -> str:
        """A property as the filter writes it."""
        return "^" * (name[0] == "<") + name[1:]

    def value(self, column: int) -> Value:
        return self.properties[self.groups[column]], self.values[column]

    def encode(self, facts: Sequence[Sequence[Value]]) -> Matrix:
        """Rows for any entities. A value that no item had is left out."""
        return _weighted(vectors.presence(facts, self.columns, grow=False), self.groups, self.rarity)

    def model(self) -> Model:
        data: dict[str, Any] = {"ids": self.ids, "properties": self.properties, "values": self.values}
        return Model(data, {"groups": self.groups, "rarity": self.rarity, **vectors.packed("rows", self.rows)})

    @classmethod
    def read(cls, model: Model) -> "Catalogue":
        data, arrays = model.data, model.arrays
        rows = vectors.unpacked("rows", arrays)
        return cls(data["ids"], data["properties"], data["values"], arrays["groups"], arrays["rarity"], rows)


def _weighted(held: Matrix, groups: Column, rarity: Column) -> Matrix:
    """Each property's part of a row has length 1, so a dot product is the sum of the properties' cosines."""
    weights = rarity[held.indices]
    owners = np.repeat(np.arange(held.shape[0]), np.diff(held.indptr))
    _, part = np.unique(owners << 32 | groups[held.indices], return_inverse=True)
    lengths = np.sqrt(np.bincount(part, weights**2))[part]
    return Matrix(((weights / np.maximum(lengths, 1e-9)).astype(np.float32), held.indices, held.indptr), held.shape)
