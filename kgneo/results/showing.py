"""The Cypher that shows a result in Neo4j Browser."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from kgneo import results
from kgneo.queries import literal, query

MOST_NODES = 100


def _ids(value: Any) -> Iterator[str]:
    """Every entity that a result mentions, its own and its facts' ends."""
    if isinstance(value, results.Fact | results.Suspect):
        yield from (value.head, value.tail)
    elif isinstance(value, results.Condition | results.Answer) and value.entity:
        yield value.entity
    elif isinstance(getattr(value, "id", None), str) and not isinstance(value, results.Path):
        yield value.id
    if is_dataclass(value):
        value = [getattr(value, one.name) for one in fields(value) if one.name != "runners_up"]
    for one in value if isinstance(value, list) else ():
        yield from _ids(one)


def cypher(result: results.Data) -> str:
    listed = getattr(result, "results", [])
    topics = listed and isinstance(listed[0], results.Topic)
    ids = [one.id for one in listed] if topics else list(dict.fromkeys(_ids(result)))[:MOST_NODES]
    return query("explore/browser_topics" if topics else "explore/browser", ids=f"[{', '.join(map(literal, ids))}]")
