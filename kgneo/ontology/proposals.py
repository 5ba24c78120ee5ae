"""`propose` and `accept`: new terms wait beside the graph, and become facts only when a person accepts them."""

from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from kgneo.errors import InputError, NotFoundError
from kgneo.language.fold import key, language
from kgneo.language.messages import message, say
from kgneo.language.phrases import Words, all_words, clauses, spelled, squashed
from kgneo.linking.resolve import exactly
from kgneo.ontology import attach
from kgneo.ontology.taxonomy import Term
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Named, Proposal, Reason, Report, Results
from kgneo.store import entities, log, models
from kgneo.store.connection import Store
from kgneo.store.derived import Links, write_links, write_nodes
from kgneo.store.relations import isa_relations, relations
from kgneo.store.writer import statement, writing

CANDIDATES = 300
# A term is proposed if its best parent has at least this probability. No script fits it.
MIN_PROBABILITY = 0.3
MIN_TEXTS = 3
MAX_CLAUSES = 200_000
# An isA relation with one of these in its name joins concepts, and not a member to its concept.
SUBCLASS_WORDS = ("sub", "父类", "上位", "broader", "hypernym")
SOURCE = "accepted"
# Loads rows of entities and rows of facts, under the name of a source.
AddRows = Callable[[Store, list[dict[str, str]], list[dict[str, str]], str], None]


def running_text(store: Store) -> list[Words]:
    """The clauses of the items' titles, and of the queries that several people clicked on."""
    from kgneo.events.searches import titles_of

    queries = [node["kg_id"] for node in store.value(query("store/derived/nodes", label="KgQuery"))]
    return [part for text in (*queries, *titles_of(store, None).names.values()) for part in clauses(text)][:MAX_CLAUSES]


def _tagged(store: Store) -> dict[str, tuple[str, int]]:
    """What the trained tagger finds in several texts."""
    if not find_spec("torch") or (model := models.load(store, "terms")) is None:
        return {}
    from kgneo import neural
    from kgneo.language.phrases import is_sound
    from kgneo.ontology.tagger import Tagger

    neural.restore(tagger := Tagger(), model.arrays)
    counts = Counter(spelled(words).lower() for words in tagger.terms(running_text(store)) if is_sound(words))
    return {
        squashed(all_words(name)): (name, count) for name, count in counts.most_common(CANDIDATES) if count >= MIN_TEXTS
    }


def _stored(store: Store) -> dict[str, dict[str, Any]]:
    return {node["kg_id"]: node for node in store.value(query("store/derived/nodes", label="KgProposal"))}


def propose(store: Store, k: int) -> Results[Proposal]:
    """Terms that name no entity yet, and that nobody has decided on. The best supported come first."""
    decided = {term_id: node for term_id, node in _stored(store).items() if node["kg_status"] != "open"}
    mined = {
        term_id: (name, users) for term_id, name, users in store.value(query("ontology/concepts"), limit=CANDIDATES)
    }
    terms = {term_id: pair for term_id, pair in (_tagged(store) | mined).items() if term_id not in decided}
    taken = dict(store.value(query("linking/name_bearers"), keys=[key(name) for name, _ in terms.values()]))
    proposals = []
    for term_id, (name, support) in terms.items():
        items = store.value(query("ontology/tagged"), id=term_id)
        for parent in [] if key(name) in taken else attach.parents(store, Term(name), items, 1, Selection()):
            if parent.probability >= MIN_PROBABILITY:
                score = support * parent.probability
                text = say(
                    "ontology.support",
                    language(name),
                    count=support,
                    probability=parent.probability,
                    parent=parent.name,
                )
                members = [Named(*pair) for pair in entities.names(store, items, language(name)).items()]
                proposals.append(
                    Proposal(
                        term_id, name, score, [Reason("support", text, score)], Named(parent.id, parent.name), members
                    )
                )
    proposals.sort(key=lambda proposal: (-proposal.score, proposal.id))
    rows = [
        {
            "kg_id": proposal.id,
            "kg_name": proposal.name,
            "kg_status": "open",
            "kg_parent": proposal.parent.id,
            "kg_score": proposal.score,
        }
        for proposal in proposals
    ]
    with writing(store) as writer:
        write_nodes(writer, "KgProposal", [*rows, *decided.values()])
        write_links(
            writer,
            Links.of(
                "KG_PROPOSED_UNDER",
                "KgProposal",
                "KgEntity",
                [(proposal.id, proposal.parent.id) for proposal in proposals],
            ),
        )
    empty = message("ontology.nothing_proposed")
    return Results(proposals[:k], notes=[] if proposals else [empty])


def _relation(store: Store, member: bool) -> str:
    """The isA relation that the graph uses for a member of a concept, or between concepts."""
    known = isa_relations(store)

    def joins_concepts(relation: str) -> bool:
        return any(word in name for name in relations(store).keys(relation) for word in SUBCLASS_WORDS)

    suitable = [relation for relation in known if joins_concepts(relation) != member]
    return next(iter(suitable or known), "is_a")


def _is_under(store: Store, entity: str, other: str) -> bool:
    known = attach.read_taxonomy(store, "en")
    if entity in known.ids and other in known.ids:
        return bool(known.subtree(known.ids.index(other))[known.ids.index(entity)])
    return entity == other


def accept(store: Store, terms: list[str], parent: str | None, reject: bool, add: AddRows) -> Report:
    """An accepted term becomes an entity under its parent, with the items that people clicked for it as members."""
    stored = _stored(store)
    ids = [term_id if term_id in stored else squashed(all_words(term_id)) for term_id in terms]
    if not ids:
        raise InputError(message("ontology.give_terms"))
    if unknown := [text for text, term_id in zip(terms, ids, strict=True) if term_id not in stored]:
        raise NotFoundError(message("ontology.not_proposed", term=unknown[0]))
    concepts = [f"concept:{term_id}" for term_id in ids]
    if done := sorted(set(concepts) - set(log.missing(store, "KgEntity", concepts))):
        raise InputError(message("ontology.already_accepted", id=done[0]))
    chosen, names, facts = parent and exactly(store, parent), [], []
    for term_id in [] if reject else ids:
        parent_id, concept_id = chosen or stored[term_id]["kg_parent"], f"concept:{term_id}"
        if log.missing(store, "KgEntity", [parent_id]):
            raise NotFoundError(message("ontology.parent_gone", term=term_id))
        names.append({"id": concept_id, "name": stored[term_id]["kg_name"]})
        facts.append({"head": concept_id, "relation": _relation(store, member=False), "tail": parent_id})
        members = store.value(query("ontology/members"), id=term_id, parent=parent_id, isa=isa_relations(store))
        if looped := [item for item in members if _is_under(store, parent_id, item)]:
            raise InputError(message("ontology.cycle", member=looped[0], term=term_id, parent=parent_id))
        facts += [{"head": item, "relation": _relation(store, member=True), "tail": concept_id} for item in members]
    if names:
        add(store, names, facts, SOURCE)
    with writing(store) as writer:
        writer.write(statement("ontology/decide", ids=ids, status="rejected" if reject else "accepted"))
    counts = {"terms rejected": len(ids)} if reject else {"concepts added": len(names), "facts added": len(facts)}
    return Report(counts, notes=[] if reject else [message("ontology.accepted")])
