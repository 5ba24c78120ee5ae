"""Read tables whose cells already have types: JSON Lines, Parquet, workbooks and data frames."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.json_records import json_records
from kgneo.ingest.options import Row
from kgneo.language.messages import message

BATCH = 10_000
# DuckDB would spell a zoned time in the machine's zone.
_AS_UTC = "make_timestamp(epoch_us(#{}))::VARCHAR || 'Z'"
Records = Callable[[], Iterable[tuple[int, Mapping[Any, Any]]]]


def _from_records(records: Records) -> Iterator[Row]:
    """Records may differ in their keys, so a first pass collects them all. It stops past the limit on columns."""
    keys: dict[Any, None] = {}
    for _, record in records():
        keys.update(dict.fromkeys(record))
        if len(keys) > limits.COLUMNS:
            break
    names = list(keys)
    yield 0, names
    for number, record in records():
        yield number, [record.get(name) for name in names]


def json_rows(path: Path, encoding: str) -> Iterator[Row]:
    return _from_records(lambda: json_records(path, encoding))


def parquet_rows(path: Path) -> Iterator[Row]:
    import duckdb

    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "memory_limit": "512MB"}
    try:
        with duckdb.connect(config=settings) as database:
            # DuckDB reads a name as a pattern: a bracket makes each special character stand for itself.
            file = ["".join(f"[{c}]" if c in "*?[" else c for c in str(path.absolute()))]
            source = "FROM read_parquet(?, hive_partitioning = false)"
            described = database.execute(f"DESCRIBE {source}", file).fetchall()
            yield 0, [column[0] for column in described]
            zoned = (column[1] == "TIMESTAMP WITH TIME ZONE" for column in described)
            columns = ", ".join((_AS_UTC if is_zoned else "#{}").format(at) for at, is_zoned in enumerate(zoned, 1))
            cursor = database.execute(f"SELECT {columns} {source}", file)
            rows = (row for batch in iter(lambda: cursor.fetchmany(BATCH), []) for row in batch)
            yield from enumerate(map(list, rows), 1)
    except duckdb.Error as error:
        raise InputError(message("reading.bad_parquet", path=path, cause=str(error).splitlines()[0])) from error


def workbook_rows(path: Path, sheet: str | None, kind: str) -> Iterator[Row]:
    """The only sheet with anything on it, the sheet named after the kind of table, or the one asked for."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(str(path)) as workbook:
            merges = path.suffix.lower() != ".ods"
            sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in workbook.sheet_names}
    except (CalamineError, OSError) as error:
        raise InputError(message("reading.bad_workbook", path=path, cause=error)) from error
    used = [name for name, frame in sheets.items() if frame.height]
    named = [name for name in sheets if name.lower() == (sheet or kind).lower()]
    if not named and (sheet or len(used) > 1):
        raise InputError(message("reading.which_sheet", path=path, sheets=", ".join(used)))
    for name in (named or used)[:1]:
        rows = sheets[name].to_python(skip_empty_area=False)
        # A cell that is merged down several rows holds for each of them.
        for (top, column), (bottom, _) in sheets[name].merged_cell_ranges if merges else ():
            for row in rows[top + 1 : bottom + 1]:
                row[column : column + 1] = rows[top][column : column + 1]
        yield from enumerate(rows, 1)


def frame_rows(frame: Any) -> Iterator[Row]:
    """A pandas or Arrow table, or a list of dicts."""
    if hasattr(frame, "to_batches"):
        yield 0, list(frame.column_names)
        batches = (batch.columns for batch in frame.to_batches(BATCH))
        rows = (row for columns in batches for row in zip(*(column.to_pylist() for column in columns), strict=True))
        yield from enumerate(map(list, rows), 1)
    elif hasattr(frame, "itertuples"):
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        yield 0, list(frame.columns)
        for start in range(0, len(frame), BATCH):
            part = frame.iloc[start : start + BATCH].astype(object)
            yield from enumerate(part.where(part.notna(), None).to_numpy().tolist(), start + 1)
    elif isinstance(frame, list) and all(isinstance(row, Mapping) for row in frame):
        yield from _from_records(lambda: enumerate(frame, 1))
    else:
        raise InputError(message("reading.not_a_table", type=type(frame).__name__))
