"""The facts from which an entity's description is written."""

from collections import defaultdict
from collections.abc import Sequence

from kgneo.describe.alignment import TYPE, TopicFact, spelled_value, tokens_of
from kgneo.language.words import spell_out
from kgneo.queries import query
from kgneo.results import Fact
from kgneo.store import entities, naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import relations

MAX_FACTS = 60
MAX_VALUES_PER_RELATION = 8
# A longer value is a text of its own, and no part of a sentence.
MAX_VALUE_CHARACTERS = 60


def facts_of(store: Store, subjects: Sequence[Entity], lang: str) -> dict[str, list[TopicFact]]:
    """Each entity's types, attributes and outgoing facts; of a relation with many values, the best connected."""
    wordings = relations(store)
    type_names = entities.names(store, sorted({type_id for entity in subjects for type_id in entity.types}), lang)
    names = {entity.id: entity.name(lang) for entity in subjects}
    facts: dict[str, list[TopicFact]] = defaultdict(list)

    def add_literal(head: str, relation: str, relation_name: str, value: str, text: str) -> None:
        if len(text) <= MAX_VALUE_CHARACTERS:
            fact = Fact(head, relation, value, names[head], relation_name, text)
            facts[head].append(TopicFact(relation, "", tokens_of(text), fact))

    for entity in subjects:
        for type_id in entity.types[:MAX_VALUES_PER_RELATION]:
            add_literal(entity.id, TYPE, "type", type_id, type_names.get(type_id) or spell_out(type_id))
        for attribute, values in entity.attributes.items():
            for value in naming.as_list(naming.native(values))[:MAX_VALUES_PER_RELATION]:
                add_literal(
                    entity.id, attribute, wordings.name(attribute, lang), str(value), spelled_value(value, lang)
                )
    rows = store.value(
        query("describe/facts"), ids=list(names), limit=MAX_VALUES_PER_RELATION, naming=store.naming(lang)
    )
    for head, relationship_type, tails in sorted(rows):
        slot = Slot(naming.relation(relationship_type))
        for tail, name in tails:
            fact = wordings.fact((head, names[head]), slot, (tail, naming.display(name)), lang)
            facts[head].append(TopicFact(fact.relation, tail, tokens_of(fact.tail_name), fact))
    return {entity.id: facts[entity.id][:MAX_FACTS] for entity in subjects}
