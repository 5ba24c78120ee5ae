"""The log's most asked queries with what was clicked, and the titles of its items."""

from dataclasses import dataclass, field

import numpy as np

from kgneo.events.behaviour import Behaviour
from kgneo.language.phrases import TITLES
from kgneo.maths.heat import DAY
from kgneo.maths.top import best, best_in_groups
from kgneo.store import entities
from kgneo.store.connection import Store

DESCRIPTION_CHARACTERS = 200

# Concepts are mined from this many queries: those with most users, halved every month.
QUERIES = 10_000
QUERY_HALF_LIFE = 30 * DAY
# The most clicked items that are kept for each.
TAGGED = 100


@dataclass
class Asked:
    """A query, its clicks on each item, and who asked it."""

    text: str
    clicks: dict[str, int]
    titles: list[str]
    users: set[int]
    last: float


def has_words(name: str, entity_id: str) -> bool:
    """An item that the log created is named by its id, which is a title only if it reads as one."""
    return name != entity_id or not name.isascii() or name.replace(" ", "").replace("_", "").isalpha()


def asked(store: Store, log: Behaviour) -> list[Asked]:
    queries, users, times = log.searches
    ages = np.nan_to_num((log.span[1] if log.span else 0) - times)
    chosen = best(np.bincount(queries, 0.5 ** (ages / QUERY_HALF_LIFE)), QUERIES) if len(queries) else queries
    by_number = {at: Asked(log.queries[at], {}, [], set(), -np.inf) for at in chosen.tolist()}
    wanted = np.isin(queries, chosen)
    for at, user, age in zip(queries[wanted].tolist(), users[wanted].tolist(), ages[wanted].tolist(), strict=True):
        by_number[at].users.add(user)
        by_number[at].last = max(by_number[at].last, -age)
    clicks = log.clicks()
    kept = best_in_groups(clicks.queries, clicks.users, TAGGED)
    kept = kept[np.isin(clicks.queries[kept], chosen)]
    for at, item, count in zip(
        *(column[kept].tolist() for column in (clicks.queries, clicks.items, clicks.users)), strict=True
    ):
        by_number[at].clicks[log.items[item]] = count
    names = entities.names(store, list({item for query in by_number.values() for item in list(query.clicks)[:TITLES]}))
    for query in by_number.values():
        query.titles = [names[item] for item in list(query.clicks)[:TITLES] if has_words(names.get(item, item), item)]
    return list(by_number.values())


@dataclass
class Titles:
    """For each item: its names, its main name, that with its description, and its types."""

    names: dict[str, str] = field(default_factory=dict)
    headlines: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    types: dict[str, list[str]] = field(default_factory=dict)


def titles_of(store: Store, log: Behaviour | None) -> Titles:
    """With a log, what only facts mention is no item."""
    logged, titles = set(log.items) if log else set(), Titles()
    for page in entities.pages(store):
        for entity in page:
            is_item = not log or entity.id in logged or not entity.properties.get("kg_degree")
            if is_item and has_words(entity.name(), entity.id):
                titles.names[entity.id] = " | ".join(entity.texts("name")) or entity.id
                titles.headlines[entity.id] = entity.name()
                titles.texts[entity.id] = f"{entity.name()} {entity.description()[:DESCRIPTION_CHARACTERS]}"
                titles.types[entity.id] = entity.types
    return titles
