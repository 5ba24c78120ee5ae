"""A small bilingual graph of films, books, people, companies and countries, written from well-known facts."""

from pathlib import Path
from typing import TYPE_CHECKING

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
    "db credentials",
    "db stop",
)


def fill(graph: "Graph") -> "Graph":
    graph.load(FOLDER, source="demo", replace=True, yes=True)
    graph.build()
    return graph
