"""Append events to the log: those of files, and those that apps recorded."""

from collections import Counter
from contextlib import closing

from kgneo import limits
from kgneo.events.events import BLOCK_ROWS, Events
from kgneo.ingest.stage import Stage
from kgneo.loading import log_items, removed
from kgneo.queries import query
from kgneo.store import log
from kgneo.store.connection import Store
from kgneo.store.writer import Statement, Writer, statement

# A last block smaller than this takes in the next few events, so that blocks stay few.
SMALL_BLOCK = 10_000
USER_BATCH = 20_000
_ITEMS = "SELECT DISTINCT item FROM fresh WHERE length(item) <= $longest AND NOT contains(item, chr(0)) ORDER BY item"


def append_files(store: Store, writer: Writer, stage: Stage, labels: list[str]) -> tuple[dict[str, int], list[str]]:
    """The counts, and the items that were not in the graph. `labels` has the source of each file's events."""
    gone = removed.without_removed(store, log.missing(store, "KgEntity", sorted(stage.removed_items)))
    writer.write(*removed.remember(gone))
    take_waiting(store, writer)
    counts, unknown = Counter({"events added": 0, "events already known": 0, "users added": 0}), []
    for file, label in zip(stage.events, labels, strict=True):
        with closing(Events()) as events:
            events.stage(file.path, label, file.second_way, file.bare_action)
            found, items = _append(store, writer, events)
        counts.update(found)
        unknown += items
    return dict(counts), unknown


def take_waiting(store: Store, writer: Writer) -> None:
    """Move recorded events into blocks."""
    for _ in range(0, log.state(store).waiting, BLOCK_ROWS // 4):
        with closing(Events()) as events:
            taken = statement("events/delete_waiting", ids=events.stage_waiting(store, BLOCK_ROWS // 4))
            _append(store, writer, events, taken)


def _append(
    store: Store, writer: Writer, events: Events, taken: Statement | None = None
) -> tuple[dict[str, int], list[str]]:
    """Store the staged rows that are new, after their items. Recorded events are `taken` in the same transaction."""
    _follow_merges(store, events)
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
    added = events.add_staged(log.last_step(store), repeats_count=taken is not None)
    unknown = log_items.create(writer, events.texts(_ITEMS, longest=limits.ID_LENGTH))
    users = events.texts(
        'SELECT * FROM (SELECT "user" AS id FROM fresh UNION SELECT target_user FROM fresh) WHERE id NOTNULL'
    )
    new = log.missing(store, "KgUser", sorted(users))
    for start in range(0, len(new), USER_BATCH):
        writer.submit(statement("events/create_users", ids=new[start : start + USER_BATCH]))
    together = [taken] if taken else []
    if added and small:
        path = str(events.path(f"{small[0].id}.parquet"))
        together += [statement("events/delete_blocks", ids=[small[0].id])]
        together += events.blocks("FROM fresh UNION ALL BY NAME FROM read_parquet($path)", path=path)
    elif taken:
        together += events.blocks("FROM fresh")
    else:
        for block in events.blocks("FROM fresh"):
            writer.submit(block)
    writer.write(*together)
    return {"events added": added, "events already known": rows - added, "users added": len(new)}, unknown


def _follow_merges(store: Store, events: Events) -> None:
    """Give a visitor's staged events from before a merge to the account: an overlapping export has them again."""
    visitors, accounts, times = store.read(query("events/merged"))[0]
    if not visitors:
        return
    events.run(
        "CREATE OR REPLACE TABLE merges AS SELECT unnest($visitors) AS visitor, unnest($accounts) AS account, "
        "unnest($times) AS merged",
        visitors=visitors,
        accounts=accounts,
        times=times,
    )
    for column in ('"user"', "target_user"):
        events.run(
            f"""UPDATE staged SET {column} = coalesce((
                SELECT arg_min(account, merged) FROM merges
                WHERE visitor = staged.{column} AND merged >= coalesce(staged.time, 0)), {column})
            WHERE {column} IN (SELECT visitor FROM merges)"""
        )
