"""`similar`: the score of a pair, or the k entities most like one, with the terms of each score as its reasons."""

import numpy as np

from kgneo.explore import candidates, embedded
from kgneo.explore.measures import MEASURES, Pairs
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.linking.resolve import resolve
from kgneo.maths.arrays import Floats
from kgneo.plans.selection import Selection
from kgneo.results import Fact, Named, Reason, Similar, Similarity
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood

METHODS = tuple(MEASURES)
SHARED_SHOWN = 3


def similar(store: Store, entity: str, other: str | None, method: str, k: int, selection: Selection) -> Similarity:
    """The entities most like `entity`; or, given `other`, that pair's score by every measure."""
    method = chosen("--method", method, METHODS + embedded.METHODS if other is None else METHODS)
    notes: list[str] = []
    source = resolve(store, entity, notes)
    lang = language(entity)
    if other is not None:
        pair = Pairs(store, source, [resolve(store, other, notes).node])
        scores = {name: float(sum(values[0] for values in pair.terms(name).values())) for name in METHODS}
        return Similarity(_explained(pair, pair.terms(method), [0], lang), method, scores[method], scores, notes=notes)
    if method in embedded.METHODS:
        results = embedded.nearest(store, source.entity.id, method, k, selection, lang)
        why_none = message("explore.no_near_vector")
    else:
        results = nearest(store, source, method, k, selection, lang)
        key = "explore.nothing_similar_passes" if selection else "explore.nothing_similar"
        why_none = message(key, name=source.entity.name(lang))
    if not results:
        notes.append(why_none)
    return Similarity(results, method, None, {}, notes=notes)


def nearest(store: Store, source: Neighbourhood, method: str, k: int, selection: Selection, lang: str) -> list[Similar]:
    """The k candidates with the highest positive scores. Ties go by id."""
    nodes = candidates.for_similar(store, source, method, k, selection)
    if not nodes:
        return []
    pairs = Pairs(store, source, nodes)
    terms = pairs.terms(method)
    scores = np.sum(list(terms.values()), axis=0)
    order = sorted(np.flatnonzero(scores > 0).tolist(), key=lambda row: (-scores[row], pairs.entities[row].id))
    return _explained(pairs, terms, order[:k], lang)


def _rarest_shared(pairs: Pairs, rows: list[int]) -> dict[int, list[int]]:
    """For each candidate, the shared neighbours of lowest degree."""
    nodes = np.unique(np.concatenate([subgraph.NONE, *(pairs.shared_neighbours[row] for row in rows)]))
    degrees = subgraph.degrees(pairs.store, nodes.tolist())
    rarest = {}
    for row in rows:
        shared = pairs.shared_neighbours[row]
        order = np.lexsort((shared, degrees[np.searchsorted(nodes, shared)]))
        rarest[row] = shared[order[:SHARED_SHOWN]].tolist()
    return rarest


def _explained(pairs: Pairs, terms: dict[str, Floats], rows: list[int], lang: str) -> list[Similar]:
    """Some candidates as results. Their facts are a direct one, and the path through the rarest shared neighbour."""
    store, source = pairs.store, pairs.source
    rarest = _rarest_shared(pairs, rows)
    shown = subgraph.entities(store, [node for row in rows for node in rarest[row]])
    paths = {row: [(end, via) for via in rarest[row][:1] for end in (source.node, pairs.nodes[row])] for row in rows}
    direct = {row: (source.node, pairs.nodes[row]) for row in rows if pairs.nodes[row] in source.neighbours}
    facts = subgraph.facts_between(store, [*direct.values(), *(edge for row in rows for edge in paths[row])], lang)
    results = []
    for row in rows:
        shared = [Named(shown[node].id, shown[node].name(lang)) for node in rarest[row]]
        count = len(pairs.shared_neighbours[row])
        degrees = [len(pairs.source_neighbours), len(pairs.neighbours[row])]
        direct_facts = facts[direct[row]] if row in direct else []
        reasons = []
        for kind, values in terms.items():
            if kind == "neighbours":
                text = _neighbours_text(shared, count, degrees, direct_facts, lang)
                evidence = direct_facts[:1] + [facts[edge][0] for edge in paths[row] if facts[edge]]
            elif kind == "facts":
                text, evidence = _direct_text(direct_facts, lang), direct_facts
            else:
                text, evidence = say(f"explore.similar_{kind}", lang), []
            reasons.append(Reason(kind, text, float(values[row]), evidence))
        # A signal that adds nothing is no reason to lead with.
        reasons.sort(key=lambda reason: reason.value == 0)
        entity, score = pairs.entities[row], sum(reason.value for reason in reasons)
        results.append(Similar(entity.id, entity.name(lang), score, reasons, shared, count, degrees))
    return results


def _direct_text(direct_facts: list[Fact], lang: str) -> str:
    if not direct_facts:
        return say("explore.not_joined", lang)
    relations = sorted({fact.relation_name for fact in direct_facts})
    return say("explore.joined_by", lang, relations=say("explore.comma", lang).join(relations))


def _neighbours_text(shared: list[Named], count: int, degrees: list[int], direct_facts: list[Fact], lang: str) -> str:
    text = say("explore.share_neighbours", lang, count=count, first=degrees[0], second=degrees[1])
    if count:
        names = [neighbour.name for neighbour in shared]
        if count > len(shared):
            names.append("…")
        text = say("explore.with_examples", lang, text=text, names=say("explore.comma", lang).join(names))
    if direct_facts:
        text = say("explore.joined_and", lang, joined=_direct_text(direct_facts, lang), text=text)
    return text
