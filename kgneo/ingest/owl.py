"""Read OWL's anonymous class expressions as plain facts.

`:Soup rdfs:subClassOf [ owl:onProperty :has ; owl:someValuesFrom :Leek ]` says that a soup has leek. The blank
nodes that spell such an expression are syntax, and are no entities.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SUBCLASS = RDFS + "subClassOf"
# By these, a named thing has all that an expression requires.
IMPLYING = (SUBCLASS, OWL + "equivalentClass", RDF + "type")
_FILLERS = (OWL + "someValuesFrom", OWL + "hasValue")
_AT_LEAST = (OWL + "qualifiedCardinality", OWL + "minQualifiedCardinality")
_SYNTAX = frozenset(
    OWL + name
    for name in "onProperty intersectionOf unionOf complementOf oneOf members distinctMembers annotatedSource "
    "onDatatype sourceIndividual".split()
)
# A blank node is its number in the file, a named node its IRI, and a literal stays as the parser gave it.
Term = object


class Expressions:
    """The blank nodes of one file that spell OWL expressions, given the statements about its blank nodes."""

    def __init__(self, statements: Iterable[tuple[int, str, Term]]) -> None:
        self._parts: dict[int, dict[str, Term]] = defaultdict(dict)
        for blank, predicate, value in statements:
            if predicate.startswith(OWL) or predicate in (RDF + "first", RDF + "rest"):
                self._parts[blank][predicate] = value
        self.blanks: set[int] = set()
        waiting = [blank for blank, parts in self._parts.items() if not _SYNTAX.isdisjoint(parts)]
        while waiting:
            blank = waiting.pop()
            if blank not in self.blanks:
                self.blanks.add(blank)
                waiting += [value for value in self._parts.get(blank, {}).values() if isinstance(value, int)]

    def facts(self, blank: int) -> Iterator[tuple[str, Term]]:
        """The (predicate, object) pairs that hold for every member of an expression's class."""
        waiting: list[Term] = [blank]
        seen = set()
        while waiting:
            term = waiting.pop()
            if isinstance(term, str) and term != RDF + "nil":
                yield SUBCLASS, term
            elif isinstance(term, int) and term not in seen:
                seen.add(term)
                parts = self._parts.get(term, {})
                yield from self._restriction(parts)
                waiting += [parts[one] for one in (RDF + "rest", RDF + "first", OWL + "intersectionOf") if one in parts]

    def _restriction(self, parts: dict[str, Term]) -> Iterator[tuple[str, Term]]:
        fillers = [parts[one] for one in _FILLERS if one in parts]
        if any(getattr(parts.get(one), "value", "0") != "0" for one in _AT_LEAST) and OWL + "onClass" in parts:
            fillers.append(parts[OWL + "onClass"])
        predicate = parts.get(OWL + "onProperty")
        for filler in fillers:
            if isinstance(predicate, str) and not isinstance(filler, int):
                yield predicate, filler
