"""`Graph`: one thin method for each command. Features are imported when first used, to keep start-up short."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.options import many, pairs, read_options
from kgneo.results import (
    Adopted,
    Card,
    Link,
    Loaded,
    Paths,
    RelationGraph,
    Report,
    Result,
    Results,
    Search,
    Similarity,
    Status,
    Suggestions,
)
from kgneo.server.database import Database

if TYPE_CHECKING:
    from kgneo.link.selection import Selection
    from kgneo.store.connection import Store

# One text or several.
Texts = str | Sequence[str]
# A mapping, or texts of the form KEY=VALUE.
Pairs = Mapping[str, Any] | Texts


def connect(
    graph: str | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    home: str | Path | None = None,
) -> Graph:
    """The managed graph of that name; else the server at `uri` or NEO4J_URI; else the managed graph `default`.

    Nothing is started or reached until a method needs it.
    """
    return Graph(Database(graph, uri, username, password, database, home))


class Graph:
    """Each method is the command of the same name, and takes that command's options."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._store: Store | None = None
        self._connecting = threading.Lock()

    def __enter__(self) -> Graph:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A managed server keeps running."""
        store, self._store = self._store, None
        if store:
            store.close()

    @property
    def store(self) -> Store:
        with self._connecting:
            if self._store is None:
                from kgneo.store.connection import Store

                self._store = Store(self.db.credentials())
            return self._store

    def _loaded(self, k: int = 1) -> Store:
        if not isinstance(k, int) or not 0 < k <= limits.RESULTS:
            raise InputError(f"k must be a whole number from 1 to {limits.RESULTS:,}, not {k!r}.")
        self.store.require_graph()
        return self.store

    def _selection(self, type: Texts, where: Texts) -> Selection:
        from kgneo.link.selection import select

        return select(self.store, many(type), many(where))

    def demo(self) -> Graph:
        """Fill the managed graph `demo`, whichever graph this is, and return it."""
        from kgneo.demo import fill

        return fill(connect("demo", home=self.db.home))

    def load(
        self,
        folder: str | Path | None = None,
        *,
        entities: Any = (),
        triples: Any = (),
        attributes: Any = (),
        relations: Any = (),
        documents: Any = (),
        rdf: Any = (),
        source: str | None = None,
        replace: bool = False,
        isa: Texts = (),
        base: str | None = None,
        dry_run: bool = False,
        yes: bool = False,
        **reading: Any,
    ) -> Loaded:
        """Add tables: each a path, a pandas or Arrow table, a list of dicts, or a list of these.

        `reading` takes the options of `ReadOptions`, such as `column={"head": "drug"}`.
        """
        from kgneo.ingest.stage import Stage
        from kgneo.maintain import load

        given = zip(load.KINDS, (entities, triples, attributes, relations, documents), strict=True)
        inputs = load.gather(folder, {**dict(given), "rdf": rdf})
        with closing(Stage()) as stage:
            reports = load.check(stage, inputs, read_options(reading), source, base)
            if dry_run:
                return load.preview(stage, reports)
            return load.write(self.store, stage, reports, replace, yes, many(isa))

    def adopt(
        self,
        *,
        id: Pairs = (),
        name: Pairs = (),
        aliases: Pairs = (),
        description: Pairs = (),
        exclude: Texts = (),
        include: Texts = (),
        isa: Texts = (),
        dry_run: bool = False,
    ) -> Adopted:
        """Work on the graph that is already in the database. `name={"Movie": "title"}` overrules the proposal."""
        from kgneo.maintain.adopt import Choices, adopt

        given = {"id": id, "name": name, "aliases": aliases, "description": description}
        properties = {role: pairs(one, f"--{role} LABEL=PROPERTY") for role, one in given.items()}
        return adopt(self.store, Choices(properties, many(exclude), many(include), many(isa)), dry_run)

    def build(self, *, force: bool = False) -> Report:
        """Bring indexes, scores and models up to date with the facts."""
        from kgneo.maintain.build import build

        return build(self._loaded(), force)

    def status(self) -> Status:
        """What the graph holds, and whether `build` has work to do."""
        from kgneo.maintain.build import status

        return status(self.store)

    def remove(
        self,
        entity: str | None = None,
        *,
        alias: Texts = (),
        triples: Any = (),
        attributes: Any = (),
        yes: bool = False,
        **reading: Any,
    ) -> Report:
        """Delete an entity, some of its aliases, or the facts and attribute values that tables list."""
        from kgneo.maintain import load, remove

        inputs = load.gather(None, {"triples": triples, "attributes": attributes})
        return remove.remove(self._loaded(), entity, many(alias), inputs, read_options(reading), yes)

    def clean(self, *, all: bool = False, yes: bool = False) -> Report:
        """Remove what is derived; with `all`, every trace of kgneo."""
        from kgneo.maintain.clean import clean

        return clean(self.store, all, yes)

    def export(self, folder: str | Path, *, format: str = "csv", yes: bool = False) -> Report:
        """Write facts and scores as files that `load(folder)` reads back."""
        from kgneo.maintain.export import export

        return export(self._loaded(), Path(folder).expanduser(), format, yes)

    def link(
        self, text: str, mention: str | None = None, *, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Results[Link]:
        """The entities that a short text names, the main one first."""
        from kgneo.link.links import link

        return link(self._loaded(k), text, mention, k, self._selection(type, where))

    def search(self, text: str, *, with_: Texts = (), k: int = 10, type: Texts = (), where: Texts = ()) -> Search:
        """Answer a question if the graph surely can, and rank entities. `with_="related"` adds related ones."""
        from kgneo.search.search import search

        return search(self._loaded(k), text, k, self._selection(type, where), many(with_))

    def show(self, entity: str, *, k: int = 10, type: Texts = (), where: Texts = ()) -> Card:
        """An entity's card, with up to `k` facts for each relation."""
        from kgneo.search.card import card

        return card(self._loaded(k), entity, k, self._selection(type, where))

    def similar(
        self,
        entity: str,
        other: str | None = None,
        *,
        method: str = "default",
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Similarity:
        """How alike two entities are, or the entities most like one."""
        from kgneo.explore.similar import similar

        return similar(self._loaded(k), entity, other, method, k, self._selection(type, where))

    def related(
        self,
        entity: str,
        *,
        about: str | None = None,
        method: str = "default",
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Result]:
        """Entities of some type that go with this one, in the way that `about` describes."""
        from kgneo.explore.related import related

        return related(self._loaded(k), entity, about, method, k, self._selection(type, where))

    def suggest(
        self,
        entities: Texts,
        *,
        method: str = "default",
        posterior: str | None = None,
        granularity: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Suggestions:
        """More entities like the examples, and the concepts that explain them."""
        from kgneo.explore.suggest import Method, suggest

        chosen = Method.named(method, posterior, granularity)
        return suggest(self._loaded(k), many(entities), chosen, k, self._selection(type, where))

    def paths(
        self,
        entity: str,
        other: str,
        *,
        hops: int = 3,
        method: str = "default",
        write: bool = False,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Paths:
        """How two entities connect. The filter applies to the entities between them."""
        from kgneo.explore.paths import paths

        return paths(self._loaded(k), entity, other, hops, method, write, k, self._selection(type, where))

    def draw(
        self, text: str, *, output: str | Path | None = None, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> RelationGraph:
        """The relation graph of an entity or a search. `output` is an SVG file to draw it in."""
        from kgneo.search.relation_graph import draw

        return draw(self._loaded(k), text, output, k, self._selection(type, where))

    def train(self, task: str, *, labels: Any, **reading: Any) -> Report:
        """Learn from labelled rows, and store the model in the graph."""
        from kgneo.evaluate.tasks import train

        return train(self._loaded(), task, labels, read_options(reading))

    def evaluate(self, task: str, *, labels: Any, **reading: Any) -> Report:
        """Measure a command against labelled rows."""
        from kgneo.evaluate.tasks import evaluate

        return evaluate(self._loaded(), task, labels, read_options(reading))
