"""Choose which entities to score, within a budget of facts to read.

The budgets bound the time of one question, and are not fitted to any data.
"""

import numpy as np

from kgneo.events.searches import has_words
from kgneo.explore import documents
from kgneo.explore.measures import MEASURES, Overlap
from kgneo.language.fold import has_han
from kgneo.language.words import terms
from kgneo.linking.candidates import lucene
from kgneo.maths.arrays import Floats, Ints
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, entity_count

# The facts read to find candidates: a base, which a filter multiplies, and more for each result asked for.
SEARCH_FACTS, FILTER_FACTOR, SEARCH_FACTS_PER_RESULT = 6_000, 4, 200
# The candidates whose scores are estimated.
SHORTLIST, SHORTLIST_PER_RESULT = 300, 5
# The runners-up that are scored exactly besides the k best estimates, and the facts that they may have in all.
RUNNERS_UP, RUNNERS_UP_PER_RESULT, RUNNER_UP_FACTS = 20, 2, 4_000
CO_MENTIONED_PER_RESULT = 3
# With more neighbours than this, what `build` stored is better than an estimate from a few of them.
HUB_NEIGHBOURS = 300
# So few neighbours, as a new article has, say too little: candidates also come from the first terms of its text.
FEW_NEIGHBOURS, TEXT_TERMS, TEXT_MATCHES_PER_RESULT = 2, 60, 2


def within_two_hops(store: Store, source: Neighbourhood, k: int, selection: Selection) -> tuple[Ints, Ints, Ints]:
    """The source's neighbours; the nodes within two hops; and how many neighbours each of those shares with it."""
    budget = SEARCH_FACTS * FILTER_FACTOR if selection else SEARCH_FACTS
    return subgraph.two_hops(store, source, budget + SEARCH_FACTS_PER_RESULT * k)


def shortlist(store: Store, nodes: Ints, scores: Floats | Ints, count: int, selection: Selection) -> Ints:
    """The indices of the `count` best nodes that pass the filter."""
    order = np.lexsort((nodes, -scores))
    if selection:
        order = order[np.isin(nodes[order], selection.keep_nodes(store, nodes.tolist()))]
    return order[:count]


def shortlist_size(k: int) -> int:
    return SHORTLIST + SHORTLIST_PER_RESULT * k


def affordable(order: Ints, degrees: Ints, required: int, k: int) -> Ints:
    """The first `required` indices of `order`, and as many runners-up as the budget allows."""
    rest = order[required:]
    runners_up = rest[np.cumsum(degrees[rest]) <= RUNNER_UP_FACTS][: RUNNERS_UP + RUNNERS_UP_PER_RESULT * k]
    return np.concatenate([order[:required], runners_up])


def for_similar(store: Store, source: Neighbourhood, method: str, k: int, selection: Selection) -> list[int]:
    """The nodes that `build` stored as most similar, then the best estimates within two hops."""
    measure = MEASURES[method]
    neighbours, nodes, shared = within_two_hops(store, source, k, selection)
    adjacent = np.isin(nodes, neighbours)
    priority = shared + np.where(adjacent, len(neighbours), 0) if measure.rewards_direct_facts else shared
    kept = shortlist(store, nodes, priority, shortlist_size(k), selection)
    nodes, shared, adjacent = nodes[kept], shared[kept], adjacent[kept]
    degrees = subgraph.degrees(store, nodes.tolist())
    overlap = Overlap(
        np.minimum(shared, degrees), len(neighbours), degrees, adjacent.astype(float), entity_count(store)
    )
    estimates = measure.estimate(overlap)
    if measure.rewards_direct_facts:
        estimates = estimates + _fact_strengths(source, nodes)

    stored = selection.keep_nodes(store, store.value(query("explore/stored_similar"), node=source.node))
    is_hub = len(neighbours) > HUB_NEIGHBOURS and not measure.rewards_direct_facts
    required = max(k - len(stored), 0) if is_hub else k
    candidates = [*stored, *nodes[affordable(np.lexsort((nodes, -estimates)), degrees, required, k)].tolist()]
    if method == "distributional":
        co_mentioned = documents.co_mentions(store, source.node, CO_MENTIONED_PER_RESULT * k, selection)
        candidates += [mention.node for mention in co_mentioned]
    if method == "default" and len(neighbours) <= FEW_NEIGHBOURS:
        candidates += _by_text(store, source, k, selection)
    return list(dict.fromkeys(candidates))


def _by_text(store: Store, source: Neighbourhood, k: int, selection: Selection) -> list[int]:
    """The nodes whose text best matches the source's name and description, by BM25."""
    stems = terms(f"{source.entity.name()} {source.entity.description()}")[:TEXT_TERMS]
    if not stems or not has_words(source.entity.name(), source.entity.id):
        return []
    limit = TEXT_MATCHES_PER_RESULT * k
    return list(
        store.value(
            query("explore/similar_texts", filter=selection.cypher),
            text=lucene("kg_words", stems, [has_han(term) for term in stems]),
            depth=limit + (SEARCH_FACTS if selection else SHORTLIST),
            limit=limit,
            node=source.node,
            **selection.parameters,
        )
    )


def _fact_strengths(source: Neighbourhood, nodes: Ints) -> Floats:
    """For each node, 1 / the number of values of the most selective relation that joins the source to it; or 0."""
    strengths = {node: 1 / len(ends) for ends in sorted(source.ends.values(), key=len, reverse=True) for node in ends}
    return np.array([strengths.get(node, 0) for node in nodes.tolist()])
