"""Put an RDF file on the stage: labels become names, classes types, and literals attributes."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.cells import BadRowError
from kgneo.ingest.delimited import open_bytes
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.owl import IMPLYING, RDF, RDFS, SUBCLASS, Expressions, Term
from kgneo.ingest.stage import ATTRIBUTE, ROLE, TYPE, Stage, blank_prefix
from kgneo.ingest.tables import extension
from kgneo.ingest.values import Spelling
from kgneo.ingest.xml_limits import check_xml
from kgneo.language.fold import key
from kgneo.language.messages import message
from kgneo.language.words import local_name, spell_out

SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")
_TERMS = ("http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/")
ROLES = {
    **dict.fromkeys([RDFS + "label", SKOS + "prefLabel", "http://xmlns.com/foaf/0.1/name"], "name"),
    **dict.fromkeys([prefix + "name" for prefix in _SCHEMA] + [prefix + "title" for prefix in _TERMS], "name"),
    **dict.fromkeys([SKOS + "altLabel", SKOS + "hiddenLabel"], "aliases"),
    **dict.fromkeys([prefix + "alternateName" for prefix in _SCHEMA], "aliases"),
    **dict.fromkeys([RDFS + "comment", SKOS + "definition"], "description"),
    **dict.fromkeys([prefix + "description" for prefix in _SCHEMA + _TERMS], "description"),
}
_DECIMALS = {XSD + "decimal", XSD + "double", XSD + "float"}
_TEXT = {XSD + "string", RDF + "langString", XSD + "anyURI", XSD + "token", XSD + "normalizedString"}
_FORMATS = {".owl": ox.RdfFormat.RDF_XML, ".xml": ox.RdfFormat.RDF_XML}


def statements(path: Path, base: str | None) -> Iterator[ox.Quad]:
    form = _FORMATS.get(extension(path)) or ox.RdfFormat.from_extension(extension(path)[1:])
    if form is None:
        raise InputError(message("reading.rdf_extension", path=path))
    if form == ox.RdfFormat.RDF_XML:
        check_xml(path)
    try:
        with open_bytes(path) as stream:
            stream.seek(3 if stream.read(3) == b"\xef\xbb\xbf" else 0)
            # Relative IRIs must not depend on where the file happens to lie.
            yield from ox.parse(stream, form, base_iri=base or "file:///")
    except MemoryError as error:  # The parser's buffer for one statement is full.
        raise InputError(message("reading.long_statement", path=path, limit=limits.CELL_LENGTH)) from error
    except (SyntaxError, ValueError) as error:
        line = error.lineno if isinstance(error, SyntaxError) else None
        place = message("common.line", origin=path, line=line) if line else path
        raise InputError(message("reading.bad_rdf", place=place, form=form.name, cause=error.args[0])) from error


def read_rdf(stage: Stage, path: Path, source: int, base: str | None = None) -> tuple[int, list[str]]:
    """Stage a file, and return its number of statements with any notes."""
    reader = _Reader(stage, source, lambda: statements(path, base))
    count = 0
    graphs = False
    for count, quad in enumerate(statements(path, base), 1):
        graphs |= not isinstance(quad.graph_name, ox.DefaultGraph)
        try:
            reader.take(quad)
        except BadRowError as fault:
            raise InputError(message("reading.bad_statement", path=path, number=count, fault=fault)) from fault
    reader.alias_by_iri()
    notes = [message("reading.graphs_merged")] if graphs else []
    if reader.left_out:
        notes.append(message("reading.owl_left_out", count=reader.left_out))
    return count, notes


def _about_blanks(quads: Iterable[ox.Quad]) -> Iterator[tuple[int, str, Term]]:
    """The statements whose subject is a blank node. Blank nodes are numbered from 1 as they appear."""
    numbers: dict[str, int] = {}
    for quad in quads:
        subject, value = (_term(term, numbers) for term in (quad.subject, quad.object))
        if isinstance(subject, int):
            yield subject, quad.predicate.value, value


def _term(term: Any, numbers: dict[str, int]) -> Term:
    if isinstance(term, ox.BlankNode):
        return numbers.setdefault(term.value, len(numbers) + 1)
    return term.value if isinstance(term, ox.NamedNode) else term


class _Reader:
    def __init__(self, stage: Stage, source: int, again: Callable[[], Iterator[ox.Quad]]) -> None:
        self._stage, self._source, self._again = stage, source, again
        self.left_out = 0
        self._numbers: dict[str, int] = {}
        # For each labelled entity, whether it lacks a label in English or in no language.
        self._foreign: dict[str, bool] = {}
        self._fields: dict[tuple[str, str, bool], int] = {}
        self._blanks: dict[str, str] = {}
        self._blank_prefix = blank_prefix(stage.sources[source])

    @cached_property
    def _expressions(self) -> Expressions:
        """The file is read once more for them, and only if it has a blank node."""
        return Expressions(_about_blanks(self._again()))

    def take(self, quad: ox.Quad) -> None:
        predicate = quad.predicate.value
        if not (isinstance(quad.subject, ox.BlankNode) or isinstance(quad.object, ox.BlankNode)):
            self._state(quad.subject, predicate, quad.object)
            return
        subject, value = (_term(term, self._numbers) for term in (quad.subject, quad.object))
        # A blank node's id is its place among all of the file's, whether or not those before it are kept.
        for term in (quad.subject, quad.object):
            self._id(term)
        if subject in self._expressions.blanks:
            return
        if value not in self._expressions.blanks or not isinstance(value, int):
            self._state(quad.subject, predicate, quad.object)
            return
        facts = list(self._expressions.facts(value)) if predicate in IMPLYING else []
        self._stage.entity(self._id(quad.subject), self._source, "subject")
        self.left_out += not facts
        for relation, filler in facts:
            is_membership = relation == SUBCLASS and predicate == RDF + "type"
            tail = ox.NamedNode(filler) if isinstance(filler, str) else filler
            self._state(quad.subject, predicate if is_membership else relation, tail)

    def alias_by_iri(self) -> None:
        """`:Leek`, labelled only in Portuguese, is also found as Leek. An IRI that ends in a code gives no alias."""
        for iri, is_foreign in self._foreign.items():
            ending = local_name(iri)
            if is_foreign and ending != iri and key(ending).isalpha() and not any(map(str.isdigit, ending)):
                self._stage.add_value(self._stage.entities[iri], self._field(ROLE, "aliases"), spell_out(ending))

    def _state(self, subject: Any, predicate: str, tail: Any) -> None:
        stage, subject_id = self._stage, self._id(subject)
        head = stage.entity(subject_id, self._source, "subject")
        if isinstance(tail, ox.Literal):
            tag = f"@{tail.language}" if tail.language else ""
            datatype, value = tail.datatype.value, tail.value
            if predicate in ROLES and value.strip():
                field = self._field(ROLE, ROLES[predicate] + tag)
                if ROLES[predicate] == "name":
                    is_foreign = tag[:3] not in ("", "@en")
                    self._foreign[subject_id] = is_foreign and self._foreign.get(subject_id, True)
            else:
                field = self._field(ATTRIBUTE, predicate + tag, typed=datatype not in _TEXT)
                value = _plain_number(value, datatype)
            stage.add_value(head, field, value)
        elif predicate == RDF + "type" and isinstance(tail, ox.NamedNode) and len(tail.value) <= limits.TOKEN_LENGTH:
            stage.check_type(tail.value)
            stage.add_value(head, self._field(TYPE, "types"), tail.value)
        else:
            other = stage.entity(self._id(tail), self._source, "object")
            stage.add_fact(head, stage.relation(predicate), other, self._source)

    def _field(self, kind: str, name: str, typed: bool = False) -> int:
        if (kind, name, typed) not in self._fields:
            spelling = Spelling(ReadOptions(decimal="point")) if typed else None
            self._fields[kind, name, typed] = self._stage.field(kind, name, self._source, False, spelling)
        return self._fields[kind, name, typed]

    def _id(self, term: Any) -> str:
        if isinstance(term, ox.Triple):
            raise BadRowError(message("reading.quoted_statement"))
        if not isinstance(term, ox.BlankNode):
            return str(term.value)
        # Numbered in order of appearance within their source, so that a second load finds the same nodes.
        return self._blanks.setdefault(term.value, f"{self._blank_prefix}{len(self._blanks) + 1}")


def _plain_number(value: str, datatype: str) -> str:
    """XSD allows `+007` and `.5`, which in a table would be a code and a piece of text."""
    try:
        if datatype in _DECIMALS and len(value) <= 17 and abs(float(value)) < float("inf"):
            return repr(float(value))
        if datatype.startswith(XSD) and datatype.lower().endswith(("integer", "int", "long", "short")):
            return str(int(value))
    except ValueError:
        pass
    return {"1": "true", "0": "false"}.get(value, value) if datatype == XSD + "boolean" else value
