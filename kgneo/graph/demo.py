"""Loading and building the demo."""

from kgneo.demo import FOLDER, log
from kgneo.errors import InputError
from kgneo.graph import Graph
from kgneo.queries import query


def fill(graph: Graph) -> Graph:
    if not graph.store.refresh() and not graph.store.value(query("store/graph/is_empty")):
        raise InputError(
            "The graph `demo` holds a plain graph, which the demo would double. To start afresh, run "
            "`kgneo db stop --graph demo`, and delete the folder `demo` in kgneo's home (see KGNEO_HOME)."
        )
    graph.load(FOLDER, source="demo", replace=True, yes=True)
    graph.load(events=log.events(), source="generated log")
    graph.build()
    graph.recommend(all=True)
    return graph
