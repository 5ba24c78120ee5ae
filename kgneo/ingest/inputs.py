"""Read all the tables of one load onto the stage, so that each column of ids meets the entities that it means."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest import readers
from kgneo.ingest.catalogues import Catalogues, check_relation_columns
from kgneo.ingest.columns import ATTRIBUTES, DOCUMENTS, ENTITIES, EVENTS, KINDS, RELATIONS, TRIPLES, Kind
from kgneo.ingest.edges import open_facts, whole_file_relation
from kgneo.ingest.ends import join_by_name
from kgneo.ingest.events import read_events
from kgneo.ingest.folders import Unchosen
from kgneo.ingest.headings import heading_key
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.schema import Schema
from kgneo.ingest.stage import Stage
from kgneo.ingest.stored import Stored
from kgneo.ingest.tables import Table, open_table
from kgneo.language.messages import message

# The columns of each kind that hold entities' ids.
_ID_ROLES = {"triples": ("head", "tail"), "attributes": ("head",), "documents": ("id",), "events": ("item",)}
# The number of an input's source, given the input and its kind.
SourceOf = Callable[[Any, Kind], int]
Read = tuple[Table, Kind, int]


def read_tables(
    stage: Stage,
    inputs: Mapping[str, Sequence[Any]],
    options: ReadOptions,
    source_of: SourceOf,
    stored: Stored,
    screen: Callable[[Table], None],
) -> list[Read]:
    """Each table that was read, with its kind and the number of its source.

    `screen` may mark columns to be ignored in a table of entities that only its folder brought in.
    """
    stage.time_zone = options.time_zone
    _check_column_option([kind for kind in KINDS if inputs.get(kind.name)], options)
    opened = []
    for kind in KINDS:
        for given in inputs.get(kind.name, ()):
            table = open_facts(given, options) if kind is TRIPLES else open_table(given, kind, options)
            if kind is ENTITIES and isinstance(given, Unchosen):
                screen(table)
            opened.append((table, kind, source_of(given, kind)))
    _check_space_option([table for table, _, _ in opened], options)

    def of_kind(wanted: Kind) -> Iterator[tuple[Table, int]]:
        return ((table, source) for table, kind, source in opened if kind is wanted)

    entity_tables = [table for table, _ in of_kind(ENTITIES)]
    schema = Schema(entity_tables, stored)
    for table, kind, _ in opened:
        for role in _ID_ROLES.get(kind.name, ()):
            schema.refer(table, role)
    catalogues = Catalogues(stage, schema)
    for table, source in of_kind(ENTITIES):
        catalogues.read(table, source)
    check_relation_columns(entity_tables, list(options.relation_column))
    known_before = len(stage.entities)
    for table, source in of_kind(TRIPLES):
        readers.read_facts(stage, table, source, whole_file_relation(table))
    for kind, read in ((ATTRIBUTES, readers.read_attributes), (RELATIONS, readers.read_relations)):
        for table, source in of_kind(kind):
            read(stage, table, source)
    columns = [{text for text in column if not catalogues.has_row(text)} for column in catalogues.named.values()]
    notes = join_by_name(stage, stored, list(islice(stage.entities, known_before, None)), columns)
    naming = [table for table, kind, _ in opened if kind in (TRIPLES, ATTRIBUTES) or table.relation_columns]
    for table in naming[-1:]:
        table.notes += notes
    for table, source in of_kind(DOCUMENTS):
        readers.read_documents(stage, table, source)
    for table, source in of_kind(EVENTS):
        table.options = replace(options, time_zone=options.time_zone or stored.time_zone())
        read_events(stage, table, source)
    return opened


def _check_column_option(kinds: list[Kind], options: ReadOptions) -> None:
    for ours in options.column:
        if not any(ours.partition("@")[0] in kind.columns for kind in kinds):
            known = ", ".join(dict.fromkeys(name for kind in kinds for name in kind.columns))
            raise InputError(message("reading.unknown_role", role=ours, known=known))


def _check_space_option(tables: list[Table], options: ReadOptions) -> None:
    columns = {heading_key(name) for table in tables for name in (*table.header.names, *table.header.roles)}
    for column in options.id_space:
        if heading_key(column) not in columns:
            raise InputError(message("reading.unused_space", column=column))
