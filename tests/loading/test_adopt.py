import pytest

from kgneo import ConfirmationError, InputError

MOVIES = """
CREATE (matrix:Movie {title: 'The Matrix', released: 1999, tagline: 'Wake up', pagerank: 7, kg_weight: 2}),
  (cloud:Movie {title: 'Cloud Atlas', released: 2012}),
  (keanu:Person {name: 'Keanu Reeves', born: 1964}), (hugo:Person {name: 'Hugo Weaving'}),
  (lana:Person {name: 'Lana Wachowski'}), (twin:Person {name: 'Hugo Weaving', born: 2001}), (:Person {born: 1}),
  (user:User {email: 'ann@example.org', password: 'hash'}), (:Entity {id: 1, name: 'Own entity'}), ({loose: true}),
  (keanu)-[:ACTED_IN {roles: ['Neo']}]->(matrix), (hugo)-[:ACTED_IN]->(matrix), (hugo)-[:ACTED_IN]->(cloud),
  (lana)-[:DIRECTED]->(matrix), (lana)-[:DIRECTED]->(cloud), (user)-[:RATED {stars: 5}]->(matrix)
"""


@pytest.fixture
def movies(graph, cypher):
    graph.clean(all=True, yes=True)
    cypher(MOVIES)
    return graph


def names(answer):
    return sorted(one.name for one in answer.values)


def test_a_dry_run_proposes_and_writes_nothing(movies, snapshot):
    before = snapshot(movies, skip=())
    labels = movies.adopt(dry_run=True).labels
    assert {label: (one["id"], one["name"]) for label, one in labels.items()} == {
        "Entity": ("id", "name"),
        "Movie": ("title", "title"),
        "Person": ("name", "name"),
        "User": (None, "name"),
    }
    with pytest.raises(InputError, match="Movie nodes have only"):
        movies.adopt(name="Movie=caption")
    assert snapshot(movies, skip=()) == before


def test_every_command_works_in_place_and_clean_leaves_no_trace(movies, snapshot, cypher):
    before, indexes = snapshot(movies, skip=()), cypher("SHOW INDEXES YIELD name")
    movies.adopt()
    assert names(movies.search("who directed the matrix").answer) == ["Lana Wachowski"]
    movies.build()
    assert names(movies.search("who acted in the matrix").answer) == ["Hugo Weaving", "Keanu Reeves"]
    assert names(movies.search("movies directed by Lana Wachowski", where="released>2000").answer) == ["Cloud Atlas"]
    assert movies.search("when was Keanu Reeves born").answer.values == [1964]
    assert movies.show("The Matrix").attributes == {"pagerank": 7, "released": 1999, "tagline": "Wake up"}
    assert movies.similar("The Matrix", type="Movie")[0].name == "Cloud Atlas"
    assert (
        movies.paths("Keanu Reeves", "Lana Wachowski", write=True)[0].name
        == "Keanu Reeves acted in The Matrix; Lana Wachowski directed The Matrix"
    )
    assert movies.status().counts["entities"] == 9
    with pytest.raises(ConfirmationError):
        movies.clean(all=True)
    movies.clean(all=True, yes=True)
    assert snapshot(movies, skip=()) == before
    assert cypher("SHOW INDEXES YIELD name") == indexes


def test_a_label_that_is_left_out_never_shows(movies, cypher):
    movies.adopt(name={"User": "email"})
    assert movies.link("ann@example.org").results
    movies.adopt(exclude="User")
    movies.build()
    assert cypher("MATCH (u:User) RETURN labels(u), size(keys(u))") == [[["User"], 2]]
    assert "^RATED" not in movies.show("The Matrix").fact_counts
    assert not movies.search("ann@example.org").results


def test_build_takes_in_new_nodes_and_waits_with_a_new_label(movies, cypher):
    movies.adopt()
    movies.build()
    cypher(
        "MATCH (k {name: 'Keanu Reeves'}) "
        "CREATE (k)-[:ACTED_IN]->(:Movie {title: 'John Wick'})<-[:MADE]-(:Studio {name: 'Summit'})"
    )
    assert "new nodes" in movies.status().stale_parts
    report = movies.build()
    assert report.counts["nodes adopted"] == 1
    assert "Studio (1)" in report.notes[-1]
    assert (movies.status().stale, movies.status().notes) == (False, report.notes[-1:])
    assert {one.head_name for one in movies.show("john wick").facts} == {"Keanu Reeves"}
    movies.adopt()
    assert {one.head_name for one in movies.show("john wick").facts} == {"Keanu Reeves", "Summit"}


def test_loading_beside_a_graph_does_not_adopt_it(movies, cypher, triples):
    movies.load(entities=[{"id": "p", "types": "Person"}], triples=triples("p knows q"))
    movies.build()
    assert cypher("MATCH (n:KgEntity) RETURN count(n)") == [[2]]


def test_labels_that_number_alike_get_distinct_ids(graph, cypher):
    cypher("CREATE (:Book {id: 1, title: 'Emma', isbn: 'x1'}), (:Author {id: 1, fullName: 'Jane Austen'})")
    graph.adopt()
    assert [graph.show(one).id for one in ("Emma", "Jane Austen")] == ["Book:1", "Author:1"]
    graph.adopt(id="Book=isbn")
    assert graph.show("Emma").id == "x1"


def test_files_add_to_adopted_nodes_without_harm(movies, cypher, triples):
    movies.adopt()
    movies.load(
        source="s",
        entities=[{"id": "The Matrix", "types": "Classic"}],
        attributes=[{"head": "The Matrix", "relation": "title", "tail": "Dr"}],
    )
    assert cypher("MATCH (m:Movie:Classic) RETURN m.title, m._title") == [["The Matrix", "Dr"]]
    movies.load(source="s", triples=triples("x r y"), replace=True, yes=True)
    card = movies.show("The Matrix")
    assert (card.types, len(card.facts), "title" in card.attributes) == (["Movie"], 4, False)


def test_build_gives_an_id_to_a_node_that_was_labelled_by_hand(graph, cypher, triples):
    graph.load(triples=triples("a r b"))
    cypher("MATCH (b {kg_id: 'b'}) CREATE (:KgEntity {name: 'Newcomer'})-[:r]->(b)")
    assert graph.similar("a", method="jaccard")[0].name == "Newcomer"
    graph.build()
    assert graph.show("newcomer").facts[0].tail == "b"


def test_a_date_before_the_year_one_is_shown_as_text(graph, cypher):
    cypher("CREATE (:Battle {name: 'Zama', fought: date('-0201-10-19'), began: datetime('-0201-10-19T06:30Z')})")
    graph.adopt()
    assert graph.show("Zama").attributes == {"began": "-0201-10-19T06:30:00Z", "fought": "-0201-10-19"}
