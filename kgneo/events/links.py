"""The behaviour graph: user to item, query to item, item to next item, and user to user."""

from collections.abc import Iterator

import numpy as np

from kgneo.events.behaviour import Behaviour
from kgneo.maths.arrays import Column
from kgneo.maths.top import best_in_groups
from kgneo.store.derived import Ends, Links, write_links, write_nodes
from kgneo.store.writer import Writer

NEXT_ITEMS = 20
QUERY_ITEMS = 50


def _seconds(times: Column) -> Column:
    """Whole seconds; 0 stands for no time."""
    return np.nan_to_num(times).astype(np.int64)


def write_behaviour(writer: Writer, log: Behaviour, compare_all: bool) -> None:
    for links in _links(writer, log):
        write_links(writer, links, compare_all)


def _links(writer: Writer, log: Behaviour) -> Iterator[Links]:
    def users(places: Column) -> Ends:
        return Ends("KgUser", log.users, places)

    def items(places: Column) -> Ends:
        return Ends("KgEntity", log.items, places)

    interactions = log.interactions
    properties = {
        "kg_action": np.array(log.actions, object)[interactions.actions],
        "kg_weight": interactions.weights,
        "kg_count": interactions.counts,
        "kg_time": _seconds(interactions.times),
    }
    yield Links("KG_ACTED_ON", users(interactions.users), items(interactions.items), properties)

    first, second, counts = log.steps()
    kept = best_in_groups(first, counts, NEXT_ITEMS)
    yield Links("KG_NEXT", items(first[kept]), items(second[kept]), {"kg_weight": counts[kept]})

    clicks = log.clicks()
    kept = best_in_groups(clicks.queries, clicks.users, QUERY_ITEMS)
    kept = kept[clicks.users[kept] >= log.rules.min_clicks]
    asked = [log.queries[at] for at in np.unique(clicks.queries[kept]).tolist()]
    write_nodes(writer, "KgQuery", [{"kg_id": text, "kg_name": text} for text in asked])
    properties = {
        "kg_weight": clicks.counts[kept],
        "kg_users": clicks.users[kept],
        "kg_recent": clicks.recent[kept],
        "kg_time": _seconds(clicks.times[kept]),
    }
    yield Links("KG_LED_TO", Ends("KgQuery", log.queries, clicks.queries[kept]), items(clicks.items[kept]), properties)

    for kind, action in (("KG_REPOSTED", "repost"), ("KG_FOLLOWS", "follow")):
        first, second, counts = log.between_users(action)
        yield Links(kind, users(first), users(second), {"kg_weight": counts})
