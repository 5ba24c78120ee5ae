"""Changes that count at once, with no build."""

import pytest

from kgneo import ConfirmationError, InputError, NotFoundError
from kgneo.recommend.person import read_person
from kgneo.store import models

START = 1_700_000_000
EVENTS = [
    {"user": user, "item": item, "action": action, "time": START + second}
    for second, (user, item, action) in enumerate(
        [
            ("ann", "mug", "view"),
            ("ann", "mug", "purchase"),
            ("bo", "mug", "view"),
            ("bo", "jug", "view"),
            ("guest", "pot", "view"),
            ("ann", "jug", "view"),
        ]
    )
]


def history(graph, user):
    graph.store.refresh()
    person = read_person(graph.store, user)
    return dict(zip(person.ids, person.actions, strict=True))


def test_events_are_retracted_merged_and_forgotten_as_a_build_would_have_it(graph):
    graph.load(events=EVENTS)
    graph.build()
    fitted = models.fingerprints(graph.store)["recommender"]
    with pytest.raises(ConfirmationError):
        graph.retract("ann", "jug")
    with pytest.raises(NotFoundError):
        graph.retract("ann", "pot", yes=True)
    assert graph.retract("ann", "mug", action="buy", yes=True).counts == {"events deleted": 1}
    assert history(graph, "ann") == {"mug": "view", "jug": "view"}
    graph.record("guest", events=[{"item": "pan", "time": START + 9}, {"item": "tin", "event_id": 7}])
    graph.retract("guest", event_id="7", yes=True)
    assert graph.merge("guest", "ann").counts == {"events moved": 2}
    assert graph.load(events=EVENTS[2:]).counts["events added"] == 0
    graph.forget(user="bo", rebuild=False, yes=True)
    expected = [{"mug": "view", "jug": "view", "pot": "view", "pan": "click"}, {}, {}]
    assert [history(graph, user) for user in ("ann", "guest", "bo")] == expected
    assert models.fingerprints(graph.store)["recommender"] == fitted
    assert not graph.status().notes
    graph.build()
    assert [history(graph, user) for user in ("ann", "guest", "bo")] == expected
    # Events that come after the log's last were deleted are still newer than the build.
    graph.forget(user="ann", rebuild=False, yes=True)
    graph.load(events=EVENTS[2:3])
    assert history(graph, "bo") == {"mug": "view"}


def test_a_bad_batch_records_nothing(demo):
    for second in ({"user": "bo"}, {"user": "bo", "item": "hero", "colour": "red"}, {"user": ["a"], "item": "hero"}):
        with pytest.raises(InputError, match="Event 2 of the batch"):
            demo.record(events=[{"user": "ann", "item": "hero"}, second])
    with pytest.raises(InputError, match="not a number"):
        demo.record("ann", "hero", value=10**400)
    with pytest.raises(InputError, match="1,000"):
        demo.record("ann", events=1001 * [{"item": "hero"}])
    assert not demo.store.read("MATCH (event:KgEvent) RETURN event")


def test_an_update_replaces_values_and_facts(own_demo, cypher):
    own_demo.update("hero", set={"YEAR": "2030", "director": "Christopher Nolan", "in_stock": False})
    assert cypher("MATCH (n {kg_id: 'hero'})-[:director]->(m) RETURN n.year, n.in_stock, m.kg_id") == [
        [2030, False, "nolan"]
    ]
    assert [result.id for result in own_demo.recommend(like="Inception", where="year=2030")] == ["hero"]
    report = own_demo.update(items=[{"id": "hero", "in_stock": True}, {"id": "heor", "in_stock": True}])
    assert (report.counts["items changed"], report.counts["items added"]) == (1, 0)
    assert "'heor'" in report.notes[0]
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        own_demo.update("hero", set="released=03/04/2024")
    with pytest.raises(InputError, match="a type"):
        own_demo.update("tenet", set="name=Tenet")
    own_demo.update("tenet", set=["name=Tenet", "type=Film"])
    assert own_demo.search("Tenet")[0].id == "tenet"


def test_the_build_trains_what_a_quick_forget_dropped(own_demo):
    own_demo.train("embed", method="bge")
    own_demo.forget(user="ann", rebuild=False, yes=True)
    assert not models.load(own_demo.store, "embed")
    own_demo.build()
    assert models.load(own_demo.store, "embed").data["method"] == "bge"
