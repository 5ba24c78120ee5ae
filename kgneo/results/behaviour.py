"""The results that come from the log."""

from dataclasses import dataclass, field

from kgneo.results.core import Data, Named, Result, Results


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
