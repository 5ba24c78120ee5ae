import random

import pytest

import kgneo
from kgneo.queries import query
from kgneo.recommend import items, model
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.request import FITTED
from kgneo.recommend.variants import families


def ids(found):
    return [one.id for one in found]


def test_reasons_name_facts_in_both_languages(demo):
    found = {one.id: one for one in demo.recommend(like="Inception")}
    assert "same star as Inception: Leonardo DiCaprio" in [reason.text for reason in found["titanic"].reasons]
    assert found["matrix"].reasons[1].text.startswith("same genre")
    for result in found.values():
        named = [reason.value for reason in result.reasons if reason.kind != "other facts"]
        assert named == sorted(named, reverse=True)
    director = next(one for one in found["dunkirk"].reasons[:3] if one.text.startswith("same director"))
    assert [(fact.head, fact.tail) for fact in director.facts] == [("dunkirk", "nolan"), ("inception", "nolan")]
    assert "导演相同" in str(demo.recommend(like="盗梦空间", where="director=Nolan")[0].reasons)


@pytest.mark.parametrize("method", ["default", *FITTED])
def test_every_method_keeps_the_contract(demo, cypher, method):
    seen = {one for (one,) in cypher("MATCH (:KgUser {kg_id: 'ann'})-[:KG_ACTED_ON]->(n) RETURN n.kg_id")}
    works = {one for (one,) in cypher("MATCH (n:Film|Book|Series) RETURN n.kg_id")}
    found = demo.recommend("ann", method=method, k=6)
    assert len(found) == 6
    assert set(ids(found)) <= works - seen
    assert [round(one.score, 4) for one in found] == sorted((round(one.score, 4) for one in found), reverse=True)
    assert ids(demo.recommend("ann", method=method, k=3, offset=3)) == ids(found)[3:]
    assert demo.recommend("nobody", method=method).fallback


def test_dislikes_diversity_and_why_not(demo):
    usual = demo.recommend(like="Inception", k=30)
    assert (
        ids(demo.recommend(like="Inception", dislike="Dunkirk", k=30)).index("memento")
        >= ids(usual).index("memento") - 1
    )
    assert (
        demo.recommend(like="Inception", dislike="Dunkirk", why_not="Memento").why_not.result.score
        < usual[ids(usual).index("memento")].score
    )
    varied = demo.recommend(like="Inception", diversity=1, k=4)
    of_the_genre = [sum("same genre" in str(one.reasons) for one in list(own)[:4]) for own in (varied, usual)]
    assert of_the_genre[0] < of_the_genre[1]
    assert ids(demo.recommend(like="Inception", diversity=1, k=2, offset=2)) == ids(varied)[2:]
    assert demo.recommend(like="Inception", why_not="Hero").why_not.rank == ids(usual).index("hero") + 1
    assert demo.recommend(like="Inception", type="film", where="year>2005", why_not="Titanic").why_not.conditions == [
        "year>2005"
    ]


def test_a_build_stores_the_facts_that_it_gathered(demo):
    demo.store.refresh()
    stored = model.stored(demo.store).items
    gathered = Catalogue.of(items.read(demo.store, stored.catalogue.ids, stored.labels))
    assert abs(stored.catalogue.rows - gathered.rows).max() < 1e-6


def test_little_is_known(demo):
    assert set(ids(demo.recommend(like="Nolan", k=3))) <= set(ids(demo.recommend(where="director=Nolan")))
    assert "Nolan" not in str([one.reasons for one in demo.recommend(like="Inception", dislike="Nolan", k=5)])
    hot, wary = demo.recommend("nobody"), demo.recommend(dislike="Interstellar")
    assert (wary.fallback, "dislikes" in [reason.kind for one in wary for reason in one.reasons]) == (True, True)
    assert ids(demo.recommend("nobody", diversity=1)) != ids(hot)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Bike", "Bike Light", False),
        ("Coffee", "Coffee Cream", False),
        ("Orange Juice", "Juice", False),
        ("Mug", "Red Mug", True),
        ("Seafoam Alarm Clock", "Red Alarm Clock", True),
        ("Wall Clock", "Red Clock", False),
        ("Light Blue Mug", "Cream Mug", True),
        ("Bottle 300ml", "Bottle 0.5 L", True),
        ("T恤 红", "T恤 蓝", True),
        ("口红", "口", False),
    ],
)
def test_variants_are_told_by_name(first, second, same):
    assert (len(set(families([first, second]))) == 1) == same


def test_constraints_and_critiques(demo):
    assert set(ids(demo.recommend(where=["director=Nolan", "year>2012"]))) == {"interstellar", "dunkirk"}
    assert demo.recommend(where=["year>2030", "director=Nolan"]).drop == ["year>2030"]
    assert ids(demo.recommend(like="Interstellar", type="book"))[0] == "three-body"
    first = demo.critique("Inception", ["newer", "not this director"])
    assert (first.where, "interstellar" in ids(first)) == (["year>2010", "director!=nolan"], False)
    second = demo.critique("The Revenant", "更早", where=first.where, skip=first.skip)
    assert second.where == ["year>2010", "director!=nolan", "year<2015"]
    assert {"inception", "revenant"}.isdisjoint(ids(second))
    with pytest.raises(kgneo.InputError, match="director"):
        demo.critique("Inception", "cheaper")


def test_new_events_items_and_facts_count_at_once(own_demo, cypher, triples):
    own_demo.record("newcomer", "hero", action="purchase")
    own_demo.load(events=[{"user": "newcomer", "item": "crouching-tiger", "action": "rate", "value": 5}])
    found = own_demo.recommend("newcomer")
    assert (found.fallback, {"hero", "crouching-tiger"} & set(ids(found)), "to-live-film" in ids(found)[:3]) == (
        False,
        set(),
        True,
    )
    own_demo.load(
        entities=[{"id": "tenet", "types": "Film"}],
        triples=triples("tenet director nolan", "tenet starring caine", "tenet genre science-fiction"),
    )
    assert "tenet" in ids(own_demo.recommend(like="Inception"))
    cypher("MATCH ({kg_id: 'dunkirk'})-[r:director]->() DELETE r")
    assert "director" not in str(own_demo.recommend(like="Inception", why_not="Dunkirk").why_not.result.reasons)
    own_demo.record("grump", "hero", action="rate", value=1)
    assert "hero" not in ids(own_demo.recommend("grump"))


def test_no_log_and_no_types(graph, triples):
    graph.load(
        triples=triples("f1 by ann", "f2 by ann", "f3 by bo", "f1 with cy", "f3 with cy", "f4 by di", "ann born rome")
    )
    assert set(ids(graph.recommend(like="f1"))) == {"f2", "f3"}
    with pytest.raises(kgneo.InputError, match="no log"):
        graph.recommend("someone")


def test_profiles_and_lists_are_written_back(own_demo, cypher):
    found = own_demo.profile("ann")
    assert "nolan" in ids(found)
    assert set(ids(found)) <= {
        one for (one,) in cypher("MATCH (:KgUser {kg_id: 'ann'})-[:KG_INTERESTED_IN]->(n) RETURN n.kg_id")
    }
    written = cypher(query("app/recommendations"), user="ann")
    assert [(one, score) for one, _, score, _ in written] == [
        (one.id, pytest.approx(one.score, abs=1e-3)) for one in own_demo.recommend("ann")
    ]
    _, _, score, properties, parts = cypher(query("app/alike"), id="inception")[0]
    assert ("director" in properties, sum(parts)) == (True, pytest.approx(score, abs=1e-3))
    own_demo.record("fan", action="follow", target_user="ann")
    own_demo.build()
    assert "nolan" in ids(own_demo.profile("fan"))


def shop():
    """Generated: a phone goes with its case and another colour of itself; those who view it also buy its rival."""
    rows = []
    for n in range(12):
        own = (
            (("phone", "view"), ("rival", "purchase"))
            if n < 4
            else (("phone", "purchase"), ("blue", "purchase"), ("case", "purchase"))
        )
        rows += [
            {"user": f"u{n}", "item": item, "action": action, "time": 1_700_000_000 + 60 * at}
            for at, (item, action) in enumerate(own)
        ]
    names = {"phone": "Red Phone X", "blue": "Blue Phone X", "case": "Case", "rival": "Phone Y"}
    rows.append({"user": "buyer", "item": "phone", "action": "purchase", "time": 1_700_000_000})
    return {"entities": [{"id": one, "name": name} for one, name in names.items()], "events": rows}


def test_complements_substitutes_and_push(graph):
    graph.load(**shop())
    graph.build()
    assert ids(graph.complements("phone")) == ["case"]
    assert set(ids(graph.complements("phone", substitutes=True))) == {"blue", "rival"}
    assert ids(graph.complements("phone", substitutes=True, method="copurchase")) == ["rival"]
    assert graph.push("buyer")[0].message == "You bought Red Phone X. Case goes well with it."
    assert not graph.push("u5").results
    graph.record("fan", "phone", action="like")
    assert graph.push("fan")[0].message.startswith("You liked")


def tribes():
    """Generated: six tribes, each liking its own films and its own books."""
    rng, rows = random.Random(0), []
    for user in range(240):
        kinds = ["film"] * 6 + ["book"] * 4 * (user > 0)
        rows += [
            {
                "user": f"u{user}",
                "item": f"{kind}{user % 6}-{rng.randrange(12)}",
                "action": "purchase",
                "time": 1_700_000_000 + 60 * at,
            }
            for at, kind in enumerate(rng.sample(kinds, len(kinds)))
        ]
    items = [{"id": one, "types": one[:4], "shelf": one[:5]} for one in {row["item"] for row in rows} | {"film0-new"}]
    return {"entities": items, "events": rows}


def test_learned_models_learn_and_serve(graph, cypher):
    graph.load(**tribes())
    graph.build()
    figures = graph.evaluate("recommend").counts
    assert figures["ndcg_interval"][0] > figures["popularity_ndcg_interval"][1]
    assert {one[:5] for one in ids(graph.recommend("u0", type="book", k=5))} == {"book0"}
    for method in ("bge", "m2grl"):
        assert graph.evaluate("embed", method=method).counts["warm_auc"] > 0.8
    assert graph.train("embed").counts["validation_cold_auc"] > 0.75
    assert {one[4] for one in ids(graph.similar("film0-new", method="vectors", k=5))} == {"0"}
    assert graph.train("recommend", method="irgan").counts["validation_ndcg"] > figures["popularity_ndcg"]
    for method in ("eges", "irgan"):
        assert {one[4] for one in ids(graph.recommend("u1", method=method, k=3))} == {"1"}
    assert (
        graph.recommend("u1", like="film2-1", method="irgan")[0].score != graph.recommend("u1", method="irgan")[0].score
    )

    rng = random.Random(0)
    pushes = [(user, tribe) for user in range(120) for tribe in (user % 6, (user + 1) % 6)]
    labels = [
        {
            "user": f"u{user}",
            "item": f"book{tribe}-{rng.randrange(12)}",
            "label": int(rng.random() < (0.7 if tribe == user % 6 else 0.1)),
        }
        for user, tribe in pushes
    ]
    assert graph.train("push", labels=labels).counts["class 1"]["cares about"] in ("pairing", "preference")
    assert graph.evaluate("push", labels=labels).counts["roc_auc"] > 0.7
    assert 0 < graph.push("u3")[0].score < 1

    graph.forget(user="u239", yes=True)
    from kgneo.store import models

    assert "u239" not in models.load(graph.store, "irgan").data["users"]
    graph.clean()
    graph.build()
    assert cypher("MATCH (n) WHERE n.kg_vector IS NOT NULL RETURN count(n) > 100") == [[True]]


def test_a_long_log_is_not_refitted_for_a_few_events(graph, monkeypatch):
    monkeypatch.setattr("kgneo.recommend.building.LONG_LOG", 100)
    given = shop()
    graph.load(events=given["events"] * 10)
    assert "items" in graph.build().counts
    for item, refitted in (("case", False), ("unheard-of", True)):
        graph.load(events=[{"user": "late", "item": item, "time": 1_700_100_000}])
        assert ("items" in graph.build().counts) == refitted
        assert not graph.status().stale


def test_a_model_that_other_code_stored_is_refitted(graph, monkeypatch):
    graph.load(**shop())
    with monkeypatch.context() as older_code:
        older_code.setattr("kgneo.recommend.signals.REVISION", 0)
        graph.build()
    assert graph.status().stale_parts == ["recommender"]
    before = graph.recommend("buyer")
    assert "fitted for this call" in before.notes[0]
    assert graph.build().counts["built"] == ["recommender"]
    after = graph.recommend("buyer")
    assert (ids(after), after.notes, graph.status().stale) == (ids(before), [], False)
