"""The sets of questions that plans are fitted to and measured on, and the graphs that they are asked of.

`graphs/` holds small invented graphs of different fields. They and their questions are model-written, with no sight
of kgneo's code or lexicon, and their answers were computed from the data.
"""

import csv
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import datasets

import kgneo

GRAPHS = Path(__file__).with_name("graphs")
# Nothing is fitted to these, or mended for them.
HELD_OUT = "animals basketball family games hospital library museum realty tea wine".split()
CREATE_NODE = "CREATE (n:$($label)) SET n = $properties RETURN elementId(n)"
CREATE_FACT = """MATCH (a), (b) WHERE elementId(a) = $head AND elementId(b) = $tail
CREATE (a)-[r:$($relation)]->(b) SET r = $properties"""


class QuestionSet(NamedTuple):
    """Rows have `text`, and either `answer` or `entity` and `relation`."""

    name: str
    graph: str
    rows: list[dict]


def small_sets(names):
    for name in names:
        files = sorted((GRAPHS / name).glob("*questions.tsv"))
        yield QuestionSet(name, name, [row for path in files for row in datasets.rows(path)])


def development_graphs():
    return sorted(folder.name for folder in GRAPHS.iterdir() if folder.name not in HELD_OUT)


def answered_sets(data, odd):
    """One half of each public set whose questions have answers."""
    everyday = datasets.half(datasets.rows(data / "everyday-questions" / "questions.tsv"), odd)
    for graph in dict.fromkeys(row["graph"] for row in everyday):
        yield QuestionSet(f"everyday, {graph}", graph, [row for row in everyday if row["graph"] == graph])
    for name in ("neo4j-movies", "pathquestion", "nlpcc-mh"):
        yield QuestionSet(name, name, datasets.half(datasets.rows(data / name / "questions.tsv"), odd))


@contextmanager
def graph_named(data, name):
    """A set's graph, loaded and built. The small ones take turns in one managed graph."""
    if not (GRAPHS / name).is_dir() and name != "neo4j-movies":
        with datasets.graph_of(data, name) as graph:
            yield graph
        return
    with kgneo.connect(graph="bench-small") as graph:
        with graph.store.session() as session:
            session.run("MATCH (n) DETACH DELETE n").consume()
        if name == "neo4j-movies":
            create_movies(graph, data / name)
            graph.adopt()
        else:
            graph.load(**{kind: GRAPHS / name / f"{kind}.tsv" for kind in ("entities", "triples", "attributes")})
        graph.build()
        yield graph


def create_movies(graph, folder):
    """As Neo4j's tutorial creates it, by plain Cypher: a film has a `title`, and a person a `name`."""

    def table(name):
        with (folder / name).open(encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream))

    def properties(row, **kinds):
        return {name: convert(row[name]) for name, convert in kinds.items() if row[name]}

    with graph.store.session() as session:
        nodes = {}
        for row in table("nodes.csv"):
            own = {"title" if row["label"] == "Movie" else "name": row["name"]}
            own |= properties(row, born=int, released=int, tagline=str)
            nodes[row["id"]] = session.run(CREATE_NODE, label=row["label"], properties=own).single()[0]
        for row in table("relationships.csv"):
            own = properties(row, roles=lambda roles: roles.split("|"), rating=int, summary=str)
            ends = {"head": nodes[row["head"]], "tail": nodes[row["tail"]]}
            session.run(CREATE_FACT, relation=row["relation"], properties=own, **ends).consume()
