"""Rows with one head, relation and tail, and different properties."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgneo.loading.fact_rows import Relationship, distinct_rows, match, signature_of

POSTS = [["adviser", 1997], ["chairman", 1976], ["chairman", 2011]]


def served(*posts):
    return [{"head": "Jo", "relation": "served", "tail": "Acme", "role": role, "year": year} for role, year in posts]


@pytest.fixture
def posts(cypher):
    return lambda: cypher("MATCH ()-[r:served]->() RETURN r.role, r.year ORDER BY r.role, r.year")


def test_each_row_keeps_its_properties_together(graph, posts, cypher, snapshot):
    assert graph.load(triples=served(*POSTS, POSTS[0], (None, None))).counts["facts added"] == 3
    assert posts() == POSTS
    assert cypher("MATCH (a)-[r]->() WHERE r.role = 'adviser' AND r.year = 2011 RETURN a.name") == []
    before = snapshot(graph)
    graph.load(triples=served(*POSTS[::-1]))
    assert snapshot(graph) == before


def test_a_source_changes_only_its_own_rows(graph, posts, cypher):
    for _ in range(2):
        graph.load(triples=served(POSTS[0], POSTS[1]), source="a")
        graph.load(triples=served(POSTS[1], POSTS[2]), source="b")
    assert cypher("MATCH ()-[r]->() RETURN r.kg_sources ORDER BY r.role, r.year") == [[[1]], [[1, 2]], [[2]]]
    counts = graph.load(triples=served(("adviser", 1998)), source="a", replace=True).counts
    assert (counts["facts changed"], counts["facts added"]) == (1, 0)
    assert posts() == [["adviser", 1998], *POSTS[1:]]
    graph.load(triples=served((None, None)), source="b", replace=True, yes=True)
    assert posts() == [["adviser", 1998], [None, None]]
    assert [fact.properties for fact in graph.show("Jo").facts] == [{"role": "adviser", "year": 1998}]


def test_a_filled_cell_makes_no_second_fact_and_a_changed_one_loses_nothing(graph, posts):
    for post in ((None, None), ("chairman", None), ("chairman", 1976), ("chairman", None)):
        assert graph.load(triples=served(post), source="a").notes == []
    assert posts() == [POSTS[1]]
    assert "--replace" in graph.load(triples=served(POSTS[2]), source="a").notes[0]
    assert posts() == POSTS[1:]


def test_a_relationship_made_outside_kgneo_keeps_its_values(graph, posts, cypher):
    graph.load(entities=[{"id": "Jo"}, {"id": "Acme"}])
    cypher("MATCH (a {kg_id: 'Jo'}), (b {kg_id: 'Acme'}) CREATE (a)-[:served {role: 'adviser', year: 1997}]->(b)")
    graph.load(triples=served(("adviser", None), POSTS[1]), source="a")
    assert posts() == POSTS[:2]
    graph.load(triples=served(POSTS[2]), source="a", replace=True, yes=True)
    assert posts() == [POSTS[0], POSTS[2]]


def test_counts_and_cards_have_every_row_and_scores_take_them_as_one(suite, graph, triples, tmp_path, posts):
    others = triples("Al served Acme", "Jo served Zenith", "Al knows Jo", "Acme subclass_of Firm")

    def scored():
        graph.build()
        answers = [graph.paths("Jo", "Acme"), graph.similar("Jo"), graph.related("Jo"), graph.suggest(["Jo"])]
        lists = [[(result.id, result.score, result.reasons) for result in answer] for answer in answers]
        return lists, graph.show("Jo").scores, graph.describe("Jo").text, graph.audit().facts

    graph.load(triples=served(POSTS[0]) + others)
    single = scored()
    suite.empty().load(triples=served(*POSTS) + others)
    assert scored() == single
    assert graph.status().counts["facts"] == graph.build().counts["facts"] == 7
    assert [value.id for value in graph.search("Jo served").answer.values].count("Acme") == 1

    card = graph.show("Jo")
    assert [list(fact.properties.values()) for fact in card.facts if fact.tail == "Acme"] == POSTS
    assert card.fact_counts["served"] == 4
    assert [fact.tail for fact in graph.show("Jo", k=2).facts if fact.relation == "served"] == ["Acme", "Zenith"]

    assert graph.export(tmp_path).counts["triples.csv"] == 7
    assert graph.load(tmp_path).counts["facts added"] == 0
    suite.empty().load(tmp_path)
    assert [post for post in posts() if post[0]] == POSTS


def test_a_new_row_shares_the_audits_verdict(graph, cypher):
    graph.load(triples=served(POSTS[0]))
    cypher("MATCH ()-[r]->() SET r.kg_probability = 0.25")
    graph.load(triples=served(POSTS[1]), source="more")
    assert cypher("MATCH ()-[r]->() RETURN r.kg_probability") == [[0.25], [0.25]]


def test_remove_takes_the_rows_that_are_listed(graph, posts, triples):
    graph.load(triples=served(*POSTS))
    listed = [row | {"why": "a typo"} for row in served(POSTS[1], ("adviser", 1900))]
    report = graph.remove(triples=listed, yes=True)
    assert (report.counts["facts removed"], report.notes) == (1, ["1 rows matched nothing in the graph."])
    assert posts() == [POSTS[0], POSTS[2]]
    assert graph.remove(triples=triples("Jo served Acme"), yes=True).counts["facts removed"] == 2


ROWS = st.lists(st.dictionaries(st.sampled_from("xyz"), st.integers(1, 2)), min_size=1, max_size=4)


@given(st.lists(st.tuples(st.integers(1, 3), ROWS, st.booleans()), max_size=8))
def test_no_sequence_of_loads_invents_a_row_or_loses_a_value(loads):
    def load(stored, source, rows, replace):
        relationships = [
            Relationship(0, properties, sources - {source} if replace else set(sources))
            for properties, sources in stored
        ]
        new = match(distinct_rows((row, source) for row in rows), relationships)
        kept = [(old.properties if old.rewritten is None else old.rewritten, old.sources) for old in relationships]
        return [(properties, sources) for properties, sources in kept if sources] + [
            (row.properties, row.sources) for row in new
        ]

    stored, said = [], {}
    for source, rows, replace in loads:
        stored = load(stored, source, rows, replace)
        assert load(stored, source, rows, replace) == stored
        assert len({signature_of(properties) for properties, _ in stored}) == len(stored)
        said[source] = rows if replace else said.get(source, []) + rows
        for giver, given_rows in said.items():
            own = [properties for properties, sources in stored if giver in sources]
            assert all(properties in given_rows for properties in own)
            values = {item for properties in own for item in properties.items()}
            assert values == {item for row in given_rows for item in row.items()}
