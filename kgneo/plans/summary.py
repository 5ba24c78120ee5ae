"""`schema`: a graph's types, relations and attributes, with exact counts and examples."""

from kgneo.language import fold
from kgneo.language.messages import message
from kgneo.language.wording import statement
from kgneo.language.words import spell_out
from kgneo.plans import schema
from kgneo.queries import query
from kgneo.results import AttributeSummary, GraphSchema, RelationSummary, TypeSummary
from kgneo.store import entities, naming
from kgneo.store.connection import Store
from kgneo.store.relations import relations

# A relation is said to join the types that this share of its ends have.
SHOWN_SHARE = 0.2
SHOWN_TYPES = 4


def summarise(store: Store, k: int, language: str) -> GraphSchema:
    """The `k` commonest of each. What a relation joins, and an attribute's kind, come from a sample."""
    shape = schema.survey(store, schema.BUILD_SAMPLE, schema.LIVE_STRAGGLERS)
    names, name_keys = relations(store), store.naming(language)
    labels = store.read(query("plans/summary/types"), naming=name_keys)
    types = [
        TypeSummary(name, spell_out(name), count, list(map(naming.display, examples)))
        for label, count, examples in labels
        for name in naming.types([label])
    ]
    given_names = entities.names(store, [kind.id for kind in types[:k]], language)
    for kind in types[:k]:
        kind.name = given_names.get(kind.id, kind.name)
    joins = []
    for relationship, count, head, tail in store.read(query("plans/summary/relations"), naming=name_keys):
        relation = naming.relation(relationship)
        profile, name = shape.relation(relation), names.name(relation, language)
        example = statement(naming.display(head), name, naming.display(tail), language or fold.language(name))
        ends = _usual(profile.heads), _usual(profile.tails)
        joins.append(RelationSummary(relation, name, count, *ends, list(profile.properties), [example]))
    counts = dict(map(tuple, store.read(query("plans/summary/keys"))))
    attributes = [
        AttributeSummary(
            name,
            names.name(name, language),
            counts.get("_" + name) or counts.get(name, 0),
            profile.kind,
            [kind for kind in profile.types[:SHOWN_TYPES] if kind != schema.UNTYPED],
            profile.examples,
        )
        for name, profile in shape.attributes.items()
    ]
    attributes.sort(key=lambda attribute: -attribute.count)
    totals = {"types": len(types), "relations": len(joins), "attributes": len(attributes)}
    notes = [message("plans.schema_cut", k=k, **totals)] if max(totals.values()) > k else []
    return GraphSchema(shape.entities, types[:k], joins[:k], attributes[:k], totals, list(notes))


def _usual(shares: dict[str, float]) -> list[str]:
    return [name for name, share in shares.items() if share >= SHOWN_SHARE and name != schema.UNTYPED][:SHOWN_TYPES]
