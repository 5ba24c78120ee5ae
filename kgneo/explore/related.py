"""`related`: related entity finding (Bron, Balog and de Rijke, 2010).

A candidate e scores log P(e|s) + log P(R|s, e): its co-occurrence with the source s, and how well the pair's context
fits the words R of `--about`. The filter stands for P(T|e). Co-occurrence is counted in the documents that mention the
source. Where there are none, each entity's neighbourhood stands for a document.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kgneo.explore import candidates, context, documents
from kgneo.explore.measures import Pairs
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.language.wording import joined, sentence
from kgneo.language.words import content_words, terms
from kgneo.linking.question import Question
from kgneo.linking.resolve import resolve
from kgneo.maths import similarity
from kgneo.maths.arrays import Floats, Ints
from kgneo.maths.related import chi_square, context_lift, log_likelihood
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Fact, Reason, Result, Results
from kgneo.store import models, subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, Slot, entity_count

MEASURES: dict[str, Callable[[Ints, int, Ints, int], Floats]] = {
    "default": log_likelihood,
    "count": lambda shared, *_: np.asarray(shared, float),
    "chi2": chi_square,
    "llr": log_likelihood,
    "pmi": similarity.pmi,
    "ngd": similarity.ngd,
    "jaccard": lambda shared, first, second, _: similarity.jaccard(shared, first, second),
}
# By default, a fact that joins the two multiplies their co-occurrence by this. No script fits it.
DIRECT_FACT_BOOST = 30
# A pair that meets no more often than chance still ranks, last.
MIN_ASSOCIATION = 1e-3
# Two adjacent entities co-occur in the neighbourhood of each.
OWN_NEIGHBOURHOODS = 2
CO_MENTIONED, CO_MENTIONED_PER_RESULT = 200, 10


@dataclass
class CoOccurrence:
    """Counts of documents, or of the neighbourhoods that stand for them. Arrays have shape (candidates,)."""

    unit: str
    nodes: list[int]
    shared: Ints
    source_count: int
    counts: Ints
    total: int
    context_lift: Floats
    shared_neighbours: list[Ints]


def related(store: Store, entity: str, about: str | None, method: str, k: int, selection: Selection) -> Results[Result]:
    method = chosen("--method", method, MEASURES)
    notes: list[str] = []
    source = resolve(store, entity, notes)
    lang = language(entity + (about or ""))
    topic = Question(about or "").text
    table = _in_documents(store, source, topic, k, selection, notes) or _in_graph(store, source, topic, k, selection)
    if not table:
        return Results([], notes=[*notes, message("explore.nothing_related", name=source.entity.name(lang))])

    association = MEASURES[method](table.shared, table.source_count, table.counts, table.total)
    association = np.maximum(association, MIN_ASSOCIATION)
    if method == "default":
        association *= np.where([node in source.neighbours for node in table.nodes], DIRECT_FACT_BOOST, 1)
    log_probabilities = np.log(association / association.sum())
    scores = log_probabilities + table.context_lift
    entities = list(subgraph.entities(store, table.nodes).values())
    order = sorted(range(len(entities)), key=lambda row: (-scores[row], entities[row].id))[:k]

    paths = {row: _path(store, source, table.nodes[row], table.shared_neighbours[row]) for row in order}
    facts = subgraph.facts_between(store, [edge for path in paths.values() for edge in path], lang)
    results = []
    for row in order:
        evidence = [_best_match(store, facts[edge], topic) for edge in paths[row] if facts[edge]]
        shared = int(table.shared[row])
        if table.unit == "neighbours" and len(paths[row]) == 1:
            shared -= OWN_NEIGHBOURHOODS
        clauses = [sentence(fact, lang) for fact in evidence]
        if shared == 1:
            clauses.append(say(f"explore.shared_{table.unit}_one", lang))
        elif shared:
            clauses.append(say(f"explore.shared_{table.unit}", lang, count=shared))
        reasons = [Reason("co-occurrence", joined(clauses, lang), float(log_probabilities[row]), evidence)]
        if about:
            reasons.append(Reason("context", say("explore.fits", lang, about=about), float(table.context_lift[row])))
        score = sum(reason.value for reason in reasons)
        results.append(Result(entities[row].id, entities[row].name(lang), score, reasons))
    return Results(results, notes=notes)


def _path(store: Store, source: Neighbourhood, node: int, shared_neighbours: Ints) -> list[tuple[int, int]]:
    """The edges from the source to a node: a direct one, or two through the shared neighbour of lowest degree."""
    if node in source.neighbours or not len(shared_neighbours):
        return [(source.node, node)]
    via = int(shared_neighbours[subgraph.degrees(store, shared_neighbours.tolist()).argmin()])
    return [(source.node, via), (via, node)]


def _best_match(store: Store, facts: list[Fact], topic: str) -> Fact:
    """The fact whose relation best matches the words of the topic."""
    matches = context.relation_matches(store, [Slot(fact.relation) for fact in facts], content_words(topic))
    return facts[int(matches.sum(1).argmax())]


def _in_documents(
    store: Store, source: Neighbourhood, topic: str, k: int, selection: Selection, notes: list[str]
) -> CoOccurrence | None:
    """None if no document mentions the source with another entity, or none has the topic's words."""
    corpus = store.cached("corpus", lambda: models.load(store, "documents") or models.Model()).data
    if not corpus.get("documents"):
        return None
    mentions = documents.co_mentions(store, source.node, CO_MENTIONED + CO_MENTIONED_PER_RESULT * k, selection)
    if not mentions:
        return None
    words = [word for word in dict.fromkeys(terms(topic)) if word in corpus["counts"]]
    if topic and not words:
        notes.append(message("explore.words_in_no_document", about=topic))
        return None
    source_count, texts = store.read(query("explore/document_words"), node=source.node, wanted=bool(words))[0]
    tokens = {document: text.split() for document, text in texts}
    word_counts = {document: [text.count(word) for word in words] for document, text in tokens.items()}
    background = np.array([corpus["counts"][word] / corpus["length"] for word in words])

    def document_lift(mention: documents.CoMention) -> float:
        read = [document for document in mention.shared_documents if document in tokens]
        counts = np.array([word_counts[document] for document in read])
        lengths = np.array([len(tokens[document]) for document in read])
        return float(context_lift(counts, lengths, background, corpus["length"] / corpus["documents"]).sum())

    nodes = [mention.node for mention in mentions]
    lift = np.array([document_lift(mention) for mention in mentions])
    if words:
        # A fact that says what was asked counts too: a document names many entities, whatever it says of each.
        content = content_words(topic)
        by_relation = context.relation_counts(store, source, content)
        lift += context.graph_lift([by_relation.get(node, np.zeros(len(content))) for node in nodes], content)
    return CoOccurrence(
        unit="documents",
        nodes=nodes,
        shared=np.array([len(mention.shared_documents) for mention in mentions]),
        source_count=source_count,
        counts=np.array([mention.document_count for mention in mentions]),
        total=corpus["documents"],
        context_lift=lift,
        shared_neighbours=[subgraph.NONE] * len(nodes),
    )


def _graph_candidates(
    store: Store, source: Neighbourhood, by_relation: dict[int, Floats], k: int, selection: Selection
) -> list[int]:
    """Nodes within two hops: first those under a relation that matches the topic, then by estimated score."""
    neighbours, nodes, shared = candidates.within_two_hops(store, source, k, selection)
    matches = np.array([by_relation[node].sum() if node in by_relation else 0.0 for node in nodes.tolist()])
    adjacent = np.isin(nodes, neighbours)
    shared = shared + np.where(adjacent, OWN_NEIGHBOURHOODS, 0)
    priority = shared + (matches + np.where(adjacent, 1, 0)) * len(neighbours)
    kept = candidates.shortlist(store, nodes, priority, candidates.shortlist_size(k), selection)
    nodes, shared, matches, adjacent = nodes[kept], shared[kept], matches[kept], adjacent[kept]
    degrees, total = subgraph.degrees(store, nodes.tolist()), entity_count(store)
    ratios = log_likelihood(np.minimum(shared, degrees + 1), len(neighbours) + 1, np.minimum(degrees + 1, total), total)
    estimates = (ratios + 1) * np.where(adjacent, DIRECT_FACT_BOOST, 1)
    order = np.lexsort((nodes, -estimates, -matches))
    return list(nodes[candidates.affordable(order, degrees, k, k)].tolist())


def _in_graph(store: Store, source: Neighbourhood, topic: str, k: int, selection: Selection) -> CoOccurrence | None:
    """An entity occurs in its own neighbourhood and in each neighbour's. None if nothing is within two hops."""
    words = content_words(topic)
    by_relation = context.relation_counts(store, source, words)
    pairs = Pairs(store, source, _graph_candidates(store, source, by_relation, k, selection))
    if not pairs.nodes:
        return None
    lift = np.zeros(len(pairs.nodes))
    if words:
        phrases = [f" {' '.join(terms(word))} " for word in words]
        counts = []
        for node, entity in zip(pairs.nodes, pairs.entities, strict=True):
            text = f" {entity.properties.get('kg_words', '')} "
            counts.append(np.array([phrase in text for phrase in phrases], float) + by_relation.get(node, 0))
        lift = context.graph_lift(counts, words)
    overlap = pairs.overlap
    return CoOccurrence(
        unit="neighbours",
        nodes=pairs.nodes,
        shared=overlap.shared + np.where(np.isin(pairs.nodes, pairs.source_neighbours), OWN_NEIGHBOURHOODS, 0),
        source_count=overlap.source_degree + 1,
        counts=overlap.degrees + 1,
        total=overlap.entities,
        context_lift=lift,
        shared_neighbours=pairs.shared_neighbours,
    )
