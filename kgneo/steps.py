"""What a step of `build` is, and what it is given. Features declare steps, and `pipeline/steps.py` orders them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from kgneo.parallel import Map
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.projection import Projection
from kgneo.store.writer import Writer

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour
    from kgneo.events.heat import Heat


@dataclass
class Job:
    """What the steps build from. With `afresh`, nothing of an earlier build is trusted or kept.

    `fingerprint` is that of the running step's inputs. `counts` and `notes` go into the report of `build`.
    """

    store: Store
    writer: Writer
    graph: Projection
    afresh: bool
    each: Map
    fingerprint: str = ""
    counts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def log(self) -> "Behaviour":
        from kgneo.events.behaviour import Behaviour

        return Behaviour(self.store, self.each)

    @cached_property
    def heat(self) -> "Heat":
        from kgneo.events.heat import measure

        return measure(self.log)

    def finish(self, name: str, model: models.Model | None = None) -> None:
        """Mark the step of this name as up to date, and store its model if it has one."""
        self.writer.write(models.save(name, model, self.fingerprint))


class Step(NamedTuple):
    """A step stores `Job.fingerprint` under its name with, or after, its last write.

    Every step reads the facts. One that `reads_text` is also redone when names or documents change. One that
    `reads_log` is also redone when events change, and is run only for a graph that has, or had, events.

    One with a `version` is also redone when that changes, so that a model which other code stored is replaced. It is
    a function, since it usually imports the model's code, and is made with `version_of`.
    """

    name: str
    build: Callable[[Job], None]
    reads_text: bool = False
    reads_log: bool = False
    version: Callable[[], str] | None = None

    def fingerprint(self, *inputs: str) -> str:
        """A digest of the step's inputs and of its version."""
        if self.version is None:
            return models.digest(*inputs)
        return models.digest(*inputs, self.version())


def version_of(*layout: object) -> str:
    """A digest of what gives a stored model's arrays their meaning, such as the names and priors of its signals.

    Pass texts, numbers, and lists or tuples of them: their `repr` is the same in every process.
    """
    return models.digest(repr(layout))
