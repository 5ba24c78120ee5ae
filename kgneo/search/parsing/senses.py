"""What a word may stand for in a graph, and how surely."""

from typing import Literal, NamedTuple

# Where a sense comes from, the surest first.
Source = Literal["name", "taught", "lexicon", "root", "loose", "part", "guess"]
SOURCES: tuple[Source, ...] = ("name", "taught", "lexicon", "root", "loose", "part", "guess")
FIRM_SOURCES = ("name", "taught", "lexicon", "root")


class Term(NamedTuple):
    """A relation; an attribute; or, with `of_relation`, a property of that relation's facts."""

    name: str
    is_relation: bool = False
    of_relation: str | None = None


class Sense(NamedTuple):
    """A way to say a term. `by_head` says that a noun names the relation's head, or that the head does the verb."""

    term: Term
    source: Source
    is_verb: bool = False
    by_head: bool = False
    # A state, such as "born in", is not turned round by "was".
    is_state: bool = False
    # It holds its own question word, as 多少钱 does.
    is_question: bool = False
    # For a guess, the cosine of the word and a wording.
    nearness: float = 0


class Kind(NamedTuple):
    types: tuple[str, ...]
    source: Source
