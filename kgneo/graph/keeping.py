"""The methods of `Graph` that load, change, audit and learn."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any

from kgneo.graph.base import Base, Pairs, Texts
from kgneo.ingest.options import many, pairs, read_options
from kgneo.results import (
    Adopted,
    Audit,
    Checked,
    Loaded,
    Parent,
    Proposal,
    Report,
    Results,
    Status,
)


class Keeping(Base):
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
        from kgneo.loading import load

        given = zip(load.KINDS, (entities, triples, attributes, relations, documents, events), strict=True)
        inputs = load.gather(folder, {**dict(given), "rdf": rdf})
        with closing(Stage()) as stage:
            reports = load.check(stage, inputs, read_options(reading), source, base)
            if dry_run:
                return load.preview(stage, reports)
            return load.load(self.db, self._connected, stage, reports, replace, yes, many(isa))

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
        from kgneo.loading.adopt import Choices, adopt

        given = {"id": id, "name": name, "aliases": aliases, "description": description}
        properties = {role: pairs(one, f"--{role} LABEL=PROPERTY") for role, one in given.items()}
        return adopt(self.store, Choices(properties, many(exclude), many(include), many(isa)), dry_run)

    def build(
        self, *, force: bool = False, set: Pairs = (), weight: Pairs = (), scheduler: str | None = None
    ) -> Report:
        """Bring indexes, scores and models up to date. `set` changes the log's rules, and `weight` its actions'."""
        from kgneo.pipeline.build import build

        return build(
            self._loaded(), force, pairs(set, "--set RULE=NUMBER"), pairs(weight, "--weight ACTION=NUMBER"), scheduler
        )

    def status(self) -> Status:
        """What the graph holds, and whether `build` has work to do."""
        from kgneo.pipeline.build import status

        return status(self.store)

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
        from kgneo.events.record import record

        return record(self._loaded(), event)

    def forget(self, *, user: Texts = (), before: Any = None, yes: bool = False) -> Report:
        """Delete users' events, or those before a time, and rebuild all that came from them."""
        from kgneo.pipeline.forget import forget

        return forget(self._loaded(), many(user), before, yes, self.train)

    def remove(
        self,
        entity: str | None = None,
        *,
        alias: Texts = (),
        triples: Any = (),
        attributes: Any = (),
        wrong: bool = False,
        yes: bool = False,
        **reading: Any,
    ) -> Report:
        """Delete an entity, some of its aliases, the facts and values that tables list, or facts judged `wrong`."""
        from kgneo.audit.judgements import wrong_facts
        from kgneo.loading import load, remove

        inputs = load.gather(None, {"triples": triples, "attributes": attributes})
        if wrong:
            inputs = {**inputs, "triples": [*inputs["triples"], wrong_facts(self._loaded())]}
        return remove.remove(self._loaded(), entity, many(alias), inputs, read_options(reading), yes)

    def clean(self, *, all: bool = False, yes: bool = False) -> Report:
        """Remove what is derived; with `all`, every trace of kgneo."""
        from kgneo.loading.clean import clean

        return clean(self.store, all, yes)

    def export(self, folder: str | Path, *, format: str = "csv", yes: bool = False) -> Report:
        """Write facts and scores as files that `load(folder)` reads back."""
        from kgneo.loading.export import export

        return export(self._loaded(), Path(folder).expanduser(), format, yes)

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
        from kgneo.loading.rows import add_rows
        from kgneo.ontology.proposals import accept

        return accept(self._loaded(), many(terms), parent, reject, add_rows)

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
        from kgneo.ingest.labels import Given
        from kgneo.pipeline.tasks import train

        return train(self._for(task), task, Given(labels, read_options(reading), method))

    def evaluate(self, task: str, *, labels: Any = None, method: str = "default", **reading: Any) -> Report:
        """Measure a command against labelled rows, or on a held-out part of the graph and its log."""
        from kgneo.ingest.labels import Given
        from kgneo.pipeline.tasks import evaluate

        return evaluate(self._for(task), task, Given(labels, read_options(reading), method))
