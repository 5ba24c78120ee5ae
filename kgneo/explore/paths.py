"""`paths`: how two entities connect. The best paths, unlike one another, each as a sentence."""

import math
from itertools import pairwise

from kgneo import limits
from kgneo.errors import InputError
from kgneo.explore.path_search import PathSearch, Scored
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.wording import joined, sentence
from kgneo.linking.resolve import resolve_together
from kgneo.plans.selection import Selection
from kgneo.results import Fact, Named, Path, Paths, Reason
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, entity_count
from kgneo.store.writer import statement, writing

METHODS = ("default", "means", "literal")
MOST_HOPS = 4
FACTORS = ("specificity", "connectivity", "cohesiveness", "brevity")
# An entity joined to this share of the graph, and to at least this many entities, says little about any two.
HUB_SHARE = 0.05
HUB_LEAST = 30


def paths(
    store: Store, entity: str, other: str, hops: int, method: str, write: bool, k: int, selection: Selection
) -> Paths:
    if hops not in range(1, MOST_HOPS + 1):
        raise InputError(f"--hops is from 1 to {MOST_HOPS}, not {hops}.")
    method = chosen("--method", method, METHODS)
    notes: list[str] = []
    source, target = resolve_together(store, [entity, other], notes)
    if source.node == target.node:
        raise InputError(f"{entity!r} and {other!r} are the same entity, {source.entity.id}. Give two different ones.")
    found = between(store, source, target, hops, k, selection, language(entity + other), method)
    found.notes = notes + found.notes
    if write:
        rows = [[rank, one.score, [node.id for node in one.entities], one.name] for rank, one in enumerate(found, 1)]
        with writing(store) as writer:
            writer.write(statement("explore/write_paths", source=source.entity.id, target=target.entity.id, rows=rows))
    return found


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
    search = PathSearch(store, source, target, selection, method)
    literal = search.literal
    hub = math.inf if literal else hub_size(entity_count(store))
    # Several facts may join one pair, so an entity may have more facts than the hub size and not be a hub.
    scored = [one for one in search.run(hops, 3 * hub, 20 * k) if one.widest <= hub]
    if not scored and not literal:
        scored, k = search.run(hops, math.inf, 20), 1

    # Ties are broken by id, which is read only for the leading paths.
    scored.sort(key=lambda one: -one.score)
    entities = subgraph.entities(store, [node for one in scored[: 4 * k] for node in one.nodes])
    scored[: 4 * k] = sorted(scored[: 4 * k], key=lambda one: (-one.score, [entities[node].id for node in one.nodes]))
    best = scored[:k] if literal else _varied(scored, k)
    entities |= subgraph.entities(store, [node for one in best for node in one.nodes])
    facts = subgraph.facts_between(store, [pair for one in best for pair in pairwise(one.nodes)], lang)
    results = []
    for one in best:
        stops = [Named(entities[node].id, entities[node].name(lang)) for node in one.nodes]
        steps = [facts[pair] for pair in pairwise(one.nodes)]
        # Several facts may join two entities: a direct path tells them all, and a longer one the plainest.
        told = steps[0] if len(steps) == 1 else [min(step, key=_plainness) for step in steps if step]
        text = joined(list(dict.fromkeys(sentence(fact, lang) for fact in told)), lang)
        factors = dict(zip(FACTORS, one.factors, strict=True))
        product = " × ".join(f"{name} {value:.3g}" for name, value in factors.items())
        identity = " > ".join(stop.id for stop in stops)
        results.append(
            Path(identity, text, one.score, [Reason("path", product, one.score, told)], stops, told, factors)
        )
    notes = [] if results else [f"Found no path of up to {hops} hops." + " Try --hops 4." * (hops < MOST_HOPS)]
    if not search.complete:
        notes.append("The search was cut short: paths through the best connected entities were not all tried.")
    return Paths(results, search.complete, notes=notes)


def _plainness(fact: Fact) -> int:
    return len(fact.relation_name)


def hub_size(entities: int) -> float:
    return min(max(HUB_LEAST, HUB_SHARE * entities), limits.HUB_DEGREE)


def _varied(telling: list[Scored], k: int) -> list[Scored]:
    """First the paths whose entities are all new, then those that bring any new one."""
    picked: list[Scored] = []
    seen: set[int] = set()
    for one in telling:
        if len(picked) < k and seen.isdisjoint(one.nodes[1:-1]):
            picked.append(one)
            seen.update(one.nodes[1:-1])
    # Where every route passes one entity, the routes may still differ in the rest.
    for one in telling:
        if len(picked) < k and not seen.issuperset(one.nodes[1:-1]):
            picked.append(one)
            seen.update(one.nodes[1:-1])
    order = {one.nodes: at for at, one in enumerate(telling)}
    return sorted(picked, key=lambda one: order[one.nodes])
