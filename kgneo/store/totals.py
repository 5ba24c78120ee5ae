"""The sizes of the graph's types, and the weight of all memberships."""

from typing import Any

from kgneo.queries import query
from kgneo.store import models, naming
from kgneo.store.connection import Store
from kgneo.store.relations import isa_relations


def measure_totals(store: Store) -> dict[str, Any]:
    """N, the weight of all memberships, and the size of each type."""
    facts, labels = store.read(query("store/totals"), isa=isa_relations(store))[0]
    sizes = {name: size for label, size in labels for name in naming.types([label])}
    return {"total": facts + sum(sizes.values()), "types": sizes}


def totals(store: Store) -> dict[str, Any]:
    """As of the last `build`, since they only scale the scores; measured now if there has been none."""
    built = store.cached("totals", lambda: models.load(store, "totals"))
    return built.data if built else store.cached("totals now", lambda: measure_totals(store))
