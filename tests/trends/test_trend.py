import numpy as np
import pytest

from kgneo.events.heat import TRENDS, trends


@pytest.mark.parametrize(
    ("last_periods", "heat", "trend"),
    [
        ([3, 5, 33], 30, "rising"),
        ([33, 5, 3], 2, "falling"),
        ([0, 0, 33], 40, "rising"),
        # Its readers all came early in the last period, so few more are expected.
        ([0, 0, 33], 1, "steady"),
        ([0, 1, 1], 1, "steady"),
    ],
)
def test_rising_means_that_more_are_expected(last_periods, heat, trend):
    history = np.array([[0] * 11 + last_periods, [50] * 14], float)
    kinds, _ = trends(history, np.array([heat, 50.0]))
    assert [TRENDS[kind] for kind in kinds] == [trend, "steady"]


def test_a_topic_counts_each_person_once(graph):
    items = [
        {"id": f"{theme}{n}", "name": f"{theme} {word}"}
        for theme in ("volcano", "tennis")
        for n, word in enumerate(["maps", "photos", "books", "films", "facts", "tours"])
    ]
    events = [
        {"user": f"u{user}", "item": item["id"], "time": 1_700_000_000 + day * 86_400 + n}
        for day in range(20)
        for user in range(5)
        for n, item in enumerate(items)
    ]
    graph.load(entities=items, events=events)
    graph.build()
    topics = graph.topics(count=2)
    assert [topic.history for topic in topics] == [[5] * 14] * 2
    assert all(0 < topic.score <= 5 for topic in topics)
