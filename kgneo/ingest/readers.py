"""Check each kind of table, and put its rows on the stage."""

from functools import partial
from typing import Any

from kgneo import limits
from kgneo.ingest.cells import NULLS, checked, whole
from kgneo.ingest.columns import ATTRIBUTES, DOCUMENTS, TRIPLES
from kgneo.ingest.stage import ATTRIBUTE, Stage
from kgneo.ingest.tables import Table
from kgneo.ingest.values import Spelling
from kgneo.language.messages import message

LITERAL_SAMPLE = 2_000


class Attributes:
    """The attributes of one table, each with the spelling of its values."""

    def __init__(self, stage: Stage, table: Table, source: int, corrects: bool) -> None:
        self._stage, self._table, self._source, self._corrects = stage, table, source, corrects
        self._fields: dict[tuple[str, bool], int] = {}

    def field(self, name: str, value: str, verbatim: bool = False, is_number: bool = False) -> int:
        """The field that takes this value of the named attribute."""
        number = self._fields.get((name, verbatim))
        if number is None:
            spelling = None if verbatim else self._table.spelling(name, is_number)
            number = self._stage.field(ATTRIBUTE, name, self._source, self._corrects, spelling)
            self._fields[name, verbatim] = number
        if spelling := self._stage.fields[number].spelling:
            spelling.see(value, self._table.place)
            self._table.note_if_rounded(value)
        return number

    def spelling(self, name: str) -> Spelling | None:
        number = self._fields.get((name, False))
        return None if number is None else self._stage.fields[number].spelling

    def take_columns(self, columns: list[int]) -> list[int]:
        """Declare columns whose headings name attributes."""
        for at in columns:
            self._table.spellings[at] = partial(self._spelling_of_column, at)
        return columns

    def _spelling_of_column(self, at: int, _: list[Any]) -> Spelling | None:
        return self.spelling(self._table.header.names[at])

    def of_row(self, cells: list[Any], columns: list[int]) -> list[tuple[int, str]]:
        header, values = self._table.header, []
        for at in columns:
            name, datatype = header.names[at], header.headings[at].datatype
            for value in self._table.split(cells[at], at) if cells[at] and cells[at] not in NULLS else ():
                values.append((self.field(name, value, datatype == "text", datatype == "number"), value))
        return values


def other_columns(table: Table) -> list[int]:
    """The columns that have no role, and that no heading says to ignore."""
    used = set(table.header.roles.values())
    return [at for at, heading in enumerate(table.header.headings) if at not in used and heading.role != "ignore"]


def role_values(table: Table, role: str, cell: Any, at: int) -> list[str]:
    if role.startswith(("aliases", "types")):
        return [value for value in table.split(cell, at) if value not in NULLS]
    return [] if role.startswith("description") and cell in NULLS else whole(cell)


def read_facts(stage: Stage, table: Table, source: int, one_relation: str | None, tail_is_key: bool = False) -> None:
    """`one_relation` is that of every row, where the table has no column of relations."""
    head_at, relation_at, tail_at = (table.header.roles.get(role, -1) for role in TRIPLES.required)
    properties = Attributes(stage, table, source, corrects=True)
    others = properties.take_columns(other_columns(table))
    entity, spelling = stage.entity, Spelling()
    sample: list[tuple[str, str]] = []

    def take(cells: list[Any]) -> None:
        head = table.id_in(head_at, cells[head_at], "head")
        tail = table.id_in(tail_at, cells[tail_at], "tail", tail_is_key)
        relation = stage.relation(one_relation or cells[relation_at])
        if table.count < LITERAL_SAMPLE and tail not in stage.entities:
            sample.append((head, tail))
        extra = properties.of_row(cells, others) if others else None
        stage.add_fact(entity(head, source, "head"), relation, entity(tail, source, "tail"), source, extra)

    table.each(take)
    # Numbers are fine as ids where the heads are numbers too.
    literals = [
        tail for head, tail in sample if len(tail) > 200 or (spelling.parse(tail) != tail and not str(head).isdigit())
    ]
    if len(literals) > min(table.count, LITERAL_SAMPLE) / 20:
        table.notes.append(message("reading.literal_tails", example=literals[0][:40]))


def read_attributes(stage: Stage, table: Table, source: int) -> None:
    head_at, name_at, value_at = (table.header.roles[role] for role in ATTRIBUTES.required)
    datatype_at = table.header.roles.get("datatype")
    attributes = Attributes(stage, table, source, corrects=False)
    table.spellings[value_at] = lambda cells: attributes.spelling(cells[name_at])

    def take(cells: list[Any]) -> None:
        head = table.id_in(head_at, cells[head_at], "head")
        name = checked(cells[name_at], "attribute's name", limits.TOKEN_LENGTH)
        verbatim = datatype_at is not None and cells[datatype_at] == "text"
        for value in [cells[value_at]] if verbatim else whole(cells[value_at]) or [""]:
            field = attributes.field(name, checked(value, "value", limits.CELL_LENGTH), verbatim)
            stage.add_value(stage.entity(head, source), field, value)

    table.each(take)
    note_unused(table)


def read_relations(stage: Stage, table: Table, source: int) -> None:
    roles = dict(table.header.roles)
    id_at = roles.pop("id")

    def take(cells: list[Any]) -> None:
        relation = checked(cells[id_at], "id", limits.TOKEN_LENGTH)
        names = stage.relation_names.setdefault(relation, {})
        stage.relation_sources[relation].add(source)
        for role, at in roles.items():
            if values := role_values(table, role, cells[at], at):
                names[role] = list(dict.fromkeys(names.get(role, []) + values))

    table.each(take)
    note_unused(table)


def read_documents(stage: Stage, table: Table, source: int) -> None:
    id_at, text_at = (table.header.roles[role] for role in DOCUMENTS.required)

    def take(cells: list[Any]) -> None:
        text = checked(cells[text_at], "text", limits.CELL_LENGTH)
        entity_id = table.id_in(id_at, cells[id_at], "id")
        stage.entity(entity_id, source)
        stage.add_document(entity_id, text, source)

    table.each(take)
    note_unused(table)


def note_unused(table: Table) -> None:
    if unused := [table.header.names[at] for at in other_columns(table)]:
        table.notes.append(message("reading.unused_columns", columns=", ".join(unused)))
