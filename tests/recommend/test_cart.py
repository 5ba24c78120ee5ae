"""Complements for a cart, variants, and unknown items in a list."""

import pytest

from kgneo import NotFoundError
from kgneo.recommend.variants import families

NAMES = {"tent": "Tent", "stove": "Stove", "gas": "Gas", "pegs": "Pegs", "lamp": "Red Lamp", "lamp2": "Blue Lamp"}


def ids(results):
    return [result.id for result in results]


def test_a_cart_gets_what_goes_with_all_of_it(graph):
    baskets = 4 * ["tent pegs"] + 4 * ["stove gas"] + 3 * ["tent lamp lamp2", "stove lamp lamp2", "tent stove"]
    events = [
        {"user": f"u{number}", "item": item, "action": "purchase", "time": 1_700_000_000}
        for number, basket in enumerate(baskets)
        for item in basket.split()
    ]
    graph.load(entities=[{"id": item, "name": name} for item, name in NAMES.items()], events=events)
    graph.build()
    cart = graph.complements(["tent", "stove", "SKU-404"])
    assert sorted(ids(cart)) == ["gas", "lamp", "pegs"]
    assert "'SKU-404'" in cart.notes[0]
    (lamp,) = (result for result in cart if result.id == "lamp")
    alone = [result.score for item in ("tent", "stove") for result in graph.complements(item) if result.id == "lamp"]
    assert lamp.score == pytest.approx(sum(alone))
    assert sorted(reason.text.partition(":")[0] for reason in lamp.reasons) == ["Stove", "Tent"]
    assert "lamp2" not in ids(graph.complements(["tent", "lamp"]))

    assert ids(graph.recommend(like=["tent", "SKU-404"], skip="SKU-405")) == ids(graph.recommend(like="tent"))
    with pytest.raises(NotFoundError):
        graph.complements(["SKU-404", "SKU-405"])


def test_designs_are_learned_from_the_catalogue():
    others = [f"{design} {thing}" for design in ("Owl", "Fox", "Rocket") for thing in ("Mug", "Apron", "Clock")]
    bags = ["Lunch Bag Owl", "Lunch Bag Fox", "Lunch Bag Rocket", "Lunch Bag Red", "Lunch Bag Night Sky"]
    phones = ["Acme Phone Red", "Acme Phone Case", "Acme Phone Charger", "Acme Phone Stand"]
    numbers = families([*bags, *phones, *others]).tolist()
    assert len(set(numbers[: len(bags)])) == 1
    assert len(set(numbers[len(bags) :])) == len(phones) + len(others)


def test_variants_are_told_by_code_and_by_group():
    names = ["Cosy Bowl", "Jolly Bowl", "Jolly Spoon", "Anorak", "Parka"]
    numbers = families(names, ["845B", "845F", "845G", "a", "b"], [None, None, None, "coat", "coat"])
    assert numbers.tolist() == [0, 0, 1, 2, 2]
