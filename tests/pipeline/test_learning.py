"""Training and evaluation, on generated rows."""

import random

import pytest

from kgneo import InputError

SHIPS = [
    f"{first} {second}"
    for first in ("Amber", "Coral", "Ivory", "Jade", "Onyx")
    for second in ("Falcon", "Heron", "Osprey", "Petrel")
]


def test_train_search_learns_wordings_that_names_do_not_give(graph):
    graph.load(
        triples=[
            {"head": ship, "relation": code, "tail": f"{code}-{at}"}
            for at, ship in enumerate(SHIPS)
            for code in ("P1", "P2")
        ]
    )
    wordings = {"P1": "who captains the {}", "P2": "where does the {} berth"}
    rows = [
        {"text": wordings[code].format(ship), "entity": ship, "relation": code} for ship in SHIPS for code in wordings
    ]
    unseen = [*rows[30:], {"text": "who captains the Silver Gull", "entity": "", "relation": ""}]
    assert graph.evaluate("search", labels=unseen).counts["answer_accuracy"] <= 0.5
    assert graph.train("search", labels=rows[:30]).counts["questions"] == 30
    figures = graph.evaluate("search", labels=unseen).counts
    assert (figures["answer_accuracy"], figures["nil_answered"]) == (1, 0)
    assert graph.search("how heavy is the Onyx Heron").answer is None
    graph.clean()
    assert graph.status().models == ["search"]


def test_evaluate_link_counts_right_and_false_links(demo):
    rows = [("Inception", "inception"), ("Titanic", "avatar"), ("boil an egg", ""), ("Dunkirk", "")]
    figures = demo.evaluate("link", labels=[{"text": text, "entity": entity} for text, entity in rows]).counts
    assert (figures["entity_accuracy"], figures["nil_linked"], figures["entity_accuracy_rows"]) == (0.5, 0.5, 2)


def test_evaluate_similar_and_suggest(demo):
    rated = [("Interstellar", 9), ("Titanic", 5), ("Tokyo", 0)]
    pairs = [{"entity": "Inception", "other": other, "label": label} for other, label in rated]
    assert demo.evaluate("similar", labels=pairs).counts["spearman_jaccard"] == 1
    assert (
        demo.evaluate("suggest", labels=[{"entities": "China|India", "entity": "Brazil|Japan"}]).counts["r_precision"]
        == 0.5
    )
    with pytest.raises(InputError, match="Choose one of: search, rank"):
        demo.train("similar", labels=pairs)


def test_a_ranking_model_is_used_only_if_it_is_better(graph):
    rng = random.Random(0)
    topics = ["".join(rng.choices("bcdfgklmnprstvz", k=8)) for _ in range(60)]
    pages = {"": "", " manual for the careful owner": "long"}
    graph.load(
        entities=[{"id": topic + kind, "name": topic + ending} for topic in topics for ending, kind in pages.items()]
    )

    def judged(best):
        return [
            {"text": topic, "entity": topic + kind, "label": 2 * (kind == best)}
            for topic in topics
            for kind in pages.values()
        ]

    assert graph.train("rank", labels=judged("long")).counts["used"]
    assert graph.search(topics[0])[0].id == topics[0] + "long"
    assert graph.evaluate("rank", labels=judged("long")).counts["ndcg"] == 1
    assert not graph.train("rank", labels=judged("")).counts["used"]
    assert graph.search(topics[0])[0].id == topics[0]
