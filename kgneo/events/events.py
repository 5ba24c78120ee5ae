"""Events in a temporary DuckDB, which spills to disk: the log may be larger than memory."""

import csv
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb
from numpy.typing import NDArray

from kgneo.errors import InputError
from kgneo.events.interactions import high_rating
from kgneo.ingest.actions import UNDOING, action_of, action_with
from kgneo.ingest.events import COLUMNS
from kgneo.ingest.times import YEAR_2200
from kgneo.language.messages import message
from kgneo.queries import query
from kgneo.scratch import Scratch, room_needed
from kgneo.store.connection import Store
from kgneo.store.log import Block, State
from kgneo.store.writer import Statement, statement

BLOCK_ROWS = 200_000
MEMORY = "1GB"
NAMES = ", ".join(f'"{name}"' for name in COLUMNS)
_CONTENT = 'event_id, "user", item, action, time, value, query, dwell, session, target_user'
# What makes two rows the same event: its id, for one user; or else its content, with its source if it has no time.
# A return may bear the id of its purchase.
_IDENTITY = f"""CASE WHEN event_id IS NULL
    THEN md5_number(to_json(({_CONTENT}, CASE WHEN time IS NULL THEN source END)))
    ELSE md5_number(to_json((event_id, "user", action IN {UNDOING}))) END"""


class Events:
    """The view `events` holds what was pulled or added so far."""

    def __init__(self) -> None:
        with room_needed():
            self._folder = Scratch()
        self._files: list[str] = []
        settings: dict[str, Any] = {
            "temp_directory": str(self._folder.path),
            "memory_limit": MEMORY,
            "autoinstall_known_extensions": False,
        }
        self._database = duckdb.connect(config=settings)
        self.run("SET enable_progress_bar = false")
        self.run("CREATE TABLE blank (" + ", ".join(f'"{name}" {kind}' for name, kind in COLUMNS.items()) + ")")
        self._include([])

    def close(self) -> None:
        self._database.close()
        self._folder.close()

    def run(self, text: str, **parameters: Any) -> Any:
        try:
            return self._database.execute(text, parameters)
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            raise InputError(message("events.no_room", cause=str(error))) from error

    def value(self, text: str, **parameters: Any) -> Any:
        return self.run(text, **parameters).fetchone()[0]

    def texts(self, text: str, **parameters: Any) -> list[str]:
        return [one for (one,) in self.run(text, **parameters).fetchall()]

    def arrays(self, text: str, **parameters: Any) -> list[NDArray[Any]]:
        return list(self.run(text, **parameters).fetchnumpy().values())

    def high_rating(self) -> float | None:
        """The rating that four fifths do not pass, so that a few typos do not change the scale; or 1, for votes."""
        high, highest, lowest, count = self.run(
            """SELECT quantile_disc(value, 0.8) FILTER (value > 0), max(value), min(value), count(value)
            FROM events WHERE action = 'rate'"""
        ).fetchone()
        return high_rating(high, highest, lowest, count) if count else None

    def path(self, name: str) -> Path:
        return self._folder.path / name

    def parquet(self, rows: str, **parameters: Any) -> bytes:
        self.run(
            f"COPY ({rows}) TO $out (FORMAT parquet, COMPRESSION zstd)", out=str(self.path("out.parquet")), **parameters
        )
        return self.path("out.parquet").read_bytes()

    def _include(self, files: Sequence[Path]) -> None:
        self._files += ["'" + str(file).replace("'", "''") + "'" for file in files]
        stored = f" UNION ALL SELECT {NAMES} FROM read_parquet([{', '.join(self._files)}])" * bool(self._files)
        self.run(f"CREATE OR REPLACE VIEW events AS FROM blank{stored}")

    def pull(self, store: Store, blocks: Sequence[Block]) -> None:
        files = [self.path(f"{block.id}.parquet") for block in blocks]
        for block, file in zip(blocks, files, strict=True):
            for (rows,) in store.read(query("events/block"), id=block.id):
                with room_needed():
                    file.write_bytes(rows)
        # A block that is gone was merged into another by a writer, which a reader does not wait for.
        self._include([file for file in files if file.exists()])

    def stage(self, path: Path, source: str, second_way: bool = False, bare_action: str = "") -> None:
        """Read a file as `read_events` writes it into the table `staged`. `source` is for rows that name none."""
        columns = dict(list(COLUMNS.items())[:-1]) | {"other_time": "BIGINT"}
        self.run(
            f"""CREATE OR REPLACE TABLE staged AS
            SELECT * EXCLUDE (other_time) REPLACE (
                {"other_time" if second_way else "time"} AS time, coalesce(action, $bare_action) AS action,
                coalesce(source, $source) AS source)
            FROM read_csv($path, columns = $columns, header = false, auto_detect = false, quote = '"', escape = '"',
                          new_line = '\\r\\n')""",
            path=str(path),
            columns=columns,
            bare_action=bare_action,
            source=source,
        )

    def stage_waiting(self, store: Store, limit: int) -> list[str]:
        """Stage the events that apps recorded, and return their element ids."""
        found = store.value(query("events/waiting"), limit=limit)
        path = self.path("waiting.csv")
        with room_needed(), path.open("w", encoding="utf-8", newline="", errors="replace") as stream:
            for _, user, item, action, time, *rest in found:
                sound = min(max(time, 0), YEAR_2200)
                name = action_with(action, rest[0]) if item else action_of(action, has_item=False)
                csv.writer(stream).writerow((user, item, name, sound, *rest, "", sound))
        self.stage(path, "app")
        return [row[0] for row in found]

    def add_staged(self, step: int, repeats_count: bool = False) -> int:
        """Add those staged rows that `events` lacks, numbered after `step`; they are also the view `fresh`.

        The third of three equal rows in one file is new if fewer than three are stored. With `repeats_count`,
        only an id makes a row known.
        """
        path = self.path(f"fresh-{len(self._files)}.parquet")
        added = self.value(
            f"""COPY (
                WITH given AS (SELECT *, rowid AS line, {_IDENTITY} AS identity FROM staged),
                known AS (
                    SELECT {_IDENTITY} AS identity, count(*) AS copies FROM events
                    WHERE event_id IS NOT NULL OR NOT $repeats_count GROUP BY 1),
                numbered AS (
                    SELECT line, identity, event_id IS NULL AS repeatable,
                           row_number() OVER (PARTITION BY identity ORDER BY line) AS copy FROM given)
                SELECT *, $step + 1 + rowid AS step FROM staged WHERE rowid IN (
                    SELECT line FROM numbered LEFT JOIN known USING (identity)
                    WHERE copy > coalesce(copies, 0) AND (repeatable OR copy = 1))
            ) TO $path (FORMAT parquet)""",
            step=step,
            repeats_count=repeats_count,
            path=str(path),
        )
        self._include([path])
        self.run(f"CREATE OR REPLACE VIEW fresh AS SELECT {NAMES} FROM read_parquet({self._files[-1]})")
        return int(added)

    def untimed_overlap(self) -> tuple[int, list[tuple[str, int, int]]]:
        """Of events with neither time nor id: how many are staged; and for each source in `events`, how many it has
        and how many of those are staged too.
        """
        untimed = "WHERE time IS NULL AND event_id IS NULL"
        content = f"md5_number(to_json(({_CONTENT}))) AS content, count(*) AS copies"
        overlaps = self.run(
            f"""SELECT source, sum(known.copies), sum(least(known.copies, coalesce(given.copies, 0)))
            FROM (SELECT source, {content} FROM events {untimed} GROUP BY ALL) AS known
            LEFT JOIN (SELECT {content} FROM staged {untimed} GROUP BY ALL) AS given USING (content)
            GROUP BY source ORDER BY source"""
        ).fetchall()
        return self.value(f"SELECT count(*) FROM staged {untimed}"), overlaps

    def blocks(self, rows: str, **parameters: Any) -> Iterator[Statement]:
        """The statements that store the rows of a query, a block each. Events with no time have blocks of their own."""
        for timed in ("NOT NULL", "NULL"):
            self.run(
                f"CREATE OR REPLACE TABLE sorted AS FROM ({rows}) WHERE time IS {timed} ORDER BY time, step",
                **parameters,
            )
            for start in range(0, self.value("SELECT count(*) FROM sorted"), BLOCK_ROWS):
                part = f"FROM sorted WHERE rowid >= {start} AND rowid < {start + BLOCK_ROWS}"
                content = self.parquet(part)
                facts = self.run(f"SELECT count(*), max(step), min(time), max(time), count(event_id) > 0 {part}")
                yield statement(
                    "events/save_block",
                    id=hashlib.sha256(content).hexdigest()[:32],
                    rows=content,
                    **dict(zip(("count", "step", "first", "last", "has_ids"), facts.fetchone(), strict=True)),
                )


def whole_log(store: Store, state: State) -> Events:
    events = Events()
    events.pull(store, state.blocks)
    if state.waiting:
        events.stage_waiting(store, state.waiting)
        events.add_staged(state.step, repeats_count=True)
    return events
