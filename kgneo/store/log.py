"""The log in Neo4j: blocks of events as Parquet, and the single events that apps record between builds."""

from dataclasses import dataclass
from typing import NamedTuple

from kgneo.queries import query
from kgneo.store import models
from kgneo.store.connection import Store


class Block(NamedTuple):
    """`step` is the highest of its events' running numbers. `first` and `last` are None where they have no times."""

    id: str
    size: int
    step: int
    first: int | None
    last: int | None
    has_ids: bool


@dataclass
class State:
    blocks: list[Block]
    waiting: int

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks) + self.waiting

    @property
    def step(self) -> int:
        return max((block.step for block in self.blocks), default=0)

    @property
    def fingerprint(self) -> str:
        return models.digest(*(block.id for block in self.blocks), str(self.waiting))


def state(store: Store) -> State:
    blocks, waiting = store.read(query("events/state"))[0]
    return State([Block(*block) for block in blocks], waiting)


def live_state(store: Store) -> State:
    """As `state`, remembered until anyone writes."""
    if "log" not in store.live:
        store.live["log"] = state(store)
    found: State = store.live["log"]
    return found


def last_step(store: Store) -> int:
    """The running number after which new events go on. The last build may have seen some that are now deleted."""
    built = models.load(store, "behaviour")
    return max(state(store).step, int(built.data["step"]) if built else 0)


def missing(store: Store, label: str, ids: list[str]) -> list[str]:
    pages = (ids[start : start + 100_000] for start in range(0, len(ids), 100_000))
    return [one for page in pages for one in store.value(query("events/missing", label=label), ids=page)]
