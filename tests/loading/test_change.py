"""Build, remove, clean and export."""

import pytest
from pytest import approx

from kgneo import ConfirmationError, InputError
from kgneo.loading import clean, remove
from kgneo.store import projection
from kgneo.store.writer import writing

OURS = ("KgGraph", "KgLock", "KgSource", "KgModel", "KgName", "KgLog")


def test_build_writes_scores_and_knows_what_is_stale(graph, cypher, triples):
    graph.load(triples=triples("a r b", "b r c", "c r a", "d r a"))
    assert graph.status().stale
    graph.build()
    scores = cypher("MATCH (n:KgEntity) RETURN n.kg_pagerank, n.kg_degree ORDER BY n.kg_id")
    assert [degree for _, degree in scores] == [3, 2, 2, 1]
    assert [rank for rank, _ in scores] == approx([0.332604, 0.320214, 0.309682, 0.0375], abs=1e-6)
    assert not graph.status().stale
    assert graph.build().counts["built"] == []
    cypher("MATCH (n {kg_id: 'a'}) SET n.name = 'Renamed'")
    assert "names" in graph.status().stale_parts
    assert "scores" not in graph.build().counts["built"]
    assert graph.link("renamed")[0].id == "a"
    cypher("MATCH ({kg_id: 'd'})-[r:r]->(), (b {kg_id: 'b'}), (d {kg_id: 'd'}) DELETE r CREATE (d)-[:r]->(b)")
    assert "scores" in graph.status().stale_parts


def test_no_facts_give_no_pagerank(graph, cypher):
    graph.load(entities=[{"id": "a"}, {"id": "b"}])
    assert "no PageRank" in graph.build().notes[0]
    assert cypher("MATCH (n:KgEntity) RETURN n.kg_pagerank, n.kg_degree") == [[None, 0]] * 2


def test_a_score_never_reaches_a_node_that_took_over_an_internal_id(graph, cypher, triples):
    graph.load(triples=triples("a r b", "b r c"))
    pulled = projection.pull(graph.store)
    cypher("MATCH (n {kg_id: 'b'}) SET n.kg_id = 'newcomer'")
    with writing(graph.store) as writer:
        writer.write(*projection.score_statements(pulled, {"kg_degree": pulled.degrees}))
    assert cypher("MATCH (n:KgEntity) RETURN n.kg_id, n.kg_degree ORDER BY n.kg_id") == [
        ["a", 1],
        ["c", 1],
        ["newcomer", None],
    ]


def test_a_pull_in_pages_equals_a_whole_one(demo, monkeypatch):
    whole = projection.pull(demo.store)
    monkeypatch.setattr(projection, "PAGE_FACTS", 100)
    assert projection.pull(demo.store).fingerprint == whole.fingerprint
    assert len(whole.heads) == demo.status().counts["facts"]


def test_removing_asks_first(own_demo, snapshot, triples):
    before = snapshot(own_demo)
    for arguments in (
        {"entity": "nolan"},
        {"entity": "apple", "alias": "苹果"},
        {"triples": triples("inception director nolan")},
    ):
        with pytest.raises(ConfirmationError):
            own_demo.remove(**arguments)
    with pytest.raises(InputError, match="2 entities are called"):
        own_demo.remove("红楼梦", yes=True)
    with pytest.raises(InputError, match="Did you mean Christopher Nolan"):
        own_demo.remove("Nolan", yes=True)
    assert snapshot(own_demo) == before


def test_remove(own_demo, triples, monkeypatch):
    monkeypatch.setattr(remove, "DELETE_BATCH", 3)
    report = own_demo.remove(
        triples=triples("inception starring hardy", "a b c"), attributes=triples("inception year 2010"), yes=True
    )
    assert report.counts == {"facts removed": 1, "values removed": 1}
    assert "1 rows matched nothing" in report.notes[0]
    own_demo.remove("Christopher Nolan", yes=True)
    own_demo.remove("inception", alias="全面启动", yes=True)
    card = own_demo.show("inception")
    assert {one.tail for one in card.facts} == {"dicaprio", "caine", "science-fiction"}
    assert (card.attributes, card.aliases) == ({"runtime": 148}, ["盗梦空间"])
    assert not own_demo.link("Christopher Nolan").results
    assert not own_demo.link("全面启动").results


def test_clean_removes_what_build_makes_again(own_demo, snapshot, cypher, monkeypatch):
    monkeypatch.setattr(clean, "DELETE_BATCH", 100)
    before = snapshot(own_demo, hide=("kg_ids",))
    own_demo.clean()
    assert cypher(
        "MATCH (n) WHERE n:KgName OR n:KgModel OR n.kg_pagerank > 0 OR (n)-[:KG_SIMILAR]-() RETURN count(n)"
    ) == [[0]]
    assert "kgneo build" in own_demo.search("Inception").notes[0]
    own_demo.build()
    own_demo.recommend(all=True)
    assert snapshot(own_demo, hide=("kg_ids",)) == before


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_loads_back_equal(own_demo, suite, snapshot, cypher, tmp_path, form):
    odd = {
        "id": "=1+1",
        "name": "'=cmd|x",
        "aliases": ["a|b", "-c"],
        "description": 'two\n"lines"',
        "name@de": "Eins",
        "description@de": ["eins", "zwei"],
    }
    own_demo.load(
        entities=[odd],
        triples=[
            {"head": "=1+1", "relation": "KG_x", "tail": "nolan", "note": ["p|q"], "roles": "a|b", "when": "2020-01-02"}
        ],
        documents=[{"id": "=1+1", "text": "+ a document"}],
    )
    cypher(
        "MATCH (n {kg_id: '=1+1'}) SET n.code = '12', n.odd = '03/04/2024', "
        "n.numbers = [1.5, -2.25], n._name = 'x', n.ok = true"
    )
    own_demo.clean()
    own_demo.build()
    before = snapshot(own_demo, OURS, hide=("kg_claims", "kg_sources", "kg_names", "kg_words"))
    assert own_demo.export(tmp_path, format=form).counts[f"scores.{form}"] == own_demo.status().counts["entities"]
    with pytest.raises(ConfirmationError):
        own_demo.export(tmp_path, format=form)
    assert form == "jsonl" or '"=' not in (tmp_path / "entities.csv").read_text("utf-8")
    suite.empty().load(tmp_path)
    own_demo.build()
    after = snapshot(own_demo, OURS, hide=("kg_claims", "kg_sources", "kg_names", "kg_words"))
    assert [set(one) ^ set(other) for one, other in zip(before, after, strict=True)] == [set(), set()]
