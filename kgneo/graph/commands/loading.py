"""The commands that put data in and take it out."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Unpack

from kgneo.graph.base import Base
from kgneo.graph.declaring import WRITES, Argument, Option, Pairs, Texts, command
from kgneo.graph.options import Reading, Tables, Yes
from kgneo.ingest.options import many, pairs, read_options
from kgneo.results import Adopted, Loaded, Report

Triples = Annotated[Tables, Option("Columns: head, relation, tail.", "FILE")]
Attributes = Annotated[Tables, Option("Columns: head, relation, tail; the tail is a plain value.", "FILE")]
Isa = Annotated[Texts, Option("A relation that means 'is a kind of'.", "RELATION")]


class LoadReading(Reading, total=False):
    relation_column: Annotated[Texts, Option("A column of --entities that names other entities.", "COLUMN")]
    entity_type: Annotated[str | None, Option("A type for every row of --entities.", "NAME")]
    relation: Annotated[str | None, Option("The relation of --triples that have no such column.", "NAME")]
    id_space: Annotated[Pairs, Option("The type whose ids a column holds, or none.", "COLUMN=TYPE")]
    time_zone: Annotated[str | None, Option("Of the log's times, such as Asia/Shanghai. It is remembered.", "ZONE")]


class LoadingCommands(Base):
    """Put data in and take it out"""

    @command(WRITES, "load --entities entities.csv --triples facts.tsv.gz", slow=True)
    def load(
        self,
        folder: Annotated[
            str | Path | None,
            Argument("Stands for its tables: a database's, or entities.*, triples.* and so on."),
        ] = None,
        *,
        entities: Annotated[
            Tables, Option("Columns: id, name, aliases, types, description, and attributes.", "FILE")
        ] = (),
        triples: Triples = (),
        attributes: Attributes = (),
        relations: Annotated[Tables, Option("Columns: id, name, aliases.", "FILE")] = (),
        documents: Annotated[Tables, Option("Columns: id, text.", "FILE")] = (),
        events: Annotated[
            Tables, Option("Columns: user, item, action, time, value, query, dwell, session.", "FILE")
        ] = (),
        rdf: Annotated[Tables, Option("N-Triples, Turtle, RDF/XML, JSON-LD, N-Quads or TriG.", "FILE")] = (),
        source: Annotated[str | None, Option("Who gives these rows.  [default: each file is a source]", "NAME")] = None,
        replace: Annotated[bool, Option("Also remove what the source gave before and no longer gives.")] = False,
        isa: Isa = (),
        base: Annotated[str | None, Option("The base of relative IRIs in RDF.", "IRI")] = None,
        dry_run: Annotated[bool, Option("Show how the files would be read, and write nothing.")] = False,
        yes: Yes = False,
        **reading: Unpack[LoadReading],
    ) -> Loaded:
        """Add files to the graph: CSV, TSV, JSON Lines, Parquet, xlsx or RDF.

        In Python a table is a path, a pandas or Arrow table, a list of dicts, or a list of these; and `column` may
        be a dict, such as `{"head": "drug"}`.
        """
        from kgneo.ingest.stage import Stage
        from kgneo.loading import load
        from kgneo.loading.stored_graph import StoredGraph

        given = zip(load.KINDS, (entities, triples, attributes, relations, documents, events), strict=True)
        options = read_options(reading)
        inputs = load.gather(folder, {**dict(given), "rdf": rdf}, options)
        stored = None if dry_run else StoredGraph(lambda: self.store)
        with closing(Stage()) as stage:
            reports = load.check(stage, inputs, options, source, base, stored)
            if dry_run:
                return load.preview(stage, reports)
            return load.load(self.db, self._connected, stage, reports, replace, yes, many(isa))

    @command(WRITES, "adopt --name Movie=title --exclude User", slow=True)
    def adopt(
        self,
        *,
        id: Annotated[Pairs, Option("The property that identifies a label's nodes.", "LABEL=PROPERTY")] = (),
        name: Annotated[Pairs, Option("The property that names them.", "LABEL=PROPERTY")] = (),
        aliases: Annotated[Pairs, Option("The property with their other names.", "LABEL=PROPERTY")] = (),
        description: Annotated[Pairs, Option("The property that describes them.", "LABEL=PROPERTY")] = (),
        exclude: Annotated[Texts, Option("Leave out a label, or hide a property.", "LABEL|[LABEL.]PROPERTY")] = (),
        include: Annotated[Texts, Option("Take a label back, or show a property.", "LABEL|[LABEL.]PROPERTY")] = (),
        isa: Isa = (),
        dry_run: Annotated[bool, Option("Show the proposal, and write nothing.")] = False,
    ) -> Adopted:
        """Work on a graph that is already in Neo4j. All that is added starts with Kg, KG_ or kg_.

        In Python a choice may be a dict, such as `name={"Movie": "title"}`.
        """
        from kgneo.loading.adopt import Choices, adopt

        given = {"id": id, "name": name, "aliases": aliases, "description": description}
        properties = {role: pairs(choice, f"--{role} LABEL=PROPERTY") for role, choice in given.items()}
        adopted = adopt(self.store, Choices(properties, many(exclude), many(include), many(isa)), dry_run)
        if not dry_run:
            self._loaded()  # Takes what is newly hidden out of the models.
        return adopted

    @command(WRITES, "remove --triples wrong-facts.csv")
    def remove(
        self,
        entity: Annotated[str | None, Argument("The entity to delete, by id or name.")] = None,
        *,
        alias: Annotated[Texts, Option("Remove only this alias of the entity.", "TEXT")] = (),
        triples: Triples = (),
        attributes: Attributes = (),
        wrong: Annotated[bool, Option("Remove the facts that a person judged wrong.")] = False,
        yes: Yes = False,
        **reading: Unpack[Reading],
    ) -> Report:
        """Delete an entity with its facts, an alias, or the rows that a file lists."""
        from kgneo.audit.judgements import wrong_facts
        from kgneo.loading import load, remove

        inputs = load.gather(None, {"triples": triples, "attributes": attributes})
        if wrong:
            inputs = {**inputs, "triples": [*inputs["triples"], wrong_facts(self._loaded())]}
        return remove.remove(self._loaded(), entity, many(alias), inputs, read_options(reading), yes)

    @command(WRITES, "clean --all", slow=True)
    def clean(
        self,
        *,
        all: Annotated[bool, Option("Remove all that kgneo added, and leave a plain graph.")] = False,
        yes: Yes = False,
    ) -> Report:
        """Remove the scores and indexes, which `build` and other commands can make again."""
        from kgneo.loading.clean import clean

        return clean(self.store, all, yes)

    @command(WRITES, "export out/", slow=True)
    def export(
        self,
        folder: Annotated[str | Path, Argument("Where to write the files.")],
        *,
        format: Annotated[str, Option("The format of the files.", choices=("csv", "jsonl"))] = "csv",
        yes: Yes = False,
    ) -> Report:
        """Write facts and scores to a folder that `load` reads back."""
        from kgneo.loading.export import export

        return export(self._loaded(), Path(folder).expanduser(), format, yes)
