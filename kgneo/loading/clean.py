"""`clean`: take what kgneo added out of the graph."""

from kgneo.errors import ConfirmationError
from kgneo.language.messages import message
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store.connection import Store
from kgneo.store.writer import drop_schema, statement, writing

DELETE_BATCH = 10_000


def clean(store: Store, everything: bool, yes: bool) -> Report:
    """Remove what can be made again; with `everything`, also verdicts and kgneo's other records, labels and indexes."""
    ours = [name for name in store.value(query("store/graph/indexes")) if name.startswith("kg_unique_")]
    if not store.refresh() and not ours:
        return Report({"changes": 0}, notes=[message("loading.nothing_to_clean")])
    if everything and not yes:
        raise ConfirmationError(message("loading.cleans_all"))
    steps = ["models", "relationships", "nodes", "scores", "probabilities"]
    steps += ["records", "fact_properties", "entity_marks"] if everything else []
    with writing(store) as writer:
        for step in steps:
            # One scan finds the work, so that the time does not grow with the square of the graph.
            ids = store.value(query(f"loading/clean/find_{step}"))
            for start in range(0, len(ids), DELETE_BATCH):
                writer.submit(statement(f"loading/clean/{step}", ids=ids[start : start + DELETE_BATCH]))
            writer.wait()
        writer.write(statement("audit/overrule"))
    if everything:
        drop_schema(store)
        return Report({}, notes=[message("sources.cleaned")])
    return Report({}, notes=[message("loading.derived_removed")])
