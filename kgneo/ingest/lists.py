"""Find whether a column's cells are lists, as in `Ann Lee, Bo Chen`, or single values, as in `Paris, France`."""

from collections.abc import Sequence

from kgneo.errors import InputError
from kgneo.ingest.cells import parts
from kgneo.ingest.tables import Table
from kgneo.language.messages import message

SEPARATORS = (",", ";", "、", "，", "；", " / ")
# So many rows are read to settle a column of --relation-column.
RELATION_ROWS = 50_000
# The share of the cells with a separator that must show that they are lists.
RELATION_EVIDENCE, ATTRIBUTE_EVIDENCE = 0.2, 0.5
# Where fewer of a column's cells have a separator, and nothing shows lists, it is part of their names.
RARE = 0.05
LONGEST_VALUE = 40
JSON_OBJECTS = ('{"', '[{"')


def _evidence(cells: Sequence[list[str]]) -> float:
    """The share of the cells of several parts in which a part ends one cell, and is followed in another.

    The parts of an address or of `Lee, Ann` keep their order, while the members of a list move.
    """
    moving = {cell[-1] for cell in cells} & {part for cell in cells for part in cell[:-1]}
    several = [cell for cell in cells if len(cell) > 1]
    return sum(not moving.isdisjoint(cell) for cell in several) / len(several) if several else 0


def _undecided(table: Table, at: int, cells: Sequence[str]) -> bool:
    if table.options.list_separator or table.header.headings[at].datatype or table.header.headings[at].separator:
        return False
    return all(table.split(cell) == [cell] for cell in cells)


def find_attribute_lists(table: Table, at: int) -> None:
    """Split a column of short words where its first rows show lists."""
    cells = table.first_values(at)
    if not _undecided(table, at, cells):
        return
    for separator in SEPARATORS:
        split = [parts(cell, separator) for cell in cells]
        wordy = all(0 < len(part) <= LONGEST_VALUE and not part[0].isdigit() for cell in split for part in cell)
        if wordy and _evidence(split) >= ATTRIBUTE_EVIDENCE:
            _choose(table, at, separator)
            return


def find_relation_lists(table: Table, at: int) -> None:
    """Split a column that names entities where it shows lists, and refuse it where it may hold them."""
    cells = [cell for cell in table.values(at, RELATION_ROWS) if not cell.startswith(JSON_OBJECTS)]
    if not _undecided(table, at, cells):
        return
    doubts = []
    for separator in SEPARATORS:
        split = [parts(cell, separator) for cell in cells]
        several = [cell for cell, values in zip(cells, split, strict=True) if len(values) > 1]
        if several and (separator == "、" or _evidence(split) >= RELATION_EVIDENCE):
            _choose(table, at, separator)
            return
        if len(several) > RARE * len(cells):
            doubts.append((separator.strip(), several[0][:60]))
    for separator, cell in doubts:
        column = table.header.names[at]
        raise InputError(message("reading.maybe_list", origin=table.origin, column=column, cell=cell, mark=separator))


def _choose(table: Table, at: int, separator: str) -> None:
    table.separators[at] = separator
    table.notes.append(message("reading.split_column", column=table.header.names[at], mark=separator))
