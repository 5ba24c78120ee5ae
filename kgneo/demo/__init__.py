"""A small bilingual graph of films, books, people, companies and countries, written from well-known facts.

Its log is generated.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from kgneo.demo import log
from kgneo.errors import InputError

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
    from kgneo.store.queries import query

    if not graph.store.refresh() and not graph.store.value(query("graph/is_empty")):
        raise InputError(
            "The graph `demo` holds a plain graph, which the demo would double. To start afresh, run "
            "`kgneo db stop --graph demo`, and delete the folder `demo` in kgneo's home (see KGNEO_HOME)."
        )
    graph.load(FOLDER, source="demo", replace=True, yes=True)
    graph.load(events=log.events(), source="generated log")
    graph.build()
    graph.recommend(all=True)
    return graph
