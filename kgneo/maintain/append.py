"""Append events to the log: those of files, and those that apps recorded."""

from collections import Counter
from contextlib import closing

from kgneo.behaviour.events import BLOCK_ROWS, Events
from kgneo.ingest.stage import Stage
from kgneo.maintain.merge import Merge
from kgneo.store import log
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, Writer, statement

# A last block smaller than this takes in the next few events, so that blocks stay few.
SMALL_BLOCK = 10_000
USER_BATCH = 20_000


def append_files(store: Store, writer: Writer, stage: Stage) -> dict[str, int]:
    take_waiting(store, writer)
    counts = Counter({"events added": 0, "events already known": 0, "users added": 0})
    for path, month_first in stage.events:
        with closing(Events()) as events:
            events.stage(path, month_first)
            counts.update(_append(store, writer, events))
    return dict(counts)


def take_waiting(store: Store, writer: Writer) -> None:
    """Move recorded events into blocks, and create the items that they name."""
    for _ in range(0, log.state(store).waiting, BLOCK_ROWS // 4):
        with closing(Events()) as events, closing(Stage()) as stage:
            taken = statement("log/delete_waiting", ids=events.stage_waiting(store, BLOCK_ROWS // 4))
            items = events.texts(
                "SELECT DISTINCT item FROM staged WHERE length(item) <= 2000 AND NOT contains(item, chr(0))"
            )
            for item in log.missing(store, "KgEntity", items):
                stage.entity(item, stage.source("app"))
            Merge(store, writer, stage, replace=False).run()
            _append(store, writer, events, taken)


def _append(store: Store, writer: Writer, events: Events, taken: Statement | None = None) -> dict[str, int]:
    """Store the staged rows that are new. Recorded events are `taken` in the same transaction."""
    state = log.state(store)
    rows, first, last, timed, has_ids = events.run(
        "SELECT count(*), min(time), max(time), count(time), count(event_id) > 0 FROM staged"
    ).fetchone()

    def may_hold_them(block: log.Block) -> bool:
        if block.has_ids and has_ids:
            return True
        if block.first is None or block.last is None:
            return bool(timed < rows)
        return bool(timed and block.first <= last and first <= block.last)

    small = [one for one in state.blocks[-1:] if one.size < SMALL_BLOCK and rows < SMALL_BLOCK]
    events.pull(store, [one for one in state.blocks if one in small or may_hold_them(one)])
    added = events.add_staged(state.step, repeats_count=taken is not None)
    users = events.texts(
        'SELECT * FROM (SELECT "user" AS id FROM fresh UNION SELECT target_user FROM fresh) WHERE id NOTNULL'
    )
    new = log.missing(store, "KgUser", sorted(users))
    for start in range(0, len(new), USER_BATCH):
        writer.submit(statement("log/create_users", ids=new[start : start + USER_BATCH]))
    together = [taken] if taken else []
    if added and small:
        path = str(events.path(f"{small[0].id}.parquet"))
        together += [statement("log/delete_blocks", ids=[small[0].id])]
        together += events.blocks("FROM fresh UNION ALL BY NAME FROM read_parquet($path)", path=path)
    elif taken:
        together += events.blocks("FROM fresh")
    else:
        for block in events.blocks("FROM fresh"):
            writer.submit(block)
    writer.write(*together)
    return {"events added": added, "events already known": rows - added, "users added": len(new)}
