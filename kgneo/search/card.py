"""`show`: an entity's card."""

from kgneo.language.fold import language
from kgneo.linking.resolve import resolve
from kgneo.plans.around import facts_around
from kgneo.plans.selection import Selection
from kgneo.results import Card
from kgneo.store.connection import Store
from kgneo.store.naming import native
from kgneo.store.neighbourhood import Neighbourhood


def card(store: Store, text: str, k: int, selection: Selection, lang: str | None = None) -> Card:
    notes: list[str] = []
    found: Neighbourhood = resolve(store, text, notes)
    entity, lang = found.entity, lang or language(text)
    name, (facts, counts) = entity.name(lang), facts_around(store, entity, k, selection, lang)
    description = entity.description(lang)
    if generated := not description:
        from kgneo.describe.describe import describe_entity

        description = describe_entity(store, entity, "default", language(name) if lang == "en" else lang).text
    scores = {one: entity.properties[f"kg_{one}"] for one in ("pagerank", "degree") if f"kg_{one}" in entity.properties}
    return Card(
        id=entity.id,
        name=name,
        aliases=[one for one in dict.fromkeys(entity.texts("name") + entity.texts("aliases")) if one != name],
        description=description,
        generated=generated and bool(description),
        types=entity.types,
        attributes={key: native(value) for key, value in entity.attributes.items()},
        facts=facts,
        fact_counts=counts,
        scores=scores,
        documents=found.documents,
        notes=notes,
    )
