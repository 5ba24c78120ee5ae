"""`draw`: an entity or a search's entities, those related to them, and the best paths between."""

from collections.abc import Callable
from pathlib import Path

from kgneo.errors import InputError
from kgneo.explore import paths, similar
from kgneo.language.fold import language
from kgneo.linking.resolve import named, resolve
from kgneo.plans.selection import Selection
from kgneo.queries import literal, query
from kgneo.results import Fact, Named, RelationGraph, Result, Search
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import neighbourhoods

PATHS_EACH = 2
MOST_NODES = 50


def draw(
    store: Store, text: str, output: str | Path | None, k: int, selection: Selection, search: Callable[[], Search]
) -> RelationGraph:
    """`search` gives the results for the text. It is called only when the text names no entity."""
    if output is not None and Path(output).suffix.lower() != ".svg":
        raise InputError(f"--output {output}: pictures are SVG, so end the name in .svg.")
    lang = language(text)
    notes: list[str] = []
    related: list[Result]
    if named(store, text):
        centre = resolve(store, text, notes)
        centres, related = [centre.entity.id], list(similar.nearest(store, centre, "default", k, selection, lang))
    else:
        found = search()
        related = [] if found.intent == "connection" else found.results
        centres = list(dict.fromkeys(one.id for one in found.links or related[:1]))
        if not centres:
            raise InputError(f"Nothing in the graph matches {text!r}, so there is nothing to draw.")
    related = [one for one in related if one.id not in centres][:MOST_NODES]
    entities = neighbourhoods(store, [*centres, *(one.id for one in related)])
    pairs = [(a, b, k) for at, a in enumerate(centres) for b in centres[at + 1 :] if not related]
    pairs += [(centre, one.id, PATHS_EACH) for one in related for centre in centres]
    routes = [
        (rank, path)
        for a, b, count in pairs
        for rank, path in enumerate(paths.between(store, entities[a], entities[b], 3, count, Selection(), lang))
    ]
    nodes = {one: Named(one, entities[one].entity.name(lang)) for one in centres}
    edges: dict[tuple[str, str, str], Fact] = {}
    # Every entity's best path goes in before any second one; a path that does not fit is dropped whole.
    for _, path in sorted(routes, key=lambda route: (route[0], len(route[1].entities) > 2, -route[1].score)):
        if len(nodes.keys() | {stop.id for stop in path.entities}) <= MOST_NODES:
            nodes |= {stop.id: stop for stop in path.entities}
            edges |= {(fact.head, fact.relation, fact.tail): fact for fact in path.facts}
    cypher = query("explore/browser", ids="[" + ", ".join(map(literal, nodes)) + "]")
    graph = RelationGraph(
        [one for one in related if one.id in nodes],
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
            raise InputError(f"Cannot write {output}: {error.strerror}.") from error
        graph.notes.append(f"Drew it in {output}.")
    return graph
