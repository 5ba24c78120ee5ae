"""What commands return. `to_dict` gives the object that `--json` prints."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Generic, TypeVar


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

        return require("pandas", "notebook", "A DataFrame").DataFrame(records(self.to_dict()))

    def to_cypher(self) -> str:
        """The query that shows this in Neo4j Browser."""
        from kgneo.explore.showing import cypher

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
class Link(Result):
    """An entity, and the span `text[start:end]` that names it."""

    mention: str
    start: int
    end: int
    description: str = ""
    runners_up: list["Link"] = field(default_factory=list)


@dataclass
class Condition(Data):
    """A relation or attribute of an entity. `inverse` means that the entity is the tail."""

    entity: str
    relation: str
    inverse: bool
    entity_name: str
    relation_name: str


@dataclass
class Answer(Condition):
    """`values` are entities, or the plain values of an attribute. `total` counts those not listed too."""

    values: list[Any]
    total: int
    confidence: float
    # In a list question, the further conditions that every value meets.
    conditions: list[Condition] = field(default_factory=list)


@dataclass
class Similar(Result):
    """`shared` are the rarest of the `shared_count` common neighbours; `degrees` count each side's neighbours."""

    shared: list[Named]
    shared_count: int
    degrees: list[int]


@dataclass
class Similarity(Results[Similar]):
    """For a pair, `score` is that of `method`, and `measures` has every method's."""

    method: str
    score: float | None
    measures: dict[str, float]


@dataclass
class Suggestion(Result):
    concept: str


@dataclass
class Suggestions(Results[Suggestion]):
    concepts: list[Result]


@dataclass
class Path(Result):
    """Its `name` is the path as a sentence, and its score the product of its `factors`."""

    entities: list[Named]
    facts: list[Fact]
    factors: dict[str, float]


@dataclass
class Paths(Results[Path]):
    """`complete` is false if the search was cut short."""

    complete: bool


@dataclass
class RelationGraph(Results[Result]):
    """`results` are the entities related to the `centres`; `cypher` shows the same nodes in Neo4j Browser."""

    centres: list[str]
    nodes: list[Named]
    edges: list[Fact]
    cypher: str


@dataclass
class Trend(Result):
    """`trend` is `rising`, `steady` or `falling`. `history` counts users in each of the last periods, oldest first."""

    trend: str
    history: list[int]


@dataclass
class Trending(Results[Trend]):
    """`at` is when the heat was measured, and `period` how many seconds each step of a history covers."""

    at: str | None
    period: float


@dataclass
class Topic(Trend):
    """`items` come hottest first; `size` counts those not listed too."""

    items: list[Named]
    size: int
    concepts: list[str]


@dataclass
class Concept(Results[Result]):
    """`results` are the candidate phrases, `concept` the best one, and `entities` those that it names."""

    concept: str | None
    entities: list[Named]


@dataclass
class Search(Results[Result]):
    """`intent` is `attribute`, `list`, `connection`, `entity` or `text`. For a connection, results are paths."""

    links: list[Link]
    answer: Answer | None
    intent: str
    related: list[Suggestion] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)


@dataclass
class Card(Data):
    """`fact_counts` gives, for each relation, how many facts there are; `^` marks those that point here."""

    id: str
    name: str
    aliases: list[str]
    description: str
    types: list[str]
    attributes: dict[str, Any]
    facts: list[Fact]
    fact_counts: dict[str, int]
    scores: dict[str, float]
    documents: list[str]
    # Whether the description was made from the facts, for want of one.
    generated: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass
class WhyNot(Data):
    """`conditions` are those that the item fails. One that was ranked has its `rank`, and its `result` with reasons."""

    id: str
    text: str
    conditions: list[str] = field(default_factory=list)
    rank: int | None = None
    result: Result | None = None


@dataclass
class Recommendations(Results[Result]):
    """With `fallback`, the list is not personal. When nothing matches, `drop` has the fewest conditions to drop."""

    fallback: bool
    drop: list[str] = field(default_factory=list)
    why_not: WhyNot | None = None


@dataclass
class Critique(Recommendations):
    """Pass `where` and `skip` to the next turn."""

    where: list[str] = field(default_factory=list)
    skip: list[str] = field(default_factory=list)


@dataclass
class Interest(Result):
    """`kind` is the name of the relation, or `item`, `type` or `tag`."""

    kind: str


@dataclass
class Profile(Results[Interest]):
    """`results` are values, `entities` the liked items, and `concepts` the few values that cover most of those."""

    entities: list[Interest]
    concepts: list[Interest]


@dataclass
class Push(Result):
    user: str | None
    purchase: Named
    message: str


@dataclass
class Parent(Result):
    probability: float


@dataclass
class Proposal(Result):
    parent: Named
    items: list[Named]


@dataclass
class Copied(Data):
    """`text[start:end]` of a description, and the fact that it came from."""

    text: str
    start: int
    end: int
    fact: Fact


@dataclass
class Description(Data):
    """`method` is `guarded` or `nklm` for the trained model, and `plain` for sentences made from the facts."""

    id: str
    name: str
    text: str
    copied: list[Copied]
    method: str
    notes: list[str] = field(default_factory=list)


@dataclass
class Suspect(Result):
    """A fact as a sentence. `score` is the log of the odds that it is wrong, and `probability` that of its being right."""

    head: str
    relation: str
    tail: str
    probability: float | None
    likelier: Fact | None = None


@dataclass
class Audit(Results[Suspect]):
    """`basis` is the method, or `judgements`. `errors` are the shares of the kinds of error, `histogram` counts facts by
    probability, and `sample` has the facts that were drawn for a person to judge.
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
class Report(Data):
    """What a command changed or measured, as named figures."""

    counts: dict[str, Any]
    notes: list[str] = field(default_factory=list, kw_only=True)


@dataclass
class Loaded(Report):
    tables: list[TableReport]
    dry_run: bool


@dataclass
class Adopted(Report):
    """`labels` gives each label's number of nodes, and the properties that hold its id and names."""

    labels: dict[str, dict[str, Any]]
    left_out: list[str]
    dry_run: bool


@dataclass
class Status(Report):
    """`stale` tells whether `build` has work to do, and `stale_parts` which."""

    stale: bool
    stale_parts: list[str]
    uri: str
    format: int | None
    sources: list[str]
    models: list[str]
