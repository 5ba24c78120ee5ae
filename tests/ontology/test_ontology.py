import random

import pytest

import kgneo
from kgneo.language.phrases import all_words
from kgneo.ontology import tagger
from kgneo.trends import decoding


def test_decoding_orders_tokens_that_no_text_has_together():
    assert decoding.order([[5, 2, 3, 4]], {3, 2}) == [2, 3]
    assert decoding.order([[2, 9, 4], [2, 3, 8], [3, 7, 4]], {4, 3, 2}) == [2, 3, 4]
    assert decoding.order([[1, 0, *range(2, 16)]], set(range(1, 16))) == list(range(1, 16))
    assert decoding.order([[2]], set()) == []


def test_attach_learns_from_the_taxonomy_and_forms_no_cycle(graph):
    kinds = {"cheese": "milk curd", "wine": "grape vineyard", "bread": "flour oven"}
    terms = [
        {"id": f"{kind[0]}x{n}", "description": f"made from {words}"}
        for kind, words in kinds.items()
        for n in range(14)
    ]
    edges = [
        {"head": one["id"], "relation": "subclass_of", "tail": kind}
        for kind in kinds
        for one in terms
        if one["id"][0] == kind[0]
    ]
    graph.load(
        entities=terms, triples=edges + [{"head": kind, "relation": "subclass_of", "tail": "food"} for kind in kinds]
    )
    assert graph.train("attach").counts["terms"] == 45
    assert graph.evaluate("attach").counts["accuracy"] > 0.8
    assert graph.attach("zorgo", "pressed from the grape of one vineyard")[0].id == "wine"
    assert graph.attach("goat cheese")[0].id == "cheese"
    assert not any(one.id.startswith("c") for one in graph.attach("cheese", k=100))


@pytest.mark.slow
def test_the_tagger_finds_new_terms_by_what_stands_around_them():
    rng, known = random.Random(0), {"kettle", "toaster", "blender", "juicer", "grill", "mixer"}
    texts = [
        f"{rng.choice(('buy', 'new', 'cheap'))} steel {rng.choice(sorted(known))} on sale "
        f"{rng.choice(('now', 'today'))}"
        for _ in range(200)
    ]
    found, _ = tagger.fit(list(map(all_words, texts)), known)
    assert found.terms([all_words("cheap steel samovar on sale now")]) == [("samovar",)]


def test_searches_yield_concepts_that_count_once_accepted(own_demo, cypher):
    facts = own_demo.status().counts["facts"]
    proposed = {one.name: one.parent.id for one in own_demo.propose(k=50)}
    assert (proposed["nolan films"], proposed["武侠电影"], proposed["余华小说"]) == ("Film", "Film", "Book")
    assert own_demo.status().counts["facts"] == facts
    own_demo.accept("romance films", reject=True)
    own_demo.accept("mind bending thrillers", parent="Film")
    assert {"romance films", "mind bending thrillers"}.isdisjoint(one.name for one in own_demo.propose(k=50))
    found = own_demo.suggest(["Memento", "The Matrix"])
    assert (found[0].id, found[0].concept) == ("inception", "mind bending thrillers")
    with pytest.raises(kgneo.InputError, match="cycle"):
        own_demo.accept("nolan films", parent="inception")
    with pytest.raises(kgneo.InputError, match="kgneo remove concept:mindbendingthrillers"):
        own_demo.accept("mind bending thrillers", parent="Book")
    own_demo.build()
    assert "mind bending thrillers" in [one.name for one in own_demo.topics()]
    edges = cypher("MATCH (a:KgConcept|KgTopic)-[r]->(b) RETURN type(r), a.kg_name, coalesce(b.kg_name, b.kg_id)")
    assert ["KG_IS_A", "nolan films", "films"] in edges
    assert ["KG_INVOLVES", "张艺谋的电影", "zhang-yimou"] in edges
    assert ["KG_IN_CATEGORY", "mind bending thrillers", "Film"] in edges
    assert cypher("MATCH (c:KgConcept {kg_kind: 'event'}) RETURN c.kg_name, c.kg_trigger") == [
        ["流浪地球发布续集预告", "发布"]
    ]
