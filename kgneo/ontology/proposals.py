"""`propose` and `accept`: new terms wait beside the graph, and become facts only when a person accepts them."""

from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from kgneo.errors import InputError, NotFoundError
from kgneo.language.fold import key, language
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
# A term is proposed if its best parent has at least this probability.
SURE = 0.3
LEAST_TEXTS = 3
SOURCE = "accepted"
# Loads rows of entities and rows of facts, under the name of a source.
AddRows = Callable[[Store, list[dict[str, str]], list[dict[str, str]], str], None]


def running_text(store: Store) -> list[Words]:
    """The clauses of the items' titles, and of the queries that several people clicked on."""
    from kgneo.events.searches import titles_of

    queries = [one["kg_id"] for one in store.value(query("store/derived/nodes", label="KgQuery"))]
    return [part for text in (*queries, *titles_of(store, None).names.values()) for part in clauses(text)][:200_000]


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
        squashed(all_words(name)): (name, count)
        for name, count in counts.most_common(CANDIDATES)
        if count >= LEAST_TEXTS
    }


def _stored(store: Store) -> dict[str, dict[str, Any]]:
    return {one["kg_id"]: one for one in store.value(query("store/derived/nodes", label="KgProposal"))}


def propose(store: Store, k: int) -> Results[Proposal]:
    """Terms that name no entity yet, and that nobody has decided on. The best supported come first."""
    decided = {one: own for one, own in _stored(store).items() if own["kg_status"] != "open"}
    mined = {one: (name, users) for one, name, users in store.value(query("ontology/concepts"), limit=CANDIDATES)}
    terms = {one: pair for one, pair in (_tagged(store) | mined).items() if one not in decided}
    taken = dict(store.value(query("linking/name_bearers"), keys=[key(name) for name, _ in terms.values()]))
    found = []
    for one, (name, support) in terms.items():
        items = store.value(query("ontology/tagged"), id=one)
        for parent in [] if key(name) in taken else attach.parents(store, Term(name), items, 1, Selection()):
            if parent.probability >= SURE:
                chinese, score = language(name) == "zh", support * parent.probability
                text = (
                    "{}次点击或出现，有{:.0%}的把握属于“{}”"
                    if chinese
                    else "{} clicks or titles, and {:.0%} sure of {}"
                ).format(support, parent.probability, parent.name)
                members = [Named(*pair) for pair in entities.names(store, items, language(name)).items()]
                found.append(
                    Proposal(one, name, score, [Reason("support", text, score)], Named(parent.id, parent.name), members)
                )
    found.sort(key=lambda one: (-one.score, one.id))
    rows = [
        {"kg_id": one.id, "kg_name": one.name, "kg_status": "open", "kg_parent": one.parent.id, "kg_score": one.score}
        for one in found
    ]
    with writing(store) as writer:
        write_nodes(writer, "KgProposal", [*rows, *decided.values()])
        write_links(
            writer, Links.of("KG_PROPOSED_UNDER", "KgProposal", "KgEntity", [(one.id, one.parent.id) for one in found])
        )
    empty = (
        "No new term was found. Terms come from the log's queries after `build`, and from titles after `train attach`."
    )
    return Results(found[:k], notes=[] if found else [empty])


def _relation(store: Store, member: bool) -> str:
    """The isA relation that the graph uses for a member of a concept, or between concepts."""
    known = isa_relations(store)
    between = [
        one
        for one in known
        if any(
            word in own for own in relations(store).keys(one) for word in ("sub", "父类", "上位", "broader", "hypernym")
        )
    ]
    return next(iter([one for one in known if (one in between) != member] or known), "is_a")


def _is_under(store: Store, entity: str, other: str) -> bool:
    known = attach.taxonomy(store, "en")
    if entity in known.ids and other in known.ids:
        return bool(known.below(known.ids.index(other))[known.ids.index(entity)])
    return entity == other


def accept(store: Store, terms: list[str], parent: str | None, reject: bool, add: AddRows) -> Report:
    """An accepted term becomes an entity under its parent, with the items that people clicked for it as members."""
    stored = _stored(store)
    ids = [one if one in stored else squashed(all_words(one)) for one in terms]
    if not ids:
        raise InputError("Give the terms to accept. `kgneo propose` lists them.")
    if unknown := [text for text, one in zip(terms, ids, strict=True) if one not in stored]:
        raise NotFoundError(f"{unknown[0]!r} was not proposed. `kgneo propose` lists the terms that are.")
    concepts = [f"concept:{one}" for one in ids]
    if done := sorted(set(concepts) - set(log.missing(store, "KgEntity", concepts))):
        raise InputError(f"That is a concept of the graph by now. To decide anew, first run `kgneo remove {done[0]}`.")
    chosen, names, facts = parent and exactly(store, parent), [], []
    for one in [] if reject else ids:
        above, own = chosen or stored[one]["kg_parent"], f"concept:{one}"
        if log.missing(store, "KgEntity", [above]):
            raise NotFoundError(f"The parent of {one!r} is gone. Give another with --parent.")
        names.append({"id": own, "name": stored[one]["kg_name"]})
        facts.append({"head": own, "relation": _relation(store, member=False), "tail": above})
        members = store.value(query("ontology/members"), id=one, parent=above, isa=isa_relations(store))
        if looped := [item for item in members if _is_under(store, above, item)]:
            raise InputError(f"{looped[0]!r} is a member of {one!r}, so the parent {above!r} would form a cycle.")
        facts += [{"head": item, "relation": _relation(store, member=True), "tail": own} for item in members]
    if names:
        add(store, names, facts, SOURCE)
    with writing(store) as writer:
        writer.write(statement("ontology/decide", ids=ids, status="rejected" if reject else "accepted"))
    counts = {"terms rejected": len(ids)} if reject else {"concepts added": len(names), "facts added": len(facts)}
    return Report(
        counts, notes=[] if reject else ["`suggest` and --type use them now, and `topics` after `kgneo build`."]
    )
