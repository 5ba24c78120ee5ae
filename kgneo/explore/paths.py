"""`paths`: how two entities connect. The best paths, unlike one another, each as a sentence."""

import math
from itertools import pairwise

from kgneo import limits
from kgneo.errors import InputError
from kgneo.explore.path_search import PathSearch, ScoredPath
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message
from kgneo.language.wording import joined, sentence
from kgneo.linking.resolve import resolve_together
from kgneo.plans.selection import Selection
from kgneo.results import Fact, Named, Path, Paths, Reason
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Neighbourhood, entity_count
from kgneo.store.writer import statement, writing

METHODS = ("default", "means", "literal")
MAX_HOPS = 4
# An entity joined to this share of the graph, and to at least this many entities, says little about any two.
# No script fits these.
HUB_SHARE = 0.05
MIN_HUB_DEGREE = 30
# Several facts may join one pair, so an entity may have more facts than a hub has neighbours, and not be one.
FACTS_PER_NEIGHBOUR = 3
# How many paths of each length are kept to choose diverse ones from, and how many have ids read to break ties.
PATHS_PER_RESULT, TIE_BROKEN_PER_RESULT = 20, 4


def paths(
    store: Store, entity: str, other: str, hops: int, method: str, write: bool, k: int, selection: Selection
) -> Paths:
    if hops not in range(1, MAX_HOPS + 1):
        raise InputError(message("explore.hops", most=MAX_HOPS, given=hops))
    method = chosen("--method", method, METHODS)
    notes: list[str] = []
    source, target = resolve_together(store, [entity, other], notes)
    if source.node == target.node:
        raise InputError(message("explore.same_entity", entity=entity, other=other, id=source.entity.id))
    best = between(store, source, target, hops, k, selection, language(entity + other), method)
    best.notes = notes + best.notes
    if write:
        rows = [[rank, path.score, [node.id for node in path.entities], path.name] for rank, path in enumerate(best, 1)]
        with writing(store) as writer:
            writer.write(statement("explore/write_paths", source=source.entity.id, target=target.entity.id, rows=rows))
    return best


def between(
    store: Store,
    source: Neighbourhood,
    target: Neighbourhood,
    hops: int,
    k: int,
    selection: Selection,
    lang: str,
    method: str = "default",
) -> Paths:
    """The k best paths of up to `hops` hops. Except by the literal method, they are diverse, and avoid hubs."""
    search = PathSearch(store, source, target, selection, method)
    hub = math.inf if search.literal else hub_size(entity_count(store))
    scored = [
        path for path in search.run(hops, FACTS_PER_NEIGHBOUR * hub, PATHS_PER_RESULT * k) if path.max_degree <= hub
    ]
    if not scored and not search.literal:
        # Only hubs join the two, and one such path says all there is to say.
        scored, k = search.run(hops, math.inf, PATHS_PER_RESULT), 1

    scored.sort(key=lambda path: -path.score)
    leading = TIE_BROKEN_PER_RESULT * k
    entities = subgraph.entities(store, [node for path in scored[:leading] for node in path.nodes])
    scored[:leading] = sorted(
        scored[:leading], key=lambda path: (-path.score, [entities[node].id for node in path.nodes])
    )
    best = scored[:k] if search.literal else _diverse(scored, k)
    entities |= subgraph.entities(store, [node for path in best for node in path.nodes])
    facts = subgraph.facts_between(store, [edge for path in best for edge in pairwise(path.nodes)], lang)
    results = [_result(path, entities, facts, lang) for path in best]

    notes: list[str] = []
    if not results and hops < MAX_HOPS:
        notes.append(message("explore.no_path_try_more", hops=hops, most=MAX_HOPS))
    elif not results:
        notes.append(message("explore.no_path", hops=hops))
    if not search.complete:
        notes.append(message("explore.search_cut_short"))
    return Paths(results, search.complete, notes=notes)


def _result(path: ScoredPath, entities: dict[int, Entity], facts: dict[tuple[int, int], list[Fact]], lang: str) -> Path:
    """Several facts may join two entities: a direct path gives them all, and a longer one the shortest named."""
    stops = [Named(entities[node].id, entities[node].name(lang)) for node in path.nodes]
    steps = [facts[edge] for edge in pairwise(path.nodes)]
    shown = (
        steps[0] if len(steps) == 1 else [min(step, key=lambda fact: len(fact.relation_name)) for step in steps if step]
    )
    text = joined(list(dict.fromkeys(sentence(fact, lang) for fact in shown)), lang)
    product = " × ".join(f"{name} {value:.3g}" for name, value in path.factors.items())
    reasons = [Reason("path", product, path.score, shown)]
    return Path(" > ".join(stop.id for stop in stops), text, path.score, reasons, stops, shown, path.factors)


def hub_size(entities: int) -> float:
    """The number of neighbours past which an entity of a graph of this size is a hub."""
    return min(max(MIN_HUB_DEGREE, HUB_SHARE * entities), limits.HUB_DEGREE)


def _diverse(ranked: list[ScoredPath], k: int) -> list[ScoredPath]:
    """Up to k paths, in their order: first those whose inner entities are all new, then those with any new one."""
    picked: set[tuple[int, ...]] = set()
    seen: set[int] = set()
    for path in ranked:
        if len(picked) < k and seen.isdisjoint(path.nodes[1:-1]):
            picked.add(path.nodes)
            seen.update(path.nodes[1:-1])
    # Where every path passes one entity, the paths may still differ in the rest.
    for path in ranked:
        if len(picked) < k and not seen.issuperset(path.nodes[1:-1]):
            picked.add(path.nodes)
            seen.update(path.nodes[1:-1])
    return [path for path in ranked if path.nodes in picked]
