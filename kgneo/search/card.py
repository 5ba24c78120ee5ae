"""`show`: an entity's card."""

from kgneo.link.resolve import resolve
from kgneo.link.selection import Selection
from kgneo.results import Card
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.naming import display, native
from kgneo.store.neighbourhood import Neighbourhood, Slot
from kgneo.store.queries import query
from kgneo.store.relations import relations
from kgneo.text.fold import language


def card(store: Store, text: str, k: int, selection: Selection) -> Card:
    notes: list[str] = []
    found: Neighbourhood = resolve(store, text, notes)
    entity, lang = found.entity, language(text)
    name = entity.name(lang)
    groups = store.read(
        query("search/card", filter=selection.cypher),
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
    scores = {one: entity.properties[f"kg_{one}"] for one in ("pagerank", "degree") if f"kg_{one}" in entity.properties}
    return Card(
        id=entity.id,
        name=name,
        aliases=[one for one in dict.fromkeys(entity.texts("name") + entity.texts("aliases")) if one != name],
        description=entity.description(lang),
        types=entity.types,
        attributes={key: native(value) for key, value in entity.attributes.items()},
        facts=facts,
        fact_counts=counts,
        scores=scores,
        documents=found.documents,
        notes=notes,
    )
