"""`Graph`: one thin method for each command. Features are imported when first used, to keep start-up short."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgneo.ingest.options import check_k, language_of, many, pairs, read_options
from kgneo.results import (
    Adopted,
    Audit,
    Card,
    Checked,
    Concept,
    Critique,
    Description,
    Link,
    Loaded,
    Parent,
    Paths,
    Profile,
    Proposal,
    Push,
    Recommendations,
    RelationGraph,
    Report,
    Result,
    Results,
    Search,
    Similarity,
    Status,
    Suggestions,
    Topic,
    Trending,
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

    def _loaded(self, k: int = 1, trusted: bool = False) -> Store:
        check_k(k)
        self.store.require_graph()
        if trusted:
            self.store.wary().refresh()
        return self.store.wary() if trusted else self.store

    def _any(self, k: int = 1) -> Store:
        """For what works on an empty graph too."""
        check_k(k)
        self.store.refresh()
        return self.store

    def _for(self, task: str) -> Store:
        return self._any() if task == "concept" else self._loaded()

    def _selection(self, type: Texts, where: Texts) -> Selection:
        from kgneo.link.selection import select

        return select(self.store, many(type), many(where))

    def each(
        self, command: str, rows: Iterable[Any], *, scheduler: str | None = None, **options: Any
    ) -> Iterator[dict[str, Any]]:
        """As `--input`: a command's JSON object, or an `error`, for each dict of its arguments, in order."""
        from kgneo.batch import each

        return each(self, command, rows, options, scheduler)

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
        events: Any = (),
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

        given = zip(load.KINDS, (entities, triples, attributes, relations, documents, events), strict=True)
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

    def build(self, *, force: bool = False, set: Pairs = (), weight: Pairs = ()) -> Report:
        """Bring indexes, scores and models up to date. `set` changes the log's rules, and `weight` its actions'."""
        from kgneo.maintain.build import build

        return build(self._loaded(), force, pairs(set, "--set RULE=NUMBER"), pairs(weight, "--weight ACTION=NUMBER"))

    def record(
        self,
        user: str,
        item: str | None = None,
        *,
        action: str | None = None,
        time: Any = None,
        value: float | None = None,
        query: str | None = None,
        dwell: float | None = None,
        session: str | None = None,
        event_id: str | None = None,
        target_user: str | None = None,
    ) -> Report:
        """Record one event, by default a click now. It counts in the user's next recommendations."""
        event = {name: one for name, one in locals().items() if name != "self"}
        from kgneo.behaviour.record import record

        return record(self._loaded(), event)

    def serve(
        self, *, host: str = "127.0.0.1", port: int = 8000, token: str | None = None, workers: int | None = None
    ) -> None:
        """Serve the HTTP API and the page, until interrupted."""
        from kgneo.web.serve import serve

        serve(self.db, host, port, token, workers)

    def forget(self, *, user: Texts = (), before: Any = None, yes: bool = False) -> Report:
        """Delete users' events, or those before a time, and rebuild all that came from them."""
        from kgneo.maintain.forget import forget

        return forget(self._loaded(), many(user), before, yes)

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

    def search(
        self, text: str, *, with_: Texts = (), trusted: bool = False, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Search:
        """Answer a question if the graph surely can, and rank entities. `with_` adds `related` or `topics`."""
        from kgneo.search.search import search

        return search(self._loaded(k, trusted), text, k, self._selection(type, where), many(with_))

    def complete(self, text: str, *, k: int = 10, type: Texts = (), where: Texts = ()) -> Results[Result]:
        """The entities whose name starts with the text."""
        from kgneo.search.completion import complete

        return complete(self._loaded(k), text, k, self._selection(type, where))

    def show(
        self, entity: str, *, language: str | None = None, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Card:
        """An entity's card, with up to `k` facts for each relation."""
        from kgneo.search.card import card

        return card(self._loaded(k), entity, k, self._selection(type, where), language_of(language))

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
        trusted: bool = False,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Paths:
        """How two entities connect. The filter applies to the entities between them."""
        from kgneo.explore.paths import paths

        return paths(self._loaded(k, trusted), entity, other, hops, method, write, k, self._selection(type, where))

    def draw(
        self, text: str, *, output: str | Path | None = None, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> RelationGraph:
        """The relation graph of an entity or a search. `output` is an SVG file to draw it in."""
        from kgneo.search.relation_graph import draw

        return draw(self._loaded(k), text, output, k, self._selection(type, where))

    def trending(
        self,
        at: Any = None,
        *,
        method: str = "default",
        trend: str | None = None,
        language: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Trending:
        """The hottest items, from the events before `at`. `trend` keeps to those rising, steady or falling."""
        from kgneo.behaviour.trending import trending

        return trending(self._loaded(k), at, method, trend, k, self._selection(type, where), language_of(language))

    def topics(
        self,
        text: str | None = None,
        *,
        method: str = "default",
        count: int | None = None,
        items: int | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Topic]:
        """The hottest topics, or the hot ones near a query. `items` limits how many each lists."""
        from kgneo.topics.topics import topics

        return topics(self._loaded(k), text, method, count, items, k, self._selection(type, where))

    def concept(self, query: str, titles: Texts = (), *, method: str = "default", k: int = 10) -> Concept:
        """The concept that a query and its clicked titles express. It needs nothing to be loaded."""
        from kgneo.topics.concept import concept

        return concept(self._any(k), query, many(titles), method, k)

    def recommend(
        self,
        user: str | None = None,
        *,
        like: Texts = (),
        dislike: Texts = (),
        skip: Texts = (),
        all: bool = False,
        method: str = "default",
        diversity: float = 0,
        offset: int = 0,
        why_not: str | None = None,
        language: str | None = None,
        trusted: bool = False,
        scheduler: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Recommendations | Report:
        """Items for a user, or for someone who likes some items. With `all`, write every user's list to the graph."""
        from kgneo.recommend.recommend import Request, recommend

        request = Request(
            user, many(like), many(dislike), many(skip), method, diversity, offset, why_not, language_of(language)
        )
        if all:
            from kgneo.recommend.everyone import recommend_all

            return recommend_all(self._loaded(k, trusted), request, k, self._selection(type, where), scheduler)
        return recommend(self._loaded(k, trusted), request, k, self._selection(type, where))

    def critique(
        self,
        entity: str,
        say: Texts = (),
        *,
        user: str | None = None,
        skip: Texts = (),
        language: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Critique:
        """Items like this one, but for a remark such as `newer` or `not this director`."""
        from kgneo.recommend.critique import critique
        from kgneo.recommend.recommend import Request

        request = Request(user, skip=many(skip), language=language_of(language))
        return critique(self._loaded(k), entity, many(say), request, k, many(type), many(where))

    def profile(
        self,
        user: str | None = None,
        *,
        like: Texts = (),
        all: bool = False,
        write: bool = True,
        language: str | None = None,
        k: int = 10,
    ) -> Profile | Report:
        """A user's items, values and covering concepts, written to the graph. With `all`, every user's."""
        from kgneo.recommend.profile import profile, profile_all
        from kgneo.recommend.recommend import Request

        if all:
            return profile_all(self._loaded(k), k, language_of(language))
        return profile(self._loaded(k), Request(user, many(like), language=language_of(language)), k, write)

    def complements(
        self,
        entity: str,
        *,
        substitutes: bool = False,
        method: str = "default",
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Result]:
        """What is bought with an item; or, with `substitutes`, in its place."""
        from kgneo.recommend.complements import complements

        return complements(self._loaded(k), entity, substitutes, method, k, self._selection(type, where))

    def push(
        self,
        user: str | None = None,
        *,
        like: Texts = (),
        all: bool = False,
        language: str | None = None,
        k: int = 1,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Push]:
        """The item to push after a user's recent purchase, with its message."""
        from kgneo.recommend.push import push
        from kgneo.recommend.recommend import Request

        request = Request(user, many(like), language=language_of(language))
        return push(self._loaded(k), request, all, k, self._selection(type, where))

    def describe(self, entity: str, *, method: str = "default", language: str | None = None) -> Description:
        """An entity in words, from its facts."""
        from kgneo.describe.describe import describe

        return describe(self._loaded(), entity, method, language_of(language))

    def attach(
        self, text: str, description: str | None = None, *, k: int = 10, type: Texts = (), where: Texts = ()
    ) -> Results[Parent]:
        """The likeliest parents of a new term in the taxonomy."""
        from kgneo.ontology.attach import attach

        return attach(self._loaded(k), text, description, k, self._selection(type, where))

    def propose(self, *, k: int = 10) -> Results[Proposal]:
        """New terms from queries and titles, each with a parent. They are stored apart from the facts."""
        from kgneo.ontology.proposals import propose

        return propose(self._loaded(k), k)

    def accept(self, terms: Texts, *, parent: str | None = None, reject: bool = False) -> Report:
        """Make proposed terms concepts of the graph; or, with `reject`, stop proposing them."""
        from kgneo.ontology.proposals import accept

        return accept(self._loaded(), many(terms), parent, reject)

    def audit(
        self,
        *,
        method: str = "default",
        threshold: str | None = None,
        importance: str = "uniform",
        sample: int | None = None,
        output: str | Path | None = None,
        labels: Any = None,
        report: str | Path | None = None,
        last: bool = False,
        scheduler: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
        **reading: Any,
    ) -> Audit:
        """Estimate the graph's accuracy and list the most suspect facts; or draw a `sample`, or read its `labels`."""
        from kgneo.audit.audit import Request, audit

        request = Request(method, threshold, importance, sample, output, labels, report, last, scheduler)
        return audit(self._loaded(k), request, read_options(reading), k, self._selection(type, where))

    def check(self, head: str, relation: str, tail: str) -> Checked:
        """How likely a fact is, whether or not the graph has it."""
        from kgneo.audit.check import check

        return check(self._loaded(), head, relation, tail)

    def judge(self, head: str, relation: str, tail: str, *, right: bool) -> Report:
        """Record a person's verdict on a fact."""
        from kgneo.audit.check import judge

        return judge(self._loaded(), head, relation, tail, right)

    def train(self, task: str, *, labels: Any = None, method: str = "default", **reading: Any) -> Report:
        """Learn from labelled rows, or from the graph and its log, and store the model in the graph."""
        from kgneo.evaluate.labels import Given
        from kgneo.evaluate.tasks import train

        return train(self._for(task), task, Given(labels, read_options(reading), method))

    def evaluate(self, task: str, *, labels: Any = None, method: str = "default", **reading: Any) -> Report:
        """Measure a command against labelled rows, or on a held-out part of the graph and its log."""
        from kgneo.evaluate.labels import Given
        from kgneo.evaluate.tasks import evaluate

        return evaluate(self._for(task), task, Given(labels, read_options(reading), method))
