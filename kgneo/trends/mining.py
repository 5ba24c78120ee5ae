"""Mine the log's queries for concepts, and tag items with them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from kgneo.events.searches import TAGGED, Asked
from kgneo.language.phrases import spelled, squashed
from kgneo.language.words import terms
from kgneo.maths.vectors import Matrix, presence
from kgneo.trends.concept import Miner


@dataclass
class Mined:
    """A concept or an event. `items` has the clicks that tie each item to it; one tagged by its title has none."""

    id: str
    name: str
    queries: list[Asked] = field(default_factory=list)
    items: Counter[str] = field(default_factory=Counter)
    kind: str = "concept"
    heat: float = 0.0
    trigger: str = ""
    place: str = ""
    accepted: bool = False

    @property
    def users(self) -> int:
        return len(set().union(*(one.users for one in self.queries)))


def mine(queries: list[Asked], miner: Miner, least_users: float) -> list[Mined]:
    """The concepts that enough people asked for, the most asked first. One person's search is never shown."""
    found: dict[str, Mined] = {}
    for one in queries:
        for phrase, _ in miner.ranked(one.text, one.titles)[:1]:
            concept = found.setdefault(squashed(phrase), Mined(squashed(phrase), spelled(phrase)))
            concept.queries.append(one)
            concept.items.update(one.clicks)
    return sorted((one for one in found.values() if one.users >= least_users), key=lambda one: (-one.users, one.id))


def tag(concepts: list[Mined], titles: dict[str, str]) -> None:
    """Also tag the items whose title holds all of a concept's words, the shortest titles first."""
    vocabulary: dict[str, int] = {}
    wanted = presence((terms(one.name) for one in concepts), vocabulary)
    ids = sorted(titles, key=lambda one: (len(titles[one]), one))
    held = Matrix(presence((terms(titles[one]) for one in ids), vocabulary, grow=False).T)
    phrases: dict[str, str] = defaultdict(str)
    for start in range(0, len(concepts), 200):
        shared = Matrix(wanted[start : start + 200] @ held)
        for row, concept in enumerate(concepts[start : start + 200]):
            part, size = slice(*shared.indptr[row : row + 2]), np.diff(wanted.indptr[start + row :][:2])[0]
            for at in np.sort(shared.indices[part][shared.data[part] == size])[:TAGGED].tolist():
                # Chinese is matched by characters, so there the phrase must also stand whole.
                phrases[ids[at]] = phrases[ids[at]] or squashed([titles[ids[at]]]).replace("的", "")
                if concept.id.isascii() or concept.id.replace("的", "") in phrases[ids[at]]:
                    concept.items.setdefault(ids[at], 0)
