"""Mine the log's queries for concepts, and tag items with them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from kgneo.events.searches import TAGGED, Asked
from kgneo.language.phrases import spelled, squashed
from kgneo.language.words import terms
from kgneo.maths.vectors import Matrix, presence
from kgneo.trends.concept import Miner

BLOCK_ROWS = 200


@dataclass
class MinedConcept:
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
        return len(set().union(*(asked.users for asked in self.queries)))


def mine(queries: list[Asked], miner: Miner, min_users: float) -> list[MinedConcept]:
    """The concepts that enough people asked for, the most asked first. One person's search is never shown."""
    concepts: dict[str, MinedConcept] = {}
    for asked in queries:
        for phrase, _ in miner.ranked(asked.text, asked.titles)[:1]:
            concept = concepts.setdefault(squashed(phrase), MinedConcept(squashed(phrase), spelled(phrase)))
            concept.queries.append(asked)
            concept.items.update(asked.clicks)
    return sorted(
        (concept for concept in concepts.values() if concept.users >= min_users),
        key=lambda concept: (-concept.users, concept.id),
    )


def tag(concepts: list[MinedConcept], titles: dict[str, str]) -> None:
    """Also tag the items whose title holds all of a concept's words, the shortest titles first."""
    vocabulary: dict[str, int] = {}
    wanted = presence((terms(concept.name) for concept in concepts), vocabulary)
    ids = sorted(titles, key=lambda item: (len(titles[item]), item))
    held = Matrix(presence((terms(titles[item]) for item in ids), vocabulary, grow=False).T)
    phrases: dict[str, str] = defaultdict(str)
    for start in range(0, len(concepts), BLOCK_ROWS):
        shared = Matrix(wanted[start : start + BLOCK_ROWS] @ held)
        for row, concept in enumerate(concepts[start : start + BLOCK_ROWS]):
            part, size = slice(*shared.indptr[row : row + 2]), np.diff(wanted.indptr[start + row :][:2])[0]
            for index in np.sort(shared.indices[part][shared.data[part] == size])[:TAGGED].tolist():
                # Chinese is matched by characters, so there the phrase must also stand whole.
                phrases[ids[index]] = phrases[ids[index]] or squashed([titles[ids[index]]]).replace("的", "")
                if concept.id.isascii() or concept.id.replace("的", "") in phrases[ids[index]]:
                    concept.items.setdefault(ids[index], 0)
