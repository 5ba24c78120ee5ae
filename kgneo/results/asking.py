"""The results of searching and exploring."""

from dataclasses import dataclass, field
from typing import Any

from kgneo.results.behaviour import Topic
from kgneo.results.core import Data, Fact, Named, Result, Results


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
class Answer(Data):
    """`values` are entities or plain values: `[7]` for a count, `[True]` for a yes, and `[]` if nothing fits.

    `total` counts those not listed too. `text` is the answer as a sentence. `reading`, `plan` and `cypher` say how the
    question was understood: in words, as JSON for `query`, and as a query for Neo4j Browser. `facts` are those behind
    the first values.
    """

    values: list[Any]
    total: int
    confidence: float
    text: str
    reading: str
    plan: dict[str, Any]
    cypher: str
    facts: list[Fact]
    # Where the values are a relation or an attribute of a named entity: that `Condition`, and any further ones.
    entity: str | None = None
    relation: str | None = None
    inverse: bool | None = None
    entity_name: str | None = None
    relation_name: str | None = None
    conditions: list[Condition] = field(default_factory=list)


@dataclass
class Unanswered(Data):
    """Why a question got no answer. `unused` are the words that could not be used, and `near` are questions to ask.

    `cause` is `unused_words`, `no_entity`, `no_fact`, `conflict`, `ambiguous`,
    `unsure`, `unranked` or `too_costly`.
    """

    cause: str
    why: str
    unused: list[str]
    near: list[str]


@dataclass
class Answered(Results[Result]):
    """The results are the answer's entities, or those that its values are of."""

    answer: Answer


@dataclass
class TypeSummary(Data):
    id: str
    name: str
    count: int
    examples: list[str]


@dataclass
class AttributeSummary(Data):
    """`kind` is `number`, `year`, `date`, `quantity` (text with a unit), `boolean` or `text`."""

    id: str
    name: str
    count: int
    kind: str
    types: list[str]
    examples: list[Any]


@dataclass
class RelationSummary(Data):
    """`heads` and `tails` are the types that it joins, and `properties` those of its facts."""

    id: str
    name: str
    count: int
    heads: list[str]
    tails: list[str]
    properties: list[str]
    examples: list[str]


@dataclass
class GraphSchema(Data):
    """The commonest types, relations and attributes. `totals` counts them all."""

    entities: int
    types: list[TypeSummary]
    relations: list[RelationSummary]
    attributes: list[AttributeSummary]
    totals: dict[str, int]
    notes: list[str] = field(default_factory=list)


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
class Search(Results[Result]):
    """`intent` is `attribute`, `list`, `connection`, `entity` or `text`. For a connection, results are paths.

    A question has an `answer`, or else is `unanswered`, and then the results are only loose matches.
    """

    links: list[Link]
    answer: Answer | None
    intent: str
    related: list[Suggestion] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    unanswered: Unanswered | None = None


@dataclass
class Completions(Results[Result]):
    """`queries` are the log's popular queries that start with the text, the most used first."""

    queries: list[str]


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
