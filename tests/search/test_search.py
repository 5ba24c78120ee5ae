import datetime
from xml.etree import ElementTree

import pytest
from pytest import approx


def values(answer):
    return {getattr(one, "id", one) for one in answer.values}


@pytest.mark.parametrize(
    ("text", "entity", "relation", "inverse", "expected"),
    [
        ("红楼梦是谁写的", "red-chamber", "author", False, {"cao-xueqin"}),
        ("红楼梦的导演", "red-chamber-series", "director", False, {"wang-fulin"}),
        ("who directed inception", "inception", "director", False, {"nolan"}),
        ("films directed by Cameron", "cameron", "director", True, {"titanic", "avatar"}),
        ("李安导演的电影", "ang-lee", "director", True, {"crouching-tiger", "life-of-pi"}),
        ("when was Jack Ma born", "jack-ma", "born", False, {datetime.date(1964, 9, 10)}),
        ("where was Jack Ma born", "jack-ma", "birthplace", False, {"hangzhou"}),
        ("when did Steve leave apple", "jobs", "left Apple", False, {1985}),
        ("whose advisor is Michael Jordan", "jordan-scientist", "advisor", True, {"ng"}),
        ("capital of france", "france", "capital", False, {"paris"}),
    ],
)
def test_answers(demo, text, entity, relation, inverse, expected):
    found = demo.search(text)
    answer = found.answer
    assert (answer.entity, answer.relation, answer.inverse, values(answer)) == (entity, relation, inverse, expected)
    assert found.links[0].id == entity


@pytest.mark.parametrize(
    "text", ["who directed jaws", "what is nolan's favourite food", "Inception", "诺兰的身高是多少"]
)
def test_no_answer_is_given_without_confidence(demo, text):
    assert demo.search(text).answer is None


@pytest.mark.parametrize("text", ["films that Nolan regrets directing", "曹雪芹的妻子是谁"])
def test_no_answer_is_given_when_a_word_goes_unused(demo, text):
    assert demo.search(text).answer is None


def test_grammar_settles_the_direction(graph, triples):
    graph.load(
        triples=triples(
            "Plato influenced_by Socrates", "Aristotle influenced_by Plato", "感冒 并发症 肺炎", "肺炎 并发症 脓胸"
        ),
    )
    asked = {
        "who influenced Plato": "Socrates",
        "who was influenced by Plato": "Aristotle",
        "who did Plato influence": "Aristotle",
        "肺炎的并发症": "脓胸",
        "什么病的并发症是肺炎": "感冒",
    }
    assert {text: values(graph.search(text).answer) for text in asked} == {text: {one} for text, one in asked.items()}


def test_a_relation_is_known_by_the_words_of_the_graph_itself(graph):
    pairs = [("Aurora", "Ben Ode"), ("Borealis", "Cy Pine"), ("Cirrus", "Di Quill")]
    graph.load(
        entities=[{"id": ship, "description": f"A ship skippered by {person}"} for ship, person in pairs[:2]],
        triples=[
            {"head": ship, "relation": relation, "tail": tail}
            for ship, person in pairs
            for relation, tail in (("P1", person), ("P2", "Oslo"))
        ],
    )
    assert graph.search("who skippered Cirrus").answer is None
    graph.build()
    assert values(graph.search("who skippered Cirrus").answer) == {"Di Quill"}


@pytest.mark.parametrize("text", ["films by Nolan with DiCaprio", "诺兰导演小李子主演的电影"])
def test_list_questions(demo, text):
    found = demo.search(text)
    assert (found.intent, values(found.answer), found[0].id) == ("list", {"inception"}, "inception")
    assert {fact.relation for fact in found[0].reasons[0].facts} == {"director", "starring"}


def test_the_asked_type_narrows_an_answer(demo):
    assert "three-body" not in values(demo.search("science fiction films").answer)


@pytest.mark.parametrize("text", ["how are Nolan and Kate Winslet related", "诺兰和温斯莱特有什么关系"])
def test_connection_questions(demo, text):
    found = demo.search(text)
    assert found.intent == "connection"
    assert [found[0].entities[at].id for at in (0, -1)] == ["nolan", "winslet"]


def test_related_entities_come_with_their_concept(demo):
    first = demo.search("Russia", with_="related").related[0]
    assert (first.id in ("china", "india", "brazil"), first.concept) == (True, "BRIC")


def test_facts_are_live(own_demo, cypher):
    assert values(own_demo.search("who directed inception").answer) == {"nolan"}
    cypher(
        "MATCH (f {kg_id: 'inception'})-[r:director]->(), (p {kg_id: 'cameron'}) DELETE r CREATE (f)-[:producer]->(p)"
    )
    assert values(own_demo.search("who is the producer of inception").answer) == {"cameron"}
    gone = own_demo.search("who directed inception")
    assert "graph has no" in (gone.answer.text if gone.answer else gone.unanswered.why)


def test_ranking_has_reasons_that_add_up(demo):
    found = demo.search("wormhole voyage")
    assert (found[0].id, found.answer) == ("interstellar", None)
    for one in demo.search("nolan dreams"):
        assert sum(reason.value for reason in one.reasons) == approx(one.score)


def test_a_query_is_literal_text(graph):
    names = ["AC/DC", "cats", "OR", "C++", "C", "*", "肺纤维化", "Renée", "Spider-Man", "Tom Hanks", "紅樓夢"]
    graph.load(entities=[{"id": name} for name in names], documents=[{"id": "cats", "text": "They purr."}])
    asked = {name: name for name in names} | {
        "cats AND": "cats",
        "肺": "肺纤维化",
        "RENEE": "Renée",
        "ｒｅｎｅｅ": "Renée",
    }
    asked |= {"spider man": "Spider-Man", "tom  hanks": "Tom Hanks", "红楼梦": "紅樓夢", "purrs": "cats"}
    assert {text: graph.search(text)[0].id for text in asked} == asked
    assert [one.id for one in graph.search("C++")] == ["C++"]
    for text in ("", '"', "\\", "kg_words:(", "~~", "\0", "\ud800", "{{filter}}"):
        assert not graph.search(text).results


def test_the_card(demo):
    card = demo.show("诺兰", k=2)
    assert (card.name, card.fact_counts["^director"], card.types) == ("克里斯托弗·诺兰", 5, ["Person"])
    assert sum(fact.relation_name == "导演" for fact in card.facts) == 2


def test_the_relation_graph(demo, cypher, tmp_path):
    drawn = demo.draw("Inception", output=tmp_path / "a.svg")
    ids = {node.id for node in drawn.nodes}
    assert drawn.centres == ["inception"]
    assert len(drawn.results) == 10
    assert len(ids) <= 50
    assert ids == {end for fact in drawn.edges for end in (fact.head, fact.tail)}
    shown = {(row[0]["kg_id"], row[1].type, row[2]["kg_id"]) for row in cypher(drawn.cypher) if row[1] is not None}
    assert shown >= {(fact.head, fact.relation, fact.tail) for fact in drawn.edges}
    assert len(ElementTree.parse(tmp_path / "a.svg").findall("{*}circle")) == len(ids)
    assert "dunkirk" in {node.id for node in demo.draw("films directed by Nolan").nodes}


def test_names_stay_text_in_a_picture_and_in_printed_cypher(graph, cypher, tmp_path):
    odd = "<script>'\\u0027\\ x"
    graph.load(triples=[{"head": "plain", "relation": "a&b", "tail": odd}])
    drawn = graph.draw("plain", output=tmp_path / "a.svg")
    assert odd in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {row[0]["kg_id"] for row in cypher(drawn.cypher)} == {"plain", odd}
