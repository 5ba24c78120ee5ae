"""The facts around one entity, in words."""

from typing import Any

from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Card, Fact
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.hidden import hidden_properties
from kgneo.store.naming import display, native
from kgneo.store.neighbourhood import Neighbourhood, Slot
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
        for other, other_name, properties in _best_facts(ends, k):
            facts.append(relations(store).fact((entity.id, name), slot, (other, display(other_name)), lang))
            shown = hidden_properties(store).of_fact(kind, properties)
            facts[-1].properties = {key: native(value) for key, value in shown.items()}
    return facts, counts


def _best_facts(ends: list[list[Any]], k: int) -> list[tuple[str, Any, dict[str, Any]]]:
    """Up to `k` facts of far ends that may each have several. Every end shows one before any shows a second."""
    room = k - len(ends)
    facts = []
    for other, other_name, parallel in ends:
        taken = sorted(parallel, key=lambda properties: str(naming.FACT_LAYOUT.attributes(properties)))[: 1 + room]
        room -= len(taken) - 1
        facts += [(other, other_name, properties) for properties in taken]
    return facts


def card_of(store: Store, neighbourhood: Neighbourhood, k: int, selection: Selection, lang: str) -> Card:
    """What the graph holds about an entity, with up to `k` facts for each relation and direction."""
    entity = neighbourhood.entity
    name, (facts, counts) = entity.name(lang), facts_around(store, entity, k, selection, lang)
    scores = {one: entity.properties[f"kg_{one}"] for one in ("pagerank", "degree") if f"kg_{one}" in entity.properties}
    return Card(
        id=entity.id,
        name=name,
        aliases=[one for one in dict.fromkeys(entity.texts("name") + entity.texts("aliases")) if one != name],
        description=entity.description(lang),
        generated=False,
        types=entity.types,
        attributes={key: native(value) for key, value in entity.attributes.items()},
        facts=facts,
        fact_counts=counts,
        scores=scores,
        documents=neighbourhood.documents,
    )
