"""Graphs that released commits wrote open whole. `releases/write_graph.py` made them, from generated data."""

import base64
import datetime
import json
import lzma
from pathlib import Path

import pytest
from pytest import approx

from kgneo import InputError
from kgneo.store.writer import create_index, writing

RELEASES = ["0.1.0", "0.2.0"]
CREATE = """UNWIND $nodes AS row CREATE (n:$(row[0])) SET n = row[1] WITH collect(n) AS made
UNWIND $edges AS row WITH row, made[row[0]] AS a, made[row[1]] AS b CREATE (a)-[r:$(row[2])]->(b) SET r = row[3]"""
DECODERS = {"bytes": base64.b64decode, "Date": datetime.date.fromisoformat, "DateTime": datetime.datetime.fromisoformat}
POSTS = "MATCH ()-[r:served]->() RETURN r.role, r.since ORDER BY r.since"


def decoded(mapping):
    if len(mapping) == 1 and (kind := next(iter(mapping))) in DECODERS:
        return DECODERS[kind](mapping[kind])
    return mapping


@pytest.fixture
def restore(graph, cypher):
    """Put a release's nodes and relationships in the database, under the indexes that it had and no others."""

    def restore_release(version):
        packed = (Path(__file__).parent / "releases" / f"{version}.json.xz").read_bytes()
        release = json.loads(lzma.decompress(packed), object_hook=decoded)
        with writing(graph.store):
            pass
        cypher("MATCH (n) DELETE n")
        for name, constraint in cypher("SHOW INDEXES YIELD name, owningConstraint WHERE name STARTS WITH 'kg_'"):
            if name not in release["indexes"]:
                cypher(f"DROP {'CONSTRAINT' if constraint else 'INDEX'} {name}")
        if "kg_vectors" in release["indexes"]:
            create_index(graph.store, "kg_vectors")
        cypher(CREATE, nodes=release["nodes"], edges=release["edges"])
        graph.close()
        return release

    return restore_release


def write_inputs(release, folder):
    for name, text in release["files"].items():
        (folder / name).write_text(text, "utf-8")
    return folder


def same_ranking(results, expected):
    return [[result.id, approx(result.score, rel=1e-4)] for result in results] == expected


def check_graph(graph, answers):
    status = graph.status()
    assert status.counts.items() >= answers["counts"].items()
    assert (status.sources, status.models) == (answers["sources"], answers["models"])
    card = graph.show("西部片0")
    assert (card.id, card.types, card.description) == ("western-0", ["Film"], "A western of note.")
    assert {card.name, *card.aliases} == {"西部片0", "Amber Falcon", "Amber Falcon Story"}
    assert card.attributes == {"year": 1970, "released": datetime.date(1970, 5, 4)}
    assert card.documents == ["Ada Marsh shot it in one summer."]
    assert ("导演", "Ada Marsh") in [(fact.relation_name, fact.tail) for fact in card.facts]
    assert graph.show("Ada Marsh").attributes == {"height": 1.72, "retired": True}
    assert graph.show("Eve Stone").types == ["Critic"]
    # Only the trained ranking model puts a guide before its film.
    assert graph.search("Coral Heron")[0].id == answers["first for Coral Heron"]


def check_log_and_its_models(graph, answers):
    assert same_ranking(graph.similar("comedy-3", method="vectors", k=3), answers["vectors"])
    assert same_ranking(graph.recommend("u2", method="irgan", k=3), answers["irgan"])
    assert graph.concept("granite harbour pronto", ["all on granite harbour here"]).concept == answers["concept"]
    assert graph.audit(last=True).accuracy == approx(answers["accuracy"])
    assert graph.check("western-1", "P7", "Studio 1").probability == 0
    assert [result.id.split("-")[0] for result in graph.recommend("u2", k=3)] == ["thriller"] * 3
    assert graph.trending().results and graph.topics().results
    assert 0 < graph.push("u3")[0].score < 1
    assert graph.attach("Quartz Heron", "A comedy of note.").results


@pytest.mark.parametrize("version", RELEASES)
def test_a_release_opens_whole_before_and_after_a_build(graph, restore, version):
    answers = restore(version)["answers"]
    for step in (graph.status, graph.build):
        step()
        check_graph(graph, answers)
        if answers["counts"]["events"]:
            check_log_and_its_models(graph, answers)
    assert not graph.status().stale


@pytest.mark.parametrize("version", RELEASES)
def test_a_wording_that_a_release_learned_is_still_understood(graph, restore, version):
    question = "who bankrolled Coral Heron"
    expected = restore(version)["answers"][question]
    assert [value.id for value in graph.search(question).answer.values] == expected


@pytest.mark.parametrize("version", RELEASES)
def test_a_releases_files_are_still_its_sources(graph, restore, cypher, tmp_path, version):
    release = restore(version)
    answers, folder = release["answers"], write_inputs(release, tmp_path)
    assert cypher(POSTS) == [[["chairman", "adviser"], [1976, 1997, 2011]]]
    graph.load(folder)
    assert cypher(POSTS) == [["chairman", 1976], ["adviser", 1997], ["chairman", 2011]]
    status = graph.status()
    assert status.counts.items() >= (answers["counts"] | {"facts": answers["counts"]["facts"] + 2}).items()
    assert status.sources == answers["sources"]

    (folder / "triples.csv").write_text("head,relation,tail\nanother,file,altogether\n")
    with pytest.raises(InputError, match="--source"):
        graph.load(triples=folder / "triples.csv", replace=True, yes=True)
    (folder / "triples.csv").write_text(release["files"]["triples.csv"].replace("western-0,P7,Studio 0,,\n", ""))
    assert graph.load(folder, replace=True, yes=True).counts["facts removed"] == 1
    assert graph.status().sources == answers["sources"]
