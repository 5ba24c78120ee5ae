"""`related`: P(e|s) · P(T|e) · P(R|s, e), in logs. The filter is P(T|e).

It reads the documents that mention the entity. Where there are none, an entity's neighbourhood stands for a
document, and the text of a pair is the names of the relations that join it, with the other entity's own words.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kgneo.explore import documents
from kgneo.explore.similar import SEARCH_FACTS, SPARE_FACTS, Pairs, shortlist
from kgneo.ingest.options import chosen
from kgneo.language import vectors
from kgneo.language.fold import language
from kgneo.language.wording import joined, sentence
from kgneo.language.words import content_words, terms
from kgneo.linking.knowledge import FAR, Knowledge, knowledge
from kgneo.linking.question import Question
from kgneo.linking.resolve import resolve
from kgneo.maths import related as maths
from kgneo.maths import similarity
from kgneo.maths.arrays import Floats, Ints
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Fact, Reason, Result, Results
from kgneo.store import models, subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, Slot, entity_count
from kgneo.store.subgraph import two_hops

MEASURES: dict[str, Callable[[Ints, int, Ints, int], Floats]] = {
    "default": maths.log_likelihood,
    "count": lambda both, *_: np.asarray(both, float),
    "chi2": maths.chi_square,
    "llr": maths.log_likelihood,
    "pmi": similarity.pmi,
    "ngd": similarity.ngd,
    "jaccard": lambda both, first, second, _: similarity.jaccard(both, first, second),
}
# In the graph, the text of a pair is taken to be this many words long, and a relation's name to be said this often.
PAIR_WORDS = 10.0
RELATION_EMPHASIS = 30
NEAR_ENOUGH = 0.4
# By default, a fact that joins the two multiplies their co-occurrence by this.
DIRECT_FACT = 30


@dataclass
class Evidence:
    """For each candidate: how many documents it shares with the source, how many it has, and its lift by `--about`."""

    unit: str
    nodes: list[int]
    both: Ints
    first: int
    second: Ints
    total: int
    lift: Floats
    middles: list[Ints]


def related(store: Store, entity: str, about: str | None, method: str, k: int, selection: Selection) -> Results[Result]:
    method = chosen("--method", method, MEASURES)
    notes: list[str] = []
    source = resolve(store, entity, notes)
    lang = language(entity + (about or ""))
    asked = Question(about or "")
    found = _in_documents(store, source, asked.text, k, selection, notes) or _in_graph(
        store, source, asked.text, k, selection
    )
    if not found:
        return Results([], notes=[*notes, f"Nothing within two hops of {source.entity.name(lang)} fits."])
    # A pair that meets no more often than chance still ranks, last.
    strength = np.maximum(MEASURES[method](found.both, found.first, found.second, found.total), 1e-3)
    if method == "default":
        strength *= np.where([node in source.neighbours for node in found.nodes], DIRECT_FACT, 1)
    closeness = np.log(strength / strength.sum())
    entities = list(subgraph.entities(store, found.nodes).values())
    order = sorted(range(len(entities)), key=lambda at: (-closeness[at] - found.lift[at], entities[at].id))[:k]
    routes = {at: _route(store, source, found.nodes[at], found.middles[at]) for at in order}
    facts = subgraph.facts_between(store, [pair for route in routes.values() for pair in route], lang)
    results = []
    for at in order:
        behind = [_most_apt(store, facts[pair], asked.text) for pair in routes[at] if facts[pair]]
        shared = int(found.both[at]) - 2 * (found.unit == "neighbours" and len(routes[at]) == 1)
        count = {
            ("documents", "en"): f"mentioned together in {shared} document{'s' * (shared != 1)}",
            ("documents", "zh"): f"在{shared}篇文档中同时出现",
            ("neighbours", "en"): f"{shared} neighbour{'s' * (shared != 1)} in common",
            ("neighbours", "zh"): f"有{shared}个共同邻居",
        }[found.unit, lang]
        text = joined([*(sentence(fact, lang) for fact in behind), *[count] * bool(shared)], lang)
        reasons = [Reason("co-occurrence", text, float(closeness[at]), behind)]
        if about:
            fits = {"en": f"how well it fits {about!r}", "zh": f"与“{about}”的相符程度"}[lang]
            reasons.append(Reason("context", fits, float(found.lift[at])))
        results.append(Result(entities[at].id, entities[at].name(lang), sum(one.value for one in reasons), reasons))
    return Results(results, notes=notes)


def _route(store: Store, source: Neighbourhood, node: int, middles: Ints) -> list[tuple[int, int]]:
    if node in source.neighbours or not len(middles):
        return [(source.node, node)]
    middle = int(middles[subgraph.degrees(store, middles.tolist()).argmin()])
    return [(source.node, middle), (middle, node)]


def _most_apt(store: Store, facts: list[Fact], about: str) -> Fact:
    fits = _slot_fits(knowledge(store), [Slot(fact.relation) for fact in facts], content_words(about))
    return facts[int(fits.sum(1).argmax())]


def _in_documents(
    store: Store, source: Neighbourhood, about: str, k: int, selection: Selection, notes: list[str]
) -> Evidence | None:
    corpus = store.cached("corpus", lambda: models.load(store, "documents") or models.Model()).data
    found = documents.co_mentions(store, source.node, 200 + 10 * k, selection) if corpus.get("documents") else []
    if not found:
        return None
    words = [word for word in dict.fromkeys(terms(about)) if word in corpus["counts"]]
    if about and not words:
        notes.append(f"No document has the words {about!r}, so the facts were used instead.")
        return None
    first, texts = store.read(query("explore/document_words"), node=source.node, wanted=bool(words))[0]
    indexed = {document: text.split() for document, text in texts}
    counts = {document: [found_words.count(word) for word in words] for document, found_words in indexed.items()}
    background = np.array([corpus["counts"][word] / corpus["length"] for word in words])
    lift = [
        maths.context_lift(
            np.array([counts[one] for one in shared if one in counts]),
            np.array([len(indexed[one]) for one in shared if one in counts]),
            background,
            corpus["length"] / corpus["documents"],
        ).sum()
        for _, shared, _ in found
    ]
    nodes = [node for node, _, _ in found]
    if words:
        # A fact that says what was asked counts too: a document names many entities, whatever it says of each.
        stated = _stated(knowledge(store), source, content_words(about))
        lift = (lift + _graph_lift([stated.get(node, 0) for node in nodes], content_words(about))).tolist()
    both, second = np.array([(len(shared), all_documents) for _, shared, all_documents in found]).T
    return Evidence(
        "documents", nodes, both, first, second, corpus["documents"], np.array(lift), [subgraph.NONE] * len(nodes)
    )


def _slot_fits(known: Knowledge, slots: list[Slot], words: list[str]) -> Floats:
    """For each slot and word: how nearly the slot's names say the word, from 0 to 1."""
    wordings = [known.wording(slot) for slot in slots]
    near = known.similarities(words)
    fits = np.array([near[:, one.places[:FAR]].max(axis=(1, 2), initial=0) for one in wordings], float)
    return np.where(fits >= NEAR_ENOUGH, fits**2, 0).reshape(len(slots), len(words))


def _stated(known: Knowledge, source: Neighbourhood, words: list[str]) -> dict[int, Floats]:
    """For the neighbours under a relation that says any of the words: how nearly it says each."""
    stated: dict[int, Floats] = {}
    for ends, fits in zip(source.ends.values(), _slot_fits(known, list(source.ends), words), strict=True):
        for node in ends if fits.any() else ():
            stated[node] = (
                np.maximum(stated[node], RELATION_EMPHASIS * fits) if node in stated else RELATION_EMPHASIS * fits
            )
    return stated


def _graph_lift(counts: list[Floats | int], words: list[str]) -> Floats:
    background = np.array([math.exp(-2 - vectors.rarity(word)) for word in words])
    length = np.array([PAIR_WORDS])
    return np.array(
        [maths.context_lift(np.zeros((1, len(words))) + one, length, background, PAIR_WORDS).sum() for one in counts]
    )


def _in_graph(store: Store, source: Neighbourhood, about: str, k: int, selection: Selection) -> Evidence | None:
    words = content_words(about)
    stated = _stated(knowledge(store), source, words)
    own, nodes, counts = two_hops(store, source, SEARCH_FACTS * (4 if selection else 1) + 200 * k)
    said = (
        np.array([stated[node].sum() if node in stated else 0 for node in nodes.tolist()])
        if stated
        else np.zeros(len(nodes))
    )
    direct = np.isin(nodes, own)
    both = counts + 2 * direct
    kept = shortlist(store, nodes, both + (said + direct) * len(own), 300 + 5 * k, selection)
    nodes, both, said = nodes[kept], both[kept], said[kept]
    sizes, total = subgraph.degrees(store, nodes.tolist()), entity_count(store)
    rough = maths.log_likelihood(np.minimum(both, sizes + 1), len(own) + 1, np.minimum(sizes + 1, total), total)
    order = np.lexsort((nodes, -(rough + 1) * np.where(direct[kept], DIRECT_FACT, 1), -said))
    spare = order[k:][np.cumsum(sizes[order[k:]]) <= SPARE_FACTS][: 20 + 2 * k]
    pairs = Pairs(store, source, nodes[np.concatenate([order[:k], spare])].tolist())
    if not pairs.nodes:
        return None
    lift = np.zeros(len(pairs.nodes))
    if words:
        texts = [f" {one.properties.get('kg_words', '')} " for one in pairs.entities]
        phrases = [f" {' '.join(terms(word))} " for word in words]
        own_words = [np.array([float(phrase in text) for phrase in phrases]) for text in texts]
        lift = _graph_lift([one + stated.get(node, 0) for node, one in zip(pairs.nodes, own_words, strict=True)], words)
    both = np.array([len(one) for one in pairs.shared]) + 2 * np.isin(pairs.nodes, own)
    second = np.array([len(one) + 1 for one in pairs.theirs])
    return Evidence("neighbours", pairs.nodes, both, len(own) + 1, second, total, lift, pairs.shared)
