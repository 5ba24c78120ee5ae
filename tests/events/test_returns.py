"""Returns and cancellations undo purchases, at once and after a build alike."""

import pytest

from kgneo.events.returns import Act, undone
from kgneo.recommend.person import read_person


def acts(*rows):
    return [
        Act("ann", "mug", action, quantity, 1000 * step, None, order, None, step)
        for step, (action, quantity, order) in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("purchase", 12, "A"), ("return", -2, "C")], []),
        ([("purchase", 12, "A"), ("return", -2, "C"), ("return", 10, "D")], [0]),
        ([("purchase", 2, "A"), ("purchase", 3, "B"), ("return", -4, "C")], [1]),
        ([("purchase", 2, "A"), ("purchase", 3, "B"), ("cancel", None, None)], [1]),
        ([("purchase", 2, "A"), ("purchase", 3, "B"), ("cancel", None, "A")], [0]),
        ([("return", -1, "C"), ("purchase", None, "A")], []),
        ([("purchase", 1, "A"), ("void", 1, "B")], []),
        ([("purchase", 1, "A"), ("void", 1, "A")], [0]),
    ],
)
def test_what_is_taken_back(rows, expected):
    assert list(undone(acts(*rows))) == expected


def test_a_return_counts_at_once_as_it_does_after_a_build(graph, write):
    rows = ["user,item,time,quantity"]
    rows += [f"ann,{item},2024-03-01 10:00,6" for item in ("mug", "jug", "pot", "pan")]
    graph.load(events=write("orders.csv", "\n".join([*rows, "ann,mug,2024-03-02 10:00,-6"])))
    assert graph.build().counts["purchases undone"] == 1
    graph.record("ann", "jug", action="purchase", value=-6, time="2024-03-03")
    graph.record("ann", "pan", action="Cancelled", time="2024-03-03")
    for _ in range(2):
        graph.record("ann", "pot", action="refund", value=3, event_id="sent twice", time="2024-03-03")
    graph.store.refresh()
    assert read_person(graph.store, "ann").liked == ["pot"]
    assert graph.build().counts["purchases undone"] == 3
    assert [item.id for item in graph.trending()] == read_person(graph.store, "ann").liked == ["pot"]
