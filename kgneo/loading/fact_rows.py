"""Match the rows that a load gives for one head, relation and tail with the relationships that are stored for them.

Rows with different properties are parallel relationships, each with its own sources. So no value is paired with
another row's, and no source changes what another gave.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kgneo.loading.record import OWN, spelled
from kgneo.store.naming import as_list

# A row's own properties, each with the spellings of its values. Rows with one signature are one fact.
Signature = frozenset[tuple[str, frozenset[str]]]
BARE: Signature = frozenset()


def own_properties(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in properties.items() if not key.startswith("kg_")}


def signature_of(properties: Mapping[str, Any]) -> Signature:
    own = own_properties(properties)
    return frozenset((key, frozenset(map(spelled, as_list(value)))) for key, value in own.items())


@dataclass
class Row:
    """What some sources say of a fact."""

    properties: dict[str, Any]
    sources: set[int]


@dataclass
class Relationship:
    """A stored fact. `sources` are those that it is to have; `rewritten` has its new properties, if they change."""

    edge: int
    properties: dict[str, Any]
    sources: set[int]
    rewritten: dict[str, Any] | None = None
    signature: Signature = field(init=False)

    def __post_init__(self) -> None:
        self.signature = signature_of(self.properties)


def stored_sources(properties: Mapping[str, Any]) -> set[int]:
    return set(properties.get("kg_sources", [OWN]))


def distinct_rows(given: Iterable[tuple[dict[str, Any], int]]) -> dict[Signature, Row]:
    """Equal rows are one. A row with no properties adds nothing beside one of the same source that has some."""
    rows: dict[Signature, Row] = {}
    for properties, source in given:
        rows.setdefault(signature_of(properties), Row(properties, set())).sources.add(source)
    if bare := rows.pop(BARE, None):
        bare.sources.difference_update(*(row.sources for row in rows.values()))
        if bare.sources:
            rows[BARE] = bare
    return rows


def match(rows: dict[Signature, Row], stored: list[Relationship]) -> list[Row]:
    """Give each row to the stored relationship that holds it, and return the rows that need a new one.

    `stored` comes without the sources that are being replaced. One that is left with no source is to be deleted.
    """
    equal = {relationship.signature: relationship for relationship in stored}
    unmatched = {}
    for signature, row in rows.items():
        if signature in equal:
            equal[signature].sources |= row.sources
        else:
            unmatched[signature] = row
    spare = [relationship for relationship in stored if relationship.signature not in rows]
    if not spare:
        return list(unmatched.values())
    _withdraw_from_pooled(rows, spare)
    _join_fuller(unmatched, spare)
    _fill_in_sparser(unmatched, spare)
    # A corrected row takes over the relationship that it replaces.
    new = list(unmatched.values())
    for relationship in spare:
        if new and not relationship.sources:
            row = new.pop(0)
            relationship.rewritten, relationship.sources = row.properties, row.sources
    return new


def described(rows: Iterable[Signature], stored: Mapping[int, Signature]) -> tuple[set[int], int]:
    """The relationships that rows to be removed describe, and how many rows describe none.

    A row describes those that agree with all its properties. A column that none of them has, such as a remark on why
    the row is wrong, plays no part.
    """
    stored_keys = frozenset(key for signature in stored.values() for key, _ in signature)
    asked = Counter(_only(row, stored_keys) for row in rows)
    edges, met = set(), set()
    for keys in {_keys(row) for row in asked}:
        for edge, signature in stored.items():
            if (part := _only(signature, keys)) in asked:
                edges.add(edge)
                met.add(part)
    return edges, sum(count for row, count in asked.items() if row not in met)


def _withdraw_from_pooled(rows: dict[Signature, Row], spare: list[Relationship]) -> None:
    """Releases up to 0.2.0 stored a fact's rows as one, with a list for each column. Loading them again splits it."""
    columns: dict[str, set[str]] = defaultdict(set)
    for signature in rows:
        for key, values in signature:
            columns[key] |= values
    pooled = frozenset((key, frozenset(values)) for key, values in columns.items())
    for relationship in spare:
        if rows and relationship.signature == pooled:
            relationship.sources.difference_update(*(row.sources for row in rows.values()))


def _join_fuller(unmatched: dict[Signature, Row], spare: list[Relationship]) -> None:
    """A row is known if a relationship says all that it says, and is of its sources or was made outside kgneo."""
    fuller: dict[Signature, list[Relationship]] = defaultdict(list)
    for keys in {_keys(signature) for signature in unmatched}:
        for relationship in spare:
            if keys <= _keys(relationship.signature):
                fuller[_only(relationship.signature, keys)].append(relationship)
    for signature, row in list(unmatched.items()):
        for relationship in fuller.get(signature, ()):
            if OWN in relationship.sources or row.sources <= relationship.sources:
                relationship.sources |= row.sources
                del unmatched[signature]
                break


def _fill_in_sparser(unmatched: dict[Signature, Row], spare: list[Relationship]) -> None:
    """A row that has gained a value since its sources last gave it stays the same relationship."""
    sparser = {relationship.signature: relationship for relationship in spare}
    key_sets = sorted({_keys(signature) for signature in sparser}, key=lambda keys: (-len(keys), sorted(keys)))
    for signature, row in list(unmatched.items()):
        for keys in key_sets:
            relationship = sparser.get(_only(signature, keys))
            if relationship and relationship.sources <= row.sources:
                relationship.rewritten, relationship.sources = row.properties, row.sources
                del unmatched[signature], sparser[relationship.signature]
                break


def _keys(signature: Signature) -> frozenset[str]:
    return frozenset(key for key, _ in signature)


def _only(signature: Signature, keys: frozenset[str]) -> Signature:
    return frozenset(item for item in signature if item[0] in keys)
