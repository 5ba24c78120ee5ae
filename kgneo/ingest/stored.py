"""What reading a file needs to know of the graph that it will join."""

from collections.abc import Sequence
from typing import NamedTuple


class StoredEntity(NamedTuple):
    name: str
    types: list[str]
    attributes: list[str]


class Stored:
    """An empty graph, which a dry run assumes. The loader's subclass asks the database."""

    def time_zone(self) -> str | None:
        """The zone of the log's times that name none."""
        return None

    def entities(self, ids: Sequence[str]) -> dict[str, StoredEntity]:
        """Those of the ids that exist."""
        return {}

    def id_spaces(self, names: Sequence[str] = ()) -> list[str]:
        """The types, and those of `names`, that start ids as `Movie` starts `Movie:1`."""
        return []

    def bearers(self, names: Sequence[str]) -> dict[str, list[str]]:
        """For those of the texts that are no entity's id, the ids of the entities with exactly that name."""
        return {}
