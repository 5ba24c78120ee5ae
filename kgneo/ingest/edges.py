"""Tables of facts that have no column of relations: one relation holds for the whole file."""

import re
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.columns import EDGES, NO_COLUMN, TRIPLES
from kgneo.ingest.headings import heading_key, heading_words, singular
from kgneo.ingest.options import ReadOptions
from kgneo.ingest.tables import Table, open_table
from kgneo.language.messages import message

DEFAULT_RELATION = "related to"
LONGEST_RELATION = 40
_RELATION_HEADING = re.compile(
    r"(?:relation|relationship|rel|edge|link|interaction|predicate)(?:type|name|label|kind)?|kind|verb"
)
_NOISE = frozenset(
    "edge edgelist list relationship relation rel link triple fact graph data final part create header".split()
)
# These head a table of values as often as one of facts.
_WEAK_ENDS = ("id", "entity", "value", "实体", "值", "属性值")


def open_facts(source: Any, options: ReadOptions) -> Table:
    """Open a table of facts, with or without a column of relations."""
    try:
        return open_table(source, TRIPLES, options)
    except InputError as refusal:
        if options.column.get("relation", NO_COLUMN) != NO_COLUMN:
            raise
        try:
            table = open_table(source, EDGES, options)
        except InputError:
            raise refusal from None
        ends = [heading_key(table.header.names[at]) for at in table.header.roles.values()]
        if not options.relation and (not table.written_header or any(end in _WEAK_ENDS for end in ends)):
            raise
        return table


def whole_file_relation(table: Table) -> str | None:
    """The relation of every row; or None, where a column holds the relations."""
    roles, names = table.header.roles, table.header.names
    if "relation" in roles:
        return None
    if table.options.relation:
        return table.options.relation
    unused = [at for at, one in enumerate(table.header.headings) if at not in roles.values() and not one.role]
    wordy = [at for at in unused if _holds_words(table, at)]
    for at in wordy:
        if _RELATION_HEADING.fullmatch(heading_key(names[at])):
            roles["relation"] = at
            return None
    is_declared = table.header.headings[roles["head"]].role
    if wordy and not is_declared:
        raise InputError(message("reading.which_relation", origin=table.origin, column=names[wordy[0]]))
    relation = _relation_in_name(table)
    table.notes.append(message("reading.relation_from_file", relation=relation))
    return relation


def _holds_words(table: Table, at: int) -> bool:
    values = table.first_values(at)
    return bool(values) and all(len(value) <= LONGEST_RELATION and not re.search(r"\d", value) for value in values)


def _relation_in_name(table: Table) -> str:
    """`person_knows_person_0.csv` gives `knows`, and `acted_in.csv` gives `acted_in`."""
    ends = {singular(word) for one in table.header.headings for word in heading_words(one.space)}
    words = [word for word in re.split(r"[\s_.-]+", table.stem) if word and not re.fullmatch(r"(?:part)?\d+", word)]
    words = [word for word in words if singular(word.lower()) not in _NOISE]
    return "_".join([word for word in words if word.lower() not in ends] or words[-1:]) or DEFAULT_RELATION
