"""`draw`: an entity or a search's entities, those related to them, and the best paths between."""

from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from kgneo.errors import InputError
from kgneo.explore import paths, similar
from kgneo.language.fold import language
from kgneo.language.messages import message
from kgneo.linking.resolve import named, resolve
from kgneo.plans.selection import Selection
from kgneo.queries import literal, query
from kgneo.results import Fact, Named, RelationGraph, Result, Search
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import neighbourhoods

HOPS = 3
PATHS_PER_RESULT = 2
MAX_NODES = 50


def draw(
    store: Store, text: str, output: str | Path | None, k: int, selection: Selection, search: Callable[[], Search]
) -> RelationGraph:
    """`search` gives the results for the text. It is called only when the text names no entity."""
    if output is not None and Path(output).suffix.lower() != ".svg":
        raise InputError(message("explore.not_svg", path=output))
    lang = language(text)
    notes: list[str] = []
    related: list[Result]
    if named(store, text):
        centre = resolve(store, text, notes)
        centres, related = [centre.entity.id], list(similar.nearest(store, centre, "default", k, selection, lang))
    else:
        answer = search()
        related = [] if answer.intent == "connection" else answer.results
        centres = list(dict.fromkeys(entity.id for entity in answer.links or related[:1]))
        if not centres:
            raise InputError(message("explore.nothing_to_draw", text=text))
    related = [result for result in related if result.id not in centres][:MAX_NODES]
    entities = neighbourhoods(store, [*centres, *(result.id for result in related)])
    if related:
        pairs, paths_per_pair = [(centre, result.id) for result in related for centre in centres], PATHS_PER_RESULT
    else:
        pairs, paths_per_pair = list(combinations(centres, 2)), k
    ranked_paths = []
    for source, target in pairs:
        best = paths.between(store, entities[source], entities[target], HOPS, paths_per_pair, Selection(), lang)
        ranked_paths += list(enumerate(best))
    nodes = {centre: Named(centre, entities[centre].entity.name(lang)) for centre in centres}
    edges: dict[tuple[str, str, str], Fact] = {}
    # Every entity's best path goes in before any second one; a path that does not fit is dropped whole.
    for _, path in sorted(ranked_paths, key=lambda ranked: (ranked[0], len(ranked[1].entities) > 2, -ranked[1].score)):
        if len(nodes.keys() | {stop.id for stop in path.entities}) <= MAX_NODES:
            nodes |= {stop.id: stop for stop in path.entities}
            edges |= {(fact.head, fact.relation, fact.tail): fact for fact in path.facts}
    cypher = query("explore/browser", ids="[" + ", ".join(map(literal, nodes)) + "]")
    graph = RelationGraph(
        [result for result in related if result.id in nodes],
        centres,
        list(nodes.values()),
        list(edges.values()),
        cypher,
        notes=notes,
    )
    if output is not None:
        from kgneo.explore.picture import svg

        try:
            Path(output).expanduser().write_text(svg(graph), "utf-8")
        except OSError as error:
            raise InputError(message("explore.cannot_write", path=output, cause=error.strerror)) from error
        graph.notes.append(message("explore.drawn", path=output))
    return graph
