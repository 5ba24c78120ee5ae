"""Take back the nodes that `clean --all` left as a plain graph, so that loading their files again doubles nothing."""

from kgneo.loading.reindex import reindex
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.writer import Writer, statement

# The property in which `clean --all` leaves a loaded entity's id.
LOADED_ID = "loaded_id"
BATCH = 10_000


def take_back(store: Store, writer: Writer) -> None:
    """Their values and facts are from now on the graph's own: which source gave them went with the cleaning."""
    # Finding them scans the database, so it is done only until the first load after a cleaning has its sources.
    if store.read(query("loading/load/sources")) or LOADED_ID not in store.read(query("store/graph/tokens"))[0]["keys"]:
        return
    nodes = store.value(query("loading/load/find_cleaned"))
    for start in range(0, len(nodes), BATCH):
        writer.submit(statement("loading/load/take_back", ids=nodes[start : start + BATCH]))
    writer.wait()
    if nodes:
        reindex(store, writer)
