import random
import sys

import numpy as np
import pytest

import kgneo
from kgneo.describe.alignment import TopicFact, align, tokens_of, topic_of
from kgneo.describe.evaluation import perplexities


def test_alignment_and_perplexity_examples():
    topic = topic_of("ada", "Ada Lovelace", [TopicFact("birthplace", "", ("London",))])
    assert align(topic, tokens_of("Ada Lovelace was born in London")) == [
        (1, 0),
        (1, 1),
        (0, -1),
        (0, -1),
        (0, -1),
        (2, 0),
    ]
    found = perplexities(np.log([0.5, 0.25, 0.1, 0.2]), np.array([False, False, False, True]), 100)
    assert found == pytest.approx((4.4721, 14.1421), abs=1e-4)


def test_an_untrained_graph_gets_plain_sentences(demo):
    found = demo.describe("Inception")
    assert "Inception's director is Christopher Nolan." in found.text
    assert all(found.text[one.start : one.end] == one.text == one.fact.tail_name for one in found.copied)
    assert "红楼梦的作者是曹雪芹。" in demo.describe("red-chamber", language="zh").text


def test_the_card_describes_an_entity_that_has_no_description(graph, triples):
    graph.load(triples=triples("Ann birthplace Rome"))
    assert [(card.description, card.generated) for card in map(graph.show, ("Ann", "Rome"))] == [
        ("Ann's birthplace is Rome.", True)
    ] * 2


def test_without_the_extra_training_names_the_install_line(demo, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(kgneo.KgneoError, match="pip install torch"):
        demo.train("describe")


def test_the_model_learns_copies_and_follows_edits(graph, cypher):
    """Generated texts. Every English one also claims a prize in Oslo, which no fact supports."""
    rng, people, facts, texts = random.Random(0), [], [], []
    for n in range(240):
        name, town, job = (
            (f"Person{n}", f"Town{n % 60}", rng.choice(("baker", "judge")))
            if n % 2
            else (f"王{chr(0x5100 + n)}", rng.choice(("北京", "杭州")), "教师")
        )
        people.append({"id": str(n), "name": name})
        facts += [
            {"head": str(n), "relation": relation, "tail": tail}
            for relation, tail in (("birthplace", town), ("job", job))
        ]
        texts.append(
            {
                "id": str(n),
                "text": f"{name} is a {job} born in {town}. He won in Oslo."
                if n % 2
                else f"{name}是一位{job}，毕业于{town}。",
            }
        )
    graph.load(entities=people, triples=facts, documents=texts)
    assert graph.train("describe").counts["perplexity"] < 2
    fresh = [
        ("Zed", "job", "judge"),
        ("Zed", "birthplace", "Lima"),
        ("李雷", "job", "教师"),
        ("李雷", "birthplace", "拉萨"),
    ]
    graph.load(triples=[dict(zip(("head", "relation", "tail"), one, strict=True)) for one in fresh])
    found = graph.describe("Zed")
    assert (found.text, [one.fact.relation for one in found.copied]) == (
        "Zed is a judge born in Lima.",
        ["job", "birthplace"],
    )
    assert graph.describe("李雷").text == "李雷是一位教师，毕业于拉萨。"
    assert "Oslo" in graph.describe("Zed", method="nklm").text
    cypher("MATCH (n {kg_id: 'Lima'}) SET n.name = 'New Quito'")
    assert graph.show("Zed").description == "Zed is a judge born in New Quito."
