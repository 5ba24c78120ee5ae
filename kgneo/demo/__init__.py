"""A small bilingual graph of films, books, people, companies and countries, written from well-known facts.

Its log is generated.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from kgneo.demo import log

if TYPE_CHECKING:
    from kgneo.graph import Graph

FOLDER = Path(__file__).parent
QUESTIONS = ("红楼梦是谁写的", "films directed by Nolan")
NEXT_STEPS = (
    "search 红楼梦的导演",
    "search 'when did Steve leave apple'",
    "link 'Michael Jordan machine learning'",
    "search 'science fiction' --type film --where 'year>=2010'",
    "show Inception",
    "suggest China India Brazil",
    "paths Nolan 'Kate Winslet'",
    "recommend --like Inception",
    "critique Inception newer 'not this director'",
    "trending",
    "topics",
    "db credentials",
    "db stop",
)


def fill(graph: "Graph") -> "Graph":
    graph.load(FOLDER, source="demo", replace=True, yes=True)
    graph.load(events=log.events(), source="generated log")
    graph.build()
    graph.recommend(all=True)
    return graph
