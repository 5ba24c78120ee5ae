"""What every result is made of."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Generic, TypeVar

from kgneo.language.messages import message

# The kinds of reason for which a site moves an item in a list.
PINNED, BOOSTED, BURIED, NEW = MOVES = ("pinned", "boosted", "buried", "new")


def plain(value: Any) -> Any:
    """A value as JSON can hold it. Dates become ISO text."""
    if is_dataclass(value):
        return {one.name: plain(getattr(value, one.name)) for one in fields(value)}
    if isinstance(value, dict):
        return {name: plain(one) for name, one in value.items()}
    if type(value) in (list, tuple):
        return [plain(one) for one in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


@dataclass
class Data:
    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each result."""
        from kgneo.extras import require
        from kgneo.notebook import records

        return require("pandas", "notebook", message("install.dataframe")).DataFrame(records(self.to_dict()))

    def to_cypher(self) -> str:
        """The query that shows this in Neo4j Browser."""
        from kgneo.results.showing import cypher

        return cypher(self)

    def _repr_html_(self) -> str:
        from kgneo.notebook import html

        return html(self.to_dict())


@dataclass(frozen=True)
class Named:
    id: str
    name: str


@dataclass
class Fact(Data):
    """A fact in its stored direction: three ids, and the names to show for them."""

    head: str
    relation: str
    tail: str
    head_name: str
    relation_name: str
    tail_name: str
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reason(Data):
    """One term of a score. The values of a result's reasons add up to its score."""

    kind: str
    text: str
    value: float
    facts: list[Fact] = field(default_factory=list)


@dataclass
class Result(Data):
    id: str
    name: str
    score: float
    reasons: list[Reason]


R = TypeVar("R", bound=Result)


@dataclass
class Results(Data, Generic[R]):
    """A list of results, best first, that can be indexed and looped over."""

    results: list[R]
    notes: list[str] = field(default_factory=list, kw_only=True)

    def __iter__(self) -> Iterator[R]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: int) -> R:
        return self.results[index]


@dataclass
class Report(Data):
    """What a command changed or measured, as named figures."""

    counts: dict[str, Any]
    notes: list[str] = field(default_factory=list, kw_only=True)
