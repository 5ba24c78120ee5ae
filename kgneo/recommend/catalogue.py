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

# A property and one of its values.
Value = tuple[str, str]
# A property is a mark followed by the name of a relation or attribute. LINK is for a fact between two items, which
# both have as a value: their ids, joined by LINK_SEPARATOR.
OUTGOING, INCOMING, ATTRIBUTE, LINK = ">", "<", "=", "~"
LINK_SEPARATOR = "\0"
# Or it is one of these: the words of the name, the types, and the concepts that the item is tagged with.
WORDS, TYPE, TAG = "#name", "#type", "#concept"
# This many properties, the most shared first, have a weight of their own; the rarer ones share the last.
PROPERTY_SLOTS = 16
# How much a shared word or attribute is worth naming in a reason, where a shared entity is 1. Set by hand.
LITERAL_SALIENCE = 0.1
# The IDF of a value that half of the items have. No property's part of a row is scaled up from less than this, or a
# value that nearly all items share, such as "in stock", would make them all alike.
COMMON_IDF = float(np.log(2))


def is_relation(property_name: str) -> bool:
    """Whether the property's values are the ids of entities."""
    return property_name.startswith((OUTGOING, INCOMING))


def as_filter(property_name: str) -> str:
    """A property as the filter writes it."""
    name = property_name[1:]
    return f"^{name}" if property_name.startswith(INCOMING) else name


@dataclass
class Catalogue:
    """The items and their facts.

    values: (values,) the text or id of each column.
    groups: (values,) each column's position among the `properties`.
    idf:    (values,)
    rows:   (items, values) each property's part of a row has length 1, so a dot product is a sum of cosines. A part
            whose values most items share is shorter.
    """

    ids: list[str]
    properties: list[str]
    values: list[str]
    groups: Column
    idf: Column
    rows: Matrix

    @classmethod
    def of(cls, facts: Iterable[tuple[str, Sequence[Value]]], total: int = 0) -> "Catalogue":
        """From each item's id and values, read once. `total` is how many items there are, if these are only some."""
        ids: list[str] = []
        columns: dict[Value, int] = {}

        def documents() -> Iterator[Sequence[Value]]:
            for item, values in facts:
                ids.append(item)
                yield values

        presence = vectors.presence(documents(), columns)
        counts = np.bincount(presence.indices, minlength=len(columns))
        sharing = Counter[str]()
        for (name, _), count in zip(columns, counts.tolist(), strict=True):
            sharing[name] += count if count > 1 else 0
        properties = sorted(sharing, key=lambda name: (-sharing[name], name))
        positions = {name: position for position, name in enumerate(properties)}
        groups = np.array([positions[name] for name, _ in columns], np.int32)
        idf = np.log(max(len(ids), total) / np.maximum(counts, 1)).astype(np.float32)
        return cls(ids, properties, [value for _, value in columns], groups, idf, _tf_idf(presence, groups, idf))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each item's row, by its id."""
        return {item: row for row, item in enumerate(self.ids)}

    def numbers_of(self, ids: Iterable[str]) -> Column:
        """The rows of some ids, with -1 for those that are no items."""
        return np.array([self.numbers.get(item, -1) for item in ids], np.int64)

    @cached_property
    def columns(self) -> dict[Value, int]:
        names = (self.properties[group] for group in self.groups.tolist())
        return {value: column for column, value in enumerate(zip(names, self.values, strict=True))}

    @cached_property
    def slots(self) -> Column:
        """(values,) which of the PROPERTY_SLOTS weights applies."""
        return np.minimum(self.groups, PROPERTY_SLOTS - 1)

    @cached_property
    def item_counts(self) -> Column:
        """(values,) how many items have each."""
        return np.bincount(self.rows.indices, minlength=len(self.values))

    @cached_property
    def is_entity(self) -> Column:
        """(values,) whether each comes from a fact, and not from a word, type or attribute."""
        return np.array([is_relation(name) or name.startswith(LINK) for name in self.properties], bool)[self.groups]

    @cached_property
    def is_word(self) -> Column:
        """(values,) whether each is a word of a name."""
        return np.array([name == WORDS for name in self.properties], bool)[self.groups]

    @cached_property
    def salience(self) -> Column:
        """(values,) how much each is worth naming: a shared director before a shared word, and a shared type never."""
        literal = np.array([0 if name == TYPE else LITERAL_SALIENCE for name in self.properties])
        return np.where(self.is_entity, 1, literal[self.groups])

    def value(self, column: int) -> Value:
        return self.properties[self.groups[column]], self.values[column]

    def encode(self, facts: Sequence[Sequence[Value]]) -> Matrix:
        """Rows for any entities. A value that no item had is left out."""
        return _tf_idf(vectors.presence(facts, self.columns, grow=False), self.groups, self.idf)

    def model(self) -> Model:
        data: dict[str, Any] = {"ids": self.ids, "properties": self.properties, "values": self.values}
        return Model(data, {"groups": self.groups, "idf": self.idf, **vectors.packed("rows", self.rows)})

    @classmethod
    def read(cls, model: Model) -> "Catalogue":
        data, arrays = model.data, model.arrays
        rows = vectors.unpacked("rows", arrays)
        return cls(data["ids"], data["properties"], data["values"], arrays["groups"], arrays["idf"], rows)


def _tf_idf(presence: Matrix, groups: Column, idf: Column) -> Matrix:
    weights = idf[presence.indices]
    rows = np.repeat(np.arange(presence.shape[0]), np.diff(presence.indptr))
    _, part = np.unique(rows << 32 | groups[presence.indices], return_inverse=True)
    norms = np.sqrt(np.bincount(part, weights**2))[part]
    normalised = (weights / np.maximum(norms, COMMON_IDF)).astype(np.float32)
    return Matrix((normalised, presence.indices, presence.indptr), presence.shape)
