"""Check each kind of table, and put its rows on the stage."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.columns import ATTRIBUTES, DOCUMENTS, ENTITIES, RELATIONS, TRIPLES, Kind
from kgneo.ingest.stage import ATTRIBUTE, ROLE, TYPE, Stage
from kgneo.ingest.tables import BadRowError, Table, checked, whole
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key

_TOTAL = re.compile(r"(grand )?totals?:?|合计|总计", re.IGNORECASE)
LITERAL_SAMPLE = 2_000


class _Attributes:
    """The attributes of one table, each with the spelling of its values."""

    def __init__(self, stage: Stage, table: Table, source: int, corrects: bool) -> None:
        self._stage, self._table, self._source, self._corrects = stage, table, source, corrects
        self._fields: dict[tuple[str, bool], int] = {}

    def field(self, name: str, value: str, verbatim: bool = False) -> int:
        """The field that takes this value of the named attribute."""
        number = self._fields.get((name, verbatim))
        if number is None:
            spelling = None if verbatim else self._table.spelling(name)
            number = self._stage.field(ATTRIBUTE, name, self._source, self._corrects, spelling)
            self._fields[name, verbatim] = number
        if spelling := self._stage.fields[number].spelling:
            spelling.see(value, self._table.place())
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
        names = self._table.header.names
        return [(self.field(names[at], one), one) for at in columns for one in self._table.split(cells[at])]


def other_columns(table: Table) -> list[int]:
    return [at for at in range(len(table.header.names)) if at not in table.header.roles.values()]


def _role_values(table: Table, role: str, cell: Any) -> list[str]:
    return table.split(cell) if role.startswith(("aliases", "types")) else whole(cell)


def _relation_columns(table: Table) -> dict[int, str]:
    names = table.header.names
    keys = [key(name) for name in names]
    return {keys.index(key(one)): one for one in table.options.relation_column if key(one) in keys}


def read_entities(stage: Stage, table: Table, source: int) -> None:
    relations = table.relation_columns = _relation_columns(table)
    roles = {role: at for role, at in table.header.roles.items() if role == "id" or at not in relations}
    id_at = roles.pop("id")
    fields = {role: stage.field(TYPE if role == "types" else ROLE, role, source, True, None) for role in roles}
    attributes = _Attributes(stage, table, source, corrects=True)
    others = attributes.take_columns([at for at in other_columns(table) if at not in relations])
    given_type = table.options.entity_type
    type_field = stage.field(TYPE, "types", source, False, None)

    def take(cells: list[Any]) -> None:
        checked(cells[id_at], "id")
        if _TOTAL.fullmatch(cells[id_at]) and not cells[roles.get("name", id_at)]:
            raise BadRowError("looks like a row of totals, not an entity.")
        found = {role: _role_values(table, role, cells[at]) for role, at in roles.items()}
        for one in [*found.get("types", ()), *whole(given_type)]:
            stage.check_type(one)
        tails = [(name, checked(one, name)) for at, name in relations.items() for one in table.split(cells[at])]
        values = [(fields[role], one) for role in found for one in found[role]]
        values += attributes.of_row(cells, others) + [(type_field, one) for one in whole(given_type)]
        entity = stage.entity(cells[id_at], source)
        for field, value in values:
            stage.add_value(entity, field, value)
        for name, tail in tails:
            stage.add_fact(entity, stage.relation(name), stage.entity(tail, source), source)

    table.each(take)


def read_triples(stage: Stage, table: Table, source: int) -> None:
    head_at, relation_at, tail_at = (table.header.roles[role] for role in TRIPLES.required)
    properties = _Attributes(stage, table, source, corrects=True)
    others = properties.take_columns(other_columns(table))
    entity, spelling = stage.entity, Spelling()
    sample: list[tuple[str, str]] = []

    def take(cells: list[Any]) -> None:
        head, tail = cells[head_at], cells[tail_at]
        relation = stage.relation(cells[relation_at])
        checked(tail, "tail")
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
        table.notes.append(
            f"some tails look like literals, such as {literals[0][:40]!r}, and each becomes an entity; "
            "load such rows with --attributes"
        )


def read_attributes(stage: Stage, table: Table, source: int) -> None:
    head_at, name_at, value_at = (table.header.roles[role] for role in ATTRIBUTES.required)
    datatype_at = table.header.roles.get("datatype")
    attributes = _Attributes(stage, table, source, corrects=False)
    table.spellings[value_at] = lambda cells: attributes.spelling(cells[name_at])

    def take(cells: list[Any]) -> None:
        checked(cells[head_at], "head")
        name = checked(cells[name_at], "attribute's name", limits.TOKEN_LENGTH)
        verbatim = datatype_at is not None and cells[datatype_at] == "text"
        for value in [cells[value_at]] if verbatim else whole(cells[value_at]) or [""]:
            field = attributes.field(name, checked(value, "value", limits.CELL_LENGTH), verbatim)
            stage.add_value(stage.entity(cells[head_at], source), field, value)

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
            if values := _role_values(table, role, cells[at]):
                names[role] = list(dict.fromkeys(names.get(role, []) + values))

    table.each(take)
    note_unused(table)


def read_documents(stage: Stage, table: Table, source: int) -> None:
    id_at, text_at = (table.header.roles[role] for role in DOCUMENTS.required)

    def take(cells: list[Any]) -> None:
        text = checked(cells[text_at], "text", limits.CELL_LENGTH)
        stage.entity(cells[id_at], source)
        stage.add_document(cells[id_at], text, source)

    table.each(take)
    note_unused(table)


def note_unused(table: Table) -> None:
    if unused := [table.header.names[at] for at in other_columns(table)]:
        table.notes.append(f"this kind of table has no place for the columns {', '.join(unused)}: not loaded")


def check_relation_columns(tables: list[Table], wanted: list[str]) -> None:
    """Every --relation-column must be in one of the entity tables."""
    found = {name for table in tables for name in table.relation_columns.values()}
    if missing := [name for name in wanted if name not in found]:
        columns = ", ".join(name for table in tables for name in table.header.names) or "none"
        raise InputError(f"--relation-column {missing[0]}: no --entities table has it. They have: {columns}.")


READERS: list[tuple[Kind, Callable[[Stage, Table, int], None]]] = [
    (ENTITIES, read_entities),
    (TRIPLES, read_triples),
    (ATTRIBUTES, read_attributes),
    (RELATIONS, read_relations),
    (DOCUMENTS, read_documents),
]
