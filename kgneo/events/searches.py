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
    chosen = best(np.bincount(queries, 0.5 ** (ages / (30 * DAY))), QUERIES) if len(queries) else queries
    found = {at: Asked(log.queries[at], {}, [], set(), -np.inf) for at in chosen.tolist()}
    wanted = np.isin(queries, chosen)
    for at, user, age in zip(queries[wanted].tolist(), users[wanted].tolist(), ages[wanted].tolist(), strict=True):
        found[at].users.add(user)
        found[at].last = max(found[at].last, -age)
    clicks = log.clicks()
    kept = best_in_groups(clicks.queries, clicks.users, TAGGED)
    kept = kept[np.isin(clicks.queries[kept], chosen)]
    for at, item, count in zip(
        *(one[kept].tolist() for one in (clicks.queries, clicks.items, clicks.users)), strict=True
    ):
        found[at].clicks[log.items[item]] = count
    names = entities.names(store, list({item for one in found.values() for item in list(one.clicks)[:TITLES]}))
    for one in found.values():
        one.titles = [names[item] for item in list(one.clicks)[:TITLES] if has_words(names.get(item, item), item)]
    return list(found.values())


@dataclass
class Titles:
    """For each item: its names, its name with its description, and its types."""

    names: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    types: dict[str, list[str]] = field(default_factory=dict)


def titles_of(store: Store, log: Behaviour | None) -> Titles:
    """With a log, what only facts mention is no item."""
    logged, found = set(log.items) if log else set(), Titles()
    for page in entities.pages(store):
        for one in page:
            if (not log or one.id in logged or not one.properties.get("kg_degree")) and has_words(one.name(), one.id):
                found.names[one.id] = " | ".join(one.texts("name")) or one.id
                found.texts[one.id] = f"{one.name()} {one.description()[:DESCRIPTION_CHARACTERS]}"
                found.types[one.id] = one.types
    return found
