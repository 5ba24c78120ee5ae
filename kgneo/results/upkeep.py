"""The results of loading, adopting and auditing."""

from dataclasses import dataclass, field
from typing import Any

from kgneo.results.core import Data, Fact, Report, Result, Results


@dataclass
class Suspect(Result):
    """A fact as a sentence.

    `score` is the log of the odds that it is wrong, and `probability` that of its being right.
    """

    head: str
    relation: str
    tail: str
    probability: float | None
    likelier: Fact | None = None


@dataclass
class Audit(Results[Suspect]):
    """`basis` is the method, or `judgements`. `errors` are the shares of the kinds of error, `histogram` counts facts
    by probability, and `sample` has the facts that were drawn for a person to judge.
    """

    accuracy: float | None
    interval: list[float] | None
    basis: str
    facts: int
    unjudged: int
    relations: list[dict[str, Any]] = field(default_factory=list)
    errors: dict[str, float] = field(default_factory=dict)
    histogram: list[int] = field(default_factory=list)
    sample: list[Fact] = field(default_factory=list)


@dataclass
class Checked(Results[Suspect]):
    """`probability` is None for a fact that cannot be judged."""

    probability: float | None
    in_graph: bool


@dataclass
class TableReport(Data):
    """How one input was read."""

    input: str
    kind: str
    source: str
    format: str
    rows: int
    columns: dict[str, str] = field(default_factory=dict)
    sample: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Loaded(Report):
    tables: list[TableReport]
    dry_run: bool


@dataclass
class Adopted(Report):
    """`labels` gives each label's number of nodes, and the properties that hold its id and names.

    `hidden` has the hidden properties, each as `LABEL.PROPERTY` or `TYPE.PROPERTY`.
    """

    labels: dict[str, dict[str, Any]]
    left_out: list[str]
    dry_run: bool
    hidden: list[str]


@dataclass
class Status(Report):
    """`stale` tells whether `build` has work to do, and `stale_parts` which."""

    stale: bool
    stale_parts: list[str]
    uri: str
    format: int | None
    sources: list[str]
    models: list[str]
