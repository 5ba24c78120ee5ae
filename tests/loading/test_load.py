import csv
import datetime
import io

import pytest

from kgneo import ConfirmationError, InputError, ServerError, limits

NAMES = ["甲\\乙比值", "O'Hara's sign", '"星光"大赛', 'a"b', "nan", "NA", "null", "None", "true"]
TOKENS = [
    "由...构成",
    "has part",
    "has_part",
    "Has Part",
    "a`b",
    "x\\u0060y",
    "/film/film/genre",
    "KG_SIMILAR",
    "KgEntity",
]


def facts(graph, entity):
    return sorted((one.head, one.relation, one.tail) for one in graph.show(entity, k=100).facts)


def test_the_graph_reads_naturally(graph, cypher, triples):
    entity = {
        "id": "f",
        "name": "Heat",
        "name_zh": "盗火线",
        "aliases": "a|b",
        "types": "Film",
        "year": "1995",
        "out": "1995-12-15",
    }
    graph.load(entities=[entity], triples=[{**triples("f director Mann")[0], "since": "1979"}])
    [row] = cypher(
        "MATCH (f:Film)-[r:director]->(p) RETURN f.name, f.`name@zh`, f.aliases, f.year, f.out, r.since, p.name"
    )
    assert row == ["Heat", "盗火线", ["a", "b"], 1995, datetime.date(1995, 12, 15), 1979, "Mann"]
    assert cypher("MATCH (g:KgGraph) RETURN g.kg_format") == [[1]]


def test_a_later_format_is_refused(graph, cypher, triples):
    graph.load(triples=triples("a r b"))
    cypher("MATCH (g:KgGraph) SET g.kg_format = 2")
    with pytest.raises(ServerError, match="Upgrade kgneo"):
        graph.search("a")


def test_loading_twice_changes_nothing_and_more_adds(graph, snapshot, triples):
    inputs = {
        "entities": [{"id": "a", "name": "A", "types": "T|U", "when": "2024-01-01T10:00:00+08:00", "size": "1.5|2"}],
        "triples": triples("a r b", "a r b", "b r a"),
        "attributes": triples("a colour red", "a colour 12"),
        "relations": [{"id": "r", "name": "knows"}],
        "documents": [{"id": "a", "text": "About A."}],
    }
    assert graph.load(**inputs).counts["facts added"] == 2
    before = snapshot(graph)
    assert graph.load(**inputs).counts == {"entities added": 0, "facts added": 0, "facts already known": 3}
    assert snapshot(graph) == before
    graph.load(triples=triples("a r c"))
    assert facts(graph, "a") == [("a", "r", "b"), ("a", "r", "c"), ("b", "r", "a")]


@pytest.mark.parametrize("form", ["csv", "tsv"])
def test_odd_names_are_stored_and_found_unchanged(graph, write, form):
    rows = [["id", "name"], *([f"e{at}", name] for at, name in enumerate(NAMES))]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    graph.load(entities=write(f"names.{form}", text.getvalue() if form == "csv" else "\n".join(map("\t".join, rows))))
    for at, name in enumerate(NAMES):
        assert graph.show(f"e{at}").name == name
        assert graph.search(name)[0].id == f"e{at}"


def test_odd_relations_and_types_stay_distinct(graph):
    graph.load(
        entities=[{"id": f"t{at}", "types": token} for at, token in enumerate(TOKENS)],
        triples=[{"head": f"t{at}", "relation": token, "tail": "hub"} for at, token in enumerate(TOKENS)],
    )
    graph.build()
    assert graph.status().counts["facts"] == len(TOKENS)
    for at, token in enumerate(TOKENS):
        assert graph.show(f"t{at}").types == [token]
        for condition in ({"type": token}, {"where": f"{token}=hub"}):
            assert [one.head for one in graph.show("hub", **condition).facts] == [f"t{at}"]


def test_ids_are_text(graph, write):
    ids = ["007", "7", "1.10", "1.1", "1e5", "100000"]
    graph.load(entities=write("ids.csv", "id\n" + "\n".join(ids)))
    assert [graph.show(one).id for one in ids] == ids


def test_attributes_overwrite_nothing(graph, triples):
    rows = triples("a id other", "a name Alias", "a _name under", "a kg_pagerank high", "a size 12", "a r b")
    graph.load(
        entities=[{"id": "a", "name": "A"}],
        attributes=[*rows[:-1], {"head": "a", "relation": "size", "tail": "about 12"}],
        triples=[{**rows[-1], "kg_sources": "mine"}],
    )
    graph.build()
    card = graph.show("a")
    assert (card.id, card.name) == ("a", "A")
    assert card.attributes == {
        "id": "other",
        "name": "Alias",
        "_name": "under",
        "kg_pagerank": "high",
        "size": ["12", "about 12"],
    }
    assert card.facts[0].properties == {"kg_sources": "mine"}
    assert 0 < card.scores["pagerank"] < 1


def test_a_bad_row_anywhere_writes_nothing(graph, cypher, write, triples):
    with pytest.raises(InputError, match=r"long.csv, line 3: the id has 9,000 characters"):
        graph.load(triples=triples("a r b"), documents=write("long.csv", f"id,text\na,ok\n{'x' * 9000},text\n"))
    assert cypher("MATCH (n) RETURN count(n)") == [[0]]


def test_the_longest_id_loads(graph):
    longest = "𠀀" * limits.ID_LENGTH
    graph.load(entities=[{"id": longest}], documents=[{"id": longest, "text": "x"}])
    assert graph.show(longest).id == longest


def test_too_many_relations_are_refused(graph, cypher):
    with pytest.raises(InputError, match="50,000 distinct relation names"):
        graph.load(triples=[{"head": "a", "relation": f"r{at}", "tail": "b"} for at in range(100_000)])
    assert cypher("MATCH (n) RETURN count(n)") == [[0]]


def test_literal_tails_get_a_warning(graph, triples):
    assert "--attributes" in graph.load(triples=triples("Heat year 1995"), dry_run=True).tables[0].notes[0]
    assert graph.load(triples=triples("1 knows 2"), dry_run=True).tables[0].notes == []


def test_a_catalogue_becomes_a_graph(graph, write):
    path = write(
        "films.csv",
        "movieId,Title,Director,Genres,Year\n1,Heat,Michael Mann,Crime|Drama,1995\n2,Ali,Michael Mann,Drama,2001\n",
    )
    graph.load(entities=path, relation_column=["director", "genres"], entity_type="Film")
    assert facts(graph, "Heat") == [
        ("1", "director", "Michael Mann"),
        ("1", "genres", "Crime"),
        ("1", "genres", "Drama"),
    ]
    assert [one.name for one in graph.search("films directed by Mann", where="year>2000").answer.values] == ["Ali"]
    with pytest.raises(InputError, match="--relation-column star"):
        graph.load(entities=path, relation_column="star")


def test_a_known_id_corrects_the_columns_given(graph):
    graph.load(
        entities=[
            {"id": "a", "name": "Pairs", "aliases": "Lutetia|Wrong", "types": "Town", "size": 1, "river": "Seine"}
        ]
    )
    graph.load(
        entities=[{"id": "a", "name": "Paris", "aliases": "Lutetia", "types": "City", "size": 2, "river": ""}],
        source="fix",
    )
    card = graph.show("Paris")
    assert (card.aliases, card.types, card.attributes) == (["Lutetia"], ["City"], {"river": "Seine", "size": 2})
    assert not graph.link("Wrong").results


def test_a_repeated_entity_loses_no_name(graph):
    graph.load(entities=[{"id": "a", "name": "One"}, {"id": "a", "name": "Two"}])
    card = graph.show("a")
    assert (card.name, card.aliases) == ("One", ["Two"])


def test_replace_removes_only_what_no_other_gives(graph, cypher, snapshot, triples):
    graph.load(
        source="nightly",
        entities=[{"id": "a", "name": "A", "aliases": "Old"}],
        triples=triples("a r shared", "a r gone", "a r kept", "a r edited"),
        attributes=triples("a tag shared", "a tag gone"),
        documents=[{"id": "a", "text": "old"}],
        relations=[{"id": "r", "name": "old name"}],
    )
    graph.load(source="other", triples=triples("a r shared"), attributes=triples("a tag shared"))
    cypher("MATCH (a {kg_id: 'a'}), (b {kg_id: 'edited'}) SET a.note = 'mine' CREATE (a)-[:mine]->(b)")
    graph.build()
    tonight = {
        "source": "nightly",
        "replace": True,
        "entities": [{"id": "a", "name": "A"}],
        "triples": triples("a r kept", "a r new"),
    }
    before = snapshot(graph)
    with pytest.raises(ConfirmationError, match="2 facts"):
        graph.load(**tonight)
    assert snapshot(graph) == before
    graph.load(**tonight, yes=True)
    card = graph.show("a")
    assert facts(graph, "a") == [("a", "mine", "edited"), ("a", "r", "kept"), ("a", "r", "new"), ("a", "r", "shared")]
    assert (card.aliases, card.attributes, card.documents) == ([], {"note": "mine", "tag": "shared"}, [])
    assert card.facts[1].relation_name == "r"
    assert cypher("MATCH (n:KgEntity) RETURN n.kg_id ORDER BY n.kg_id") == [
        ["a"],
        ["edited"],
        ["kept"],
        ["new"],
        ["shared"],
    ]
    after = snapshot(graph)
    graph.load(**tonight)
    assert snapshot(graph) == after


def test_replace_spares_what_was_there_before_the_source_gave_it(graph, cypher, triples):
    graph.load(source="base", triples=triples("a r b"))
    cypher("MATCH (a {kg_id: 'a'}), (b {kg_id: 'b'}) SET a.tag = 'mine' CREATE (a)-[:mine]->(b)")
    graph.load(source="feed", triples=triples("a mine b"), attributes=triples("a tag mine"))
    graph.load(source="feed", triples=triples("x r y"), replace=True)
    assert facts(graph, "a") == [("a", "mine", "b"), ("a", "r", "b")]
    assert graph.show("a").attributes == {"tag": "mine"}


def test_replace_refuses_an_export_with_no_rows(graph, write):
    graph.load(triples=write("f.csv", "head,relation,tail\na,r,b\n"))
    with pytest.raises(InputError, match="has no rows"):
        graph.load(triples=write("f.csv", "head,relation,tail\n"), replace=True, yes=True)


TURTLE = """@prefix : <http://example.org/v1.0/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:st.petersburg a :City ; rdfs:label "Saint Petersburg"@en, "圣彼得堡"@zh, "Sankt Petersburg"@de, "Leningrad"@en ;
  rdfs:comment "A port"@en ; :founded "1703-05-27"^^xsd:date ; :area 1439.5 ; :code "812" ; :mayor [ :age +60 ] .
:City rdfs:subClassOf :Place .
"""


def test_rdf_goes_where_it_belongs(graph, snapshot, write):
    path, base = write("city.ttl", TURTLE), "http://example.org/v1.0/"
    graph.load(rdf=path)
    before = snapshot(graph)
    graph.load(rdf=path)
    assert snapshot(graph) == before
    card = graph.show("圣彼得堡")
    assert (card.id, card.types, card.description) == (base + "st.petersburg", [base + "City"], "A port")
    assert sorted([card.name, *card.aliases]) == ["Leningrad", "Saint Petersburg", "Sankt Petersburg", "圣彼得堡"]
    assert card.attributes == {
        base + "area": 1439.5,
        base + "code": "812",
        base + "founded": datetime.date(1703, 5, 27),
    }
    assert graph.show(card.facts[0].tail).attributes == {base + "age": 60}
    assert graph.search("Leningrad", type="Place")[0].id == card.id
    assert graph.search("when was Saint Petersburg founded").answer.values == [datetime.date(1703, 5, 27)]


def test_bad_rdf_is_named_by_its_line(graph, write):
    with pytest.raises(InputError, match=r"bad.nt, line 2"):
        graph.load(rdf=write("bad.nt", "<a:a> <a:b> <a:c> .\n<a:a> <a:b> oops .\n"))
