"""`similar`: for a pair, or the top k. Candidates come from `build` and from two hops; scores from live facts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgneo.explore import documents, embedded
from kgneo.ingest.options import chosen
from kgneo.language import vectors
from kgneo.language.fold import language
from kgneo.linking.linking import pair_relatedness
from kgneo.linking.resolve import resolve
from kgneo.maths import similarity
from kgneo.maths.arrays import Floats, Ints
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Fact, Named, Reason, Similar, Similarity
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Neighbourhood, entity_count, neighbourhoods
from kgneo.store.subgraph import two_hops

METHODS = ("default", "jaccard", "pmi", "log-pmi", "ngd", "adamic-adar", "relatedness", "coherence", "distributional")
# How many facts are read to find candidates, and then to score more than the k that are asked for.
SEARCH_FACTS = 6_000
SPARE_FACTS = 4_000
# The parts of the default score.
NEIGHBOUR_SHARE, TEXT_SHARE, TYPE_SHARE = 0.5, 0.35, 0.15
SHARED_SHOWN = 3


def text_vector(entity: Entity) -> vectors.Vectors:
    return vectors.text_vector(f"{entity.name()} {entity.description()[:200]}".strip())


@dataclass
class Pairs:
    """One entity beside each of some others: all that the measures read."""

    store: Store
    source: Neighbourhood
    nodes: list[int]

    @cached_property
    def own(self) -> Ints:
        return subgraph.neighbours_of(self.store, self.source)

    @cached_property
    def theirs(self) -> list[Ints]:
        return list(subgraph.neighbours(self.store, self.nodes).values())

    @cached_property
    def shared(self) -> list[Ints]:
        return [similarity.intersection(self.own, ends) for ends in self.theirs]

    @cached_property
    def entities(self) -> list[Entity]:
        return list(subgraph.entities(self.store, self.nodes).values())

    def terms(self, method: str) -> dict[str, Floats]:
        """The parts of each pair's score, which add up to it."""
        shared, first = np.array([len(one) for one in self.shared]), len(self.own)
        second = np.array([len(one) for one in self.theirs])
        if method in ("relatedness", "coherence"):
            found = neighbourhoods(self.store, [one.id for one in self.entities])
            facts = np.array([pair_relatedness(self.source, one) for one in found.values()])
            if method == "relatedness":
                return {"facts": facts}
            return {
                "neighbours": similarity.GAMMA * self.terms("ngd")["neighbours"],
                "facts": (1 - similarity.GAMMA) * facts,
            }
        if method == "adamic-adar":
            middles = np.unique(np.concatenate(self.shared))
            gains = similarity.adamic_adar(self.store.value(query("explore/sizes"), nodes=middles.tolist()))
            return {"neighbours": np.array([gains[np.searchsorted(middles, one)].sum() for one in self.shared])}
        if method == "distributional" and (cosines := documents.cosines(self.store, self.source.node, self.nodes)):
            return {"documents": np.array(cosines)}
        adjacent = np.isin(self.nodes, self.own) + (np.array(self.nodes) == self.source.node) / 2
        terms = {"neighbours": _from_counts(method, shared, first, second, adjacent, entity_count(self.store))}
        if method == "default":
            texts = np.array([text_vector(one) for one in self.entities]) @ text_vector(self.source.entity)
            terms["text"] = TEXT_SHARE * np.clip(texts.astype(float).round(6), 0, 1)
            own = set(self.source.entity.types)
            common = [
                len(own.intersection(one.types)) / max(len(own) * len(one.types), 1) ** 0.5 for one in self.entities
            ]
            terms["types"] = TYPE_SHARE * np.array(common)
        return terms


def _from_counts(method: str, shared: Ints, first: int, second: Ints, adjacent: Floats, total: int) -> Floats:
    if method == "jaccard":
        return similarity.jaccard(shared, first, second)
    if method in ("pmi", "log-pmi"):
        ratio = similarity.pmi(shared, first, second, total)
        return ratio if method == "pmi" else np.log(np.maximum(ratio, 1))
    if method in ("ngd", "coherence"):
        return similarity.ngd(shared, first, second, total)
    if method == "adamic-adar":
        return shared.astype(float)
    cosine = similarity.neighbourhood_cosine(shared, first, second, adjacent)
    return NEIGHBOUR_SHARE * np.sqrt(cosine) if method == "default" else cosine


def similar(store: Store, entity: str, other: str | None, method: str, k: int, selection: Selection) -> Similarity:
    method = chosen("--method", method, METHODS + (embedded.METHODS if other is None else ()))
    notes: list[str] = []
    source = resolve(store, entity, notes)
    lang = language(entity)
    if method in embedded.METHODS:
        results = embedded.nearest(store, source.entity.id, method, k, selection, lang)
        return Similarity(
            results, method, None, {}, notes=notes + ["It has no vector, or none near it passes."] * (not results)
        )
    if other is None:
        results = nearest(store, source, method, k, selection, lang)
        empty = (
            []
            if results
            else [
                f"Nothing shares a neighbour with {source.entity.name(lang)}"
                + " and passes the filter" * bool(selection)
                + "."
            ]
        )
        return Similarity(results, method, None, {}, notes=notes + empty)
    pairs = Pairs(store, source, [resolve(store, other, notes).node])
    measures = {one: float(sum(term[0] for term in pairs.terms(one).values())) for one in METHODS}
    return Similarity(_results(pairs, pairs.terms(method), [0], lang), method, measures[method], measures, notes=notes)


def nearest(store: Store, source: Neighbourhood, method: str, k: int, selection: Selection, lang: str) -> list[Similar]:
    nodes = _candidates(store, source, method, k, selection)
    if not nodes:
        return []
    pairs = Pairs(store, source, nodes)
    terms = pairs.terms(method)
    scores = np.sum(list(terms.values()), axis=0)
    order = sorted(np.flatnonzero(scores > 0).tolist(), key=lambda at: (-scores[at], pairs.entities[at].id))
    return _results(pairs, terms, order[:k], lang)


def shortlist(store: Store, nodes: Ints, merit: Floats | Ints, count: int, selection: Selection) -> Ints:
    """The places of the best few nodes that pass the filter."""
    order = np.lexsort((nodes, -merit))
    if selection:
        order = order[np.isin(nodes[order], selection.keep_nodes(store, nodes.tolist()))]
    return order[:count]


def _candidates(store: Store, source: Neighbourhood, method: str, k: int, selection: Selection) -> list[int]:
    own, nodes, counts = two_hops(store, source, SEARCH_FACTS * (4 if selection else 1) + 200 * k)
    adjacent = np.isin(nodes, own)
    direct = method in ("relatedness", "coherence")
    kept = shortlist(store, nodes, counts + direct * adjacent * len(own), 300 + 5 * k, selection)
    nodes, counts, adjacent = nodes[kept], counts[kept], adjacent[kept]
    sizes = subgraph.degrees(store, nodes.tolist())
    rough = _from_counts(
        method, np.minimum(counts, sizes), len(own), sizes, adjacent.astype(np.float64), entity_count(store)
    )
    if direct:
        strength = {
            node: 1 / len(ends) for ends in sorted(source.ends.values(), key=len, reverse=True) for node in ends
        }
        rough = rough * (method == "coherence") + np.array([strength.get(node, 0) for node in nodes.tolist()])
    order = np.lexsort((nodes, -rough))
    stored = selection.keep_nodes(store, store.value(query("explore/stored_similar"), node=source.node))
    # For a hub, what `build` stored is better than a guess from a few of its neighbours, and reading more is slow.
    sure = max(k - len(stored), 0) if len(own) > 300 and not direct else k
    spare = order[sure:][np.cumsum(sizes[order[sure:]]) <= SPARE_FACTS][: 20 + 2 * k]
    met = documents.met(store, source.node, 3 * k, selection) if method == "distributional" else []
    return list(dict.fromkeys([*stored, *nodes[order[:sure]].tolist(), *nodes[spare].tolist(), *met]))


def _results(pairs: Pairs, terms: dict[str, Floats], places: list[int], lang: str) -> list[Similar]:
    store, source = pairs.store, pairs.source
    middles = np.unique(np.concatenate([subgraph.NONE, *(pairs.shared[at] for at in places)]))
    sizes = subgraph.degrees(store, middles.tolist())
    rarest = {}
    for at in places:
        common = pairs.shared[at]
        rarest[at] = common[np.lexsort((common, sizes[np.searchsorted(middles, common)]))[:SHARED_SHOWN]].tolist()
    names = subgraph.entities(store, [middle for at in places for middle in rarest[at]])
    routes = {
        at: [(end, middle) for middle in rarest[at][:1] for end in (source.node, pairs.nodes[at])] for at in places
    }
    direct = {at: (source.node, pairs.nodes[at]) for at in places if pairs.nodes[at] in source.neighbours}
    facts = subgraph.facts_between(store, [*direct.values(), *(pair for at in places for pair in routes[at])], lang)
    results = []
    for at in places:
        shared = [Named(names[middle].id, names[middle].name(lang)) for middle in rarest[at]]
        count, degrees = len(pairs.shared[at]), [len(pairs.own), len(pairs.theirs[at])]
        joining: list[Fact] = facts[direct[at]] if at in direct else []
        behind = {"neighbours": joining[:1] + [facts[pair][0] for pair in routes[at] if facts[pair]], "facts": joining}
        texts = _texts(shared, count, degrees, joining, lang)
        reasons = [Reason(kind, texts[kind], float(values[at]), behind.get(kind, [])) for kind, values in terms.items()]
        entity = pairs.entities[at]
        score = sum(reason.value for reason in reasons)
        results.append(Similar(entity.id, entity.name(lang), score, reasons, shared, count, degrees))
    return results


def _texts(shared: list[Named], count: int, degrees: list[int], joining: list[Fact], lang: str) -> dict[str, str]:
    names = [one.name for one in shared] + ["…"] * (count > len(shared))
    relations = sorted({fact.relation_name for fact in joining})
    if lang == "zh":
        direct = f"直接相连：{'、'.join(relations)}"
        common = f"两者各有{degrees[0]}和{degrees[1]}个邻居，共有{count}个" + f"：{'、'.join(names)}" * bool(count)
        return {
            "neighbours": f"{direct}；" * bool(joining) + common,
            "facts": direct if joining else "没有直接相连",
            "text": "名称和描述的相近程度",
            "types": "类型的重合程度",
            "documents": "在相同文档中被提到",
        }
    direct = f"joined by {', '.join(relations)}"
    common = f"share {count} of their {degrees[0]} and {degrees[1]} neighbours" + f": {', '.join(names)}" * bool(count)
    return {
        "neighbours": f"{direct}, and " * bool(joining) + common,
        "facts": direct if joining else "no fact joins them",
        "text": "likeness of names and descriptions",
        "types": "types in common",
        "documents": "mentioned in the same documents",
    }
