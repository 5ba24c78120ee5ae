"""The facts around one entity, in words."""

from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.naming import display, native
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import relations


def facts_around(
    store: Store, entity: Entity, k: int, selection: Selection, lang: str
) -> tuple[list[Fact], dict[str, int]]:
    """Up to `k` facts for each relation and direction, and how many each has."""
    name = entity.name(lang)
    groups = store.read(
        query("plans/card", filter=selection.cypher),
        id=entity.id,
        k=k,
        naming=store.naming(lang),
        **selection.parameters,
    )
    facts, counts = [], {}
    for inverse, kind, count, ends in sorted(groups, key=lambda group: group[:2]):
        slot = Slot(naming.relation(kind), inverse)
        counts[str(slot)] = count
        for other, other_name, properties in ends:
            facts.append(relations(store).fact((entity.id, name), slot, (other, display(other_name)), lang))
            facts[-1].properties = {key: native(one) for key, one in naming.FACT_LAYOUT.attributes(properties).items()}
    return facts, counts
