"""Put a table of entities on the stage, with the facts that its foreign keys and relation columns state."""

import json
import re
from collections import defaultdict
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.cells import NULLS, BadRowError, checked, checked_id, plain_key, text, whole
from kgneo.ingest.headings import heading_key
from kgneo.ingest.keys import name_of
from kgneo.ingest.lists import JSON_OBJECTS, find_attribute_lists, find_relation_lists
from kgneo.ingest.readers import Attributes, other_columns, read_facts, role_values
from kgneo.ingest.schema import NO_KEY, Schema, relation_name
from kgneo.ingest.spaces import Space
from kgneo.ingest.stage import ROLE, TYPE, Stage
from kgneo.ingest.tables import Table
from kgneo.language.messages import message

_TOTAL = re.compile(r"(grand )?totals?:?|合计|总计", re.IGNORECASE)


class Catalogues:
    """Reads the tables of entities of one load.

    `named` keeps the values of each relation column, which may turn out to be the names of rows.
    """

    def __init__(self, stage: Stage, schema: Schema) -> None:
        self._stage, self._schema = stage, schema
        self.named: dict[tuple[Table, int], set[str]] = defaultdict(set)
        self._with_rows = bytearray()

    def has_row(self, entity_id: str) -> bool:
        number = self._stage.entities[entity_id]
        return number < len(self._with_rows) and bool(self._with_rows[number])

    def read(self, table: Table, source: int) -> None:
        if table in self._schema.links:
            self._read_links(table, source)
        else:
            self._read_entities(table, source)

    def _read_links(self, table: Table, source: int) -> None:
        link, keys = self._schema.links[table], self._schema.keys[table]
        table.header.roles.clear()
        table.header.roles.update(head=link.head, tail=link.tail)
        table.prefixes = {at: keys[at].prefix for at in (link.head, link.tail)}
        head, tail = keys[link.head].name, keys[link.tail].name
        table.notes.append(message("reading.link_table", head=head, relation=link.relation, tail=tail))
        read_facts(self._stage, table, source, link.relation, tail_is_key=True)

    def _read_entities(self, table: Table, source: int) -> None:
        stage, space, keys = self._stage, self._schema.space_of[table], self._schema.keys[table]
        relations = self._relations(table)
        roles = {role: at for role, at in table.header.roles.items() if role == "id" or at not in relations}
        id_at, in_two_parts = roles.pop("id"), roles.pop("name#family", None) is not None
        table.prefixes = {id_at: space.prefix} | {at: target.prefix for at, target in keys.items()}
        fields = {role: stage.field(TYPE if role == "types" else ROLE, role, source, True, None) for role in roles}
        attributes = Attributes(stage, table, source, corrects=True)
        others = attributes.take_columns([at for at in other_columns(table) if at not in relations])
        for at in [*others, *(at for role, at in roles.items() if role.startswith(("types", "aliases")))]:
            find_attribute_lists(table, at)
        given_types = self._given_types(table, space)
        type_field = stage.field(TYPE, "types", source, False, None)
        dangling: dict[int, set[str]] = defaultdict(set)
        seen: set[int] = set()
        repeated: list[str] = []

        def take(cells: list[Any]) -> None:
            entity_id = table.id_in(id_at, cells[id_at], "id")
            if _TOTAL.fullmatch(cells[id_at]) and not cells[roles.get("name", id_at)]:
                raise BadRowError(message("reading.totals_row"))
            by_role = {role: role_values(table, role, cells[at], at) for role, at in roles.items()}
            if in_two_parts:
                by_role["name"] = whole([name_of(table, cells)])
            for type_name in [*by_role.get("types", ()), *given_types]:
                stage.check_type(type_name)
            tails = [(at, tail) for at in relations for tail in _tails(table, at, cells[at], keys.get(at))]
            values = [(fields[role], value) for role in by_role for value in by_role[role]]
            values += attributes.of_row(cells, others) + [(type_field, type_name) for type_name in given_types]
            entity = stage.entity(entity_id, source)
            if entity in seen and not repeated:
                repeated.append(entity_id)
            seen.add(entity)
            self._with_rows.extend(bytes(max(entity + 1 - len(self._with_rows), 0)))
            self._with_rows[entity] = True
            for field, value in values:
                stage.add_value(entity, field, value)
            for at, tail in tails:
                if at not in keys:
                    self.named[table, at].add(tail)
                elif keys[at].tables and tail not in keys[at].ids:
                    dangling[at].add(tail)
                other = stage.entity(table.id_in(at, tail, relations[at], is_key=at in keys), source)
                stage.add_fact(entity, stage.relation(relations[at]), other, source)

        table.each(take)
        if repeated:
            table.notes.append(message("reading.repeated_ids", count=table.count - len(seen), example=repeated[0]))
        if space.is_prefixed and space.first_names:
            table.notes.append(message("reading.ids_prefixed", example=space.prefix + next(iter(space.first_names))))
        for at, lacking in dangling.items():
            column, name = table.header.names[at], keys[at].name
            table.notes.append(
                message("reading.dangling_keys", count=len(lacking), column=column, example=min(lacking), space=name)
            )

    def _relations(self, table: Table) -> dict[int, str]:
        """The relation of each column that is a foreign key, or that --relation-column names."""
        names, keys = table.header.names, self._schema.keys[table]
        folded = [heading_key(name) for name in names]
        wanted = [name for name in table.options.relation_column if heading_key(name) in folded]
        relations = {folded.index(heading_key(name)): name for name in wanted}
        for at, space in keys.items():
            if at not in relations:
                relations[at] = relation_name(names[at])
                note = message("reading.foreign_key", column=names[at], space=space.name, relation=relations[at])
                table.notes.append(note)
        table.relation_columns = relations
        for at in relations:
            if at not in keys:
                find_relation_lists(table, at)
            elif any(
                "," in cell and cell not in keys[at].ids and cell not in keys[at].ids_by_name
                for cell in table.first_values(at)
            ):
                table.separators[at] = ","
        return relations

    def _given_types(self, table: Table, space: Space) -> list[str]:
        """The types of every row: those that the user or a heading declares, or else the space's name."""
        roles = table.header.roles
        declared = table.header.headings[roles["id"]]
        if given := whole(table.options.entity_type) + whole(declared.label):
            return given
        if "types" in roles and (table.header.headings[roles["types"]].role or not space.is_prefixed):
            return []
        keys = self._schema.keys
        is_related = any(keys.values()) and len(self._schema.spaces) > 1
        is_related = is_related and (bool(keys[table]) or any(space in own.values() for own in keys.values()))
        is_known = space.is_prefixed or space.is_declared or is_related or (space.is_stated and "name" in roles)
        return whole(space.name) if is_known else []


def _tails(table: Table, at: int, cell: Any, target: Space | None) -> list[str]:
    """The values of a relation's cell, without their prefix."""
    is_json = isinstance(cell, str) and cell.startswith(JSON_OBJECTS)
    values = [cell] if is_json else [value for value in table.split(cell, at) if value not in NULLS]
    if target is None:
        values = [name for value in values for name in _names_in(value)]
    else:
        values = [value if value in target.ids else target.ids_by_name.get(value, plain_key(value)) for value in values]
        values = [value for value in values if value in target.ids or value.lower() not in NO_KEY]
    check = checked_id if target is not None and table.may_be_rounded else checked
    return [check(value, table.header.names[at]) for value in values]


def _names_in(value: str) -> list[str]:
    """JSON objects, such as `[{"id": 18, "name": "Drama"}]`, stand for their names."""
    if not value.startswith(JSON_OBJECTS):
        return [value]
    try:
        parsed = json.loads(value)
        return [text(member["name"]) for member in (parsed if isinstance(parsed, list) else [parsed])]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadRowError(message("reading.nameless_object", value=value[:40])) from None


def check_relation_columns(tables: list[Table], wanted: list[str]) -> None:
    """Every --relation-column must be in one of the entity tables."""
    present = {name for table in tables for name in table.relation_columns.values()}
    if missing := [name for name in wanted if name not in present]:
        columns = ", ".join(name for table in tables for name in table.header.names) or "none"
        raise InputError(message("reading.no_relation_column", column=missing[0], columns=columns))
