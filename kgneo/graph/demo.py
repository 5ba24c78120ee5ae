"""Loading and building the demo."""

from kgneo.demo import FOLDER, log
from kgneo.errors import InputError
from kgneo.graph import Graph
from kgneo.language.messages import message
from kgneo.queries import query


def fill(graph: Graph) -> Graph:
    if not graph.store.refresh() and not graph.store.value(query("store/graph/is_empty")):
        raise InputError(message("commands.demo_is_plain"))
    graph.load(FOLDER, source="demo", replace=True, yes=True)
    graph.load(events=log.events(), source="generated log")
    graph.build()
    graph.recommend(all=True)
    return graph
