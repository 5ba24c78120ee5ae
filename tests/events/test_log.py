import csv
import datetime

import pytest

import kgneo
from kgneo.events.behaviour import Behaviour
from kgneo.queries import query

DAY, START = 86_400, 1_700_006_400
ACTED = "MATCH (u:KgUser)-[r:KG_ACTED_ON]->(n) RETURN u.kg_id, n.kg_id, r.kg_weight ORDER BY u.kg_id, n.kg_id"


def event(user, item, time=None, **more):
    return dict.fromkeys(("action", "value", "query", "dwell", "session", "event_id", "target_user")) | {
        "user": user,
        "item": item,
        "time": None if time is None else START + time,
        **more,
    }


def cleaned(graph):
    graph.store.refresh()
    return Behaviour(graph.store)


def test_overlapping_exports_count_once_and_real_repeats_count(graph):
    monday, tuesday = [event("u", "a", 0)] * 2, [event("u", "b", DAY)]
    first = graph.load(events=monday).counts
    assert (first["events added"], first["items not in the graph"]) == (2, 1)
    second = graph.load(events=[*tuesday, *monday, monday[0]], source="other").counts
    assert (second["events added"], second["events already known"]) == (2, 2)
    assert graph.load(events=[event("v", "a", 5, event_id="e1")] * 2).counts["events added"] == 1
    assert graph.load(events=[event("v", "a", 9 * DAY, event_id="e1")]).counts["events added"] == 0
    added = [graph.load(events=[event("w", "a")], source=name).counts["events added"] for name in "xxy"]
    assert added == [1, 0, 1]
    assert graph.load(events=[event("u", "b", 9 * DAY, event_id="e1")]).counts["events added"] == 1
    assert graph.status().counts.items() >= {"events": 8, "users": 3, "entities": 2}.items()


def test_spellings_of_a_time_are_one_instant(graph, write):
    spellings = ["1712130000", "1712130000000", "2024-04-03T07:40:00Z", "2024-04-03 15:40:00+08:00", "2024/4/3 7:40"]
    spellings += ["3 Apr 2024 7:40 AM", "20240403074000", "202404030740", "45385.319444"]
    added = [
        graph.load(events=write("e.csv", f"user,item,time\nu,a,{one}\n")).counts["events added"] for one in spellings
    ]
    assert added == [1] + [0] * 8
    unsettled = write("e.csv", "User ID;Item;Timestamp\nu;a;03/04/2024 07:40\n")
    with pytest.raises(kgneo.InputError, match="--date-order"):
        graph.load(events=unsettled)
    assert graph.load(events=unsettled, date_order="dmy").counts["events added"] == 0
    settled = write("e.csv", "user,item,time\nu,a,04/03/2024 07:40\nu,a,04/25/2024\n")
    assert graph.load(events=settled).counts["events already known"] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("u,a,click,soon,", "cannot be read"),
        ("u,a,click,1.7E+12,", "rounded"),
        ("u,a,rate,1,", "no value"),
        (",a,,1,", "user is empty"),
        ("Total,,,,", "item is empty"),
        ("u,\\N,click,1,", "item is empty"),
    ],
)
def test_a_bad_row_is_named(write, row, message):
    with pytest.raises(kgneo.InputError, match=f"line 2.*{message}"):
        kgneo.connect().load(events=write("e.csv", f"user,item,action,time,value\n{row}\n"), dry_run=True)


def test_cleaning_spares_a_wholesalers_customer_and_can_be_changed(graph):
    rows = [event("bot", f"i{n % 9}", n) for n in range(3_600)]
    rows += [event("shop", f"i{n % 9}", n // 300 * DAY + n % 300, action="purchase", value=n) for n in range(3_000)]
    rows += [event("", "spam", n, action="edit") for n in range(11)] + [event("a", "spam", 20)]
    rows += [event(name, "i1", 0, dwell=dwell) for name, dwell in (("a", 0.5), ("b", 1.5), ("c", None))]
    graph.load(events=rows)
    expected = {"events kept": 3_002, "overactive users": 1, "events on rewritten items": 1, "accidental clicks": 1}
    assert graph.build().counts.items() >= expected.items()
    changed = graph.build(set={"min-dwell": 2, "max-clicks": 0}).counts
    assert (changed["accidental clicks"], "overactive users" in changed) == (2, False)
    assert not graph.status().stale
    with pytest.raises(kgneo.InputError, match="min-dwell"):
        graph.build(set="dwel=1")


def test_sessions_split_and_merge_at_half_an_hour(graph):
    rows = [event("u", item, 60 * minute) for item, minute in (("a", 0), ("a", 1), ("b", 30), ("c", 60))]
    given = (("d", 0, "1"), ("e", 90, "1"), ("f", 100, "2"), ("g", 200, "3"))
    graph.load(events=(rows + [event("v", item, 60 * minute, session=own) for item, minute, own in given])[::-1])
    log = cleaned(graph)
    assert [(log.items[a], log.items[b]) for a, b, _ in zip(*log.steps(), strict=True)] == [
        ("a", "b"),
        ("d", "e"),
        ("e", "f"),
    ]


def test_the_behaviour_graph_and_forgetting(graph, cypher, snapshot, tmp_path):
    others = [event(user, "a", 0, query=" Red  Shoes") for user in "uv"] + [event("u", "b", 9, action="rate", value=1)]
    others += [
        event("v", "c", 5, action="like"),
        event("v", "c", 6, action="dislike"),
        event("u", "", 99, query="hats"),
    ]
    graph.load(events=others, entities=[{"id": "d"}], source="log")
    graph.build()
    alone = snapshot(graph, skip=("KgGraph", "KgLock", "KgLog", "KgModel"))
    assert cypher(ACTED) == [["u", "a", 0.5], ["u", "b", -0.8], ["v", "a", 0.5], ["v", "c", -1.0]]
    assert cypher("MATCH (q)-[r:KG_LED_TO]->(n) RETURN q.kg_id, r.kg_weight, n.kg_id") == [["red shoes", 2, "a"]]

    secret = [
        event("gone", "a", 1, query="red shoes"),
        event("gone", "b", 2),
        event("gone", "orders/gone", 2),
        event("u", "", 3, action="repost", target_user="gone"),
    ]
    graph.load(events=secret, source="log")
    graph.build()
    assert cypher("MATCH (:KgUser {kg_id: 'u'})-[:KG_REPOSTED]->(other) RETURN other.kg_id") == [["gone"]]
    assert [one.id for one in graph.trending(method="users")] == ["gone", "u"]
    with pytest.raises(kgneo.ConfirmationError, match="4 events"):
        graph.forget(user="gone")
    graph.forget(user="gone", yes=True)
    assert snapshot(graph, skip=("KgGraph", "KgLock", "KgLog", "KgModel")) == alone

    graph.export(tmp_path)
    assert len(list(csv.reader((tmp_path / "events.csv").open(encoding="utf-8-sig")))) == 1 + len(others)
    assert graph.load(events=tmp_path / "events.csv").counts["events added"] == 0
    assert graph.forget(before=START + 7, yes=True).counts == {
        "events forgotten": 4,
        "users forgotten": 1,
        "items forgotten": 2,
    }
    assert cypher(ACTED) == [["u", "b", -0.8]]
    graph.forget(user="u", yes=True)
    assert (graph.status().counts["events"], cypher("MATCH (n:KgEntity) RETURN n.kg_id")) == (0, [["d"]])


def test_a_value_is_a_rating_and_a_typo_does_not_change_the_scale(graph, cypher, write):
    rows = "".join(f"u{n},great,5,NULL\nu{n},awful,1,NULL\n" for n in range(5))
    graph.load(events=write("e.csv", f"user,item,value,event_id\n{rows}u0,typo,55,NULL\n"))
    graph.record("u1", "late", value=1)
    assert graph.build().counts.items() >= {"rating scale": 5, "ratings off the scale": 1, "events kept": 12}.items()
    assert {item: weight for _, item, weight in cypher(ACTED)} == {"great": 1, "awful": -0.8, "typo": 0, "late": -0.8}
    counted = graph.load(events=[{"user": "w", "item": f"song{n}", "value": 1 + n % 2} for n in range(4)])
    assert ("quantities" in counted.tables[0].notes[0], graph.profile("w").entities != []) == (True, True)
    with pytest.raises(kgneo.InputError, match="not a number"):
        graph.record("u1", "late", value=float("inf"))


def test_heat_is_not_swayed_by_one_user_a_wrong_clock_or_regretted_clicks(graph):
    rows = [event(f"u{n}", "liked", 60 * n + day * DAY, query="q") for n in range(20) for day in range(5)]
    rows += [
        event(f"u{n}", "bait", 4 * DAY + at, action=one)
        for n in range(30)
        for at, one in enumerate(("click", "dislike"))
    ]
    rows += [event("fan", "pushed", 4 * DAY + n, query=f"q{n % 40}") for n in range(400)]
    graph.load(events=[*rows, event("early", "far", 900 * DAY), event("wrong", "future", 30_000 * DAY)])
    assert graph.build().counts["late events moved to the log's end"] == 2
    found = graph.trending()
    assert (found[0].id, found[0].score > 5, "bait" in [one.id for one in found]) == ("liked", True, False)
    assert [graph.trending(method=method)[0].id for method in ("pagerank", "newton")] == ["liked"] * 2


@pytest.mark.parametrize("days_later", [3, 900])
def test_a_few_test_clicks_leave_an_old_log_its_heat(graph, days_later):
    graph.load(events=[event(f"u{n}", f"story{n // 100}", 600 * n) for n in range(600)])
    before = [(result.id, result.score) for result in graph.trending()]
    graph.load(events=[event(f"tester{n}", "story0", (5 + days_later) * DAY + n) for n in range(4)])
    assert graph.build().counts["late events moved to the log's end"] == 4
    assert [(result.id, result.score) for result in graph.trending()] == before


def test_a_removed_item_stays_removed_and_an_adopted_node_takes_its_clicks(graph, cypher):
    rows = [event("u", item, 0) for item in ("1", "2")]
    graph.load(events=rows)
    graph.remove("2", yes=True)
    graph.load(events=rows, source="again")
    graph.build()
    cypher("CREATE (:Movie {id: 1, title: 'Heat'})")
    graph.adopt()
    graph.build()
    assert cypher("MATCH (n:KgEntity) RETURN n.kg_id, n.title, COUNT { ()-[:KG_ACTED_ON]->(n) }") == [["1", "Heat", 1]]


def test_a_stray_click_does_not_revive_an_old_page(graph):
    rows = [event(f"u{n}", "old", n, query="title notice") for n in range(200)]
    rows += [event(f"v{n}", "new" if n else "old", 1_000 * DAY + n, query="title notice") for n in range(4)]
    graph.load(entities=[{"id": one, "name": f"The title notice, {one}"} for one in ("old", "new")], events=rows)
    graph.build()
    assert graph.search("title notice")[0].id == "new"


def test_an_apps_events_join_the_log(graph, cypher):
    graph.load(events=[event("u", "a", 0, event_id="1")])
    recorded = [{"user": 7, "item": "new"}, {"user": 7, "item": " new "}, {"user": "u", "item": "a", "event_id": "1"}]
    for own, time in zip(recorded, ("2024-01-01T00:00:00Z", 1704067200, "2024-01-01 00:00"), strict=True):
        cypher(query("app/record_event"), event=own | {"time": time})
    assert cypher("MATCH (event:KgEvent) RETURN DISTINCT event.kg_time.epochSeconds") == [[1704067200]]
    assert graph.status().stale
    graph.build()
    assert graph.status().counts.items() >= {"events": 3, "users": 2, "entities": 2}.items()
    assert cypher("MATCH (:KgUser {kg_id: '7'})-[r:KG_ACTED_ON]->(n) RETURN n.kg_id, r.kg_count") == [["new", 2]]


def test_trending_follows_people_and_the_present(graph, cypher):
    rows = [event(f"u{n}", "old", day * DAY + n) for day in range(10) for n in range(40)]
    late = 1_000 * DAY
    rows += [event(f"u{n}", "new", late + day * DAY + n) for day in range(6) for n in range(2 + 3 * day)]
    rows += [event(f"u{n}", "other", late + day * DAY + 60 + n) for day in range(6) for n in range(4)]
    graph.load(events=rows + [event("fan", "pushed", late + 5 * DAY + n) for n in range(1_000)])
    found = graph.trending()
    assert [one.id for one in found][:2] == ["new", "other"]
    assert (found[0].trend, found[0].history[-1]) == ("rising", 17)
    assert found[0].score == pytest.approx(sum(one.value for one in found[0].reasons))
    assert [one.id for one in graph.trending(datetime.date(2023, 11, 20))] == ["old"]
    graph.build()
    assert cypher(query("app/trending"))[0] == ["new", "new", pytest.approx(found[0].score), "rising"]
    assert graph.trending(method="newton").to_dict() == graph.trending(method="newton").to_dict()
    assert graph.trending(method="pagerank")[0].id == "other"


def test_an_interrupted_build_is_finished_by_the_next(own_demo, cypher):
    before = cypher(ACTED)
    cypher("MATCH (:KgUser {kg_id: 'ann'})-[r:KG_ACTED_ON]->() SET r.kg_weight = 9")
    cypher("MATCH (m:KgModel) WHERE m.kg_name IN ['behaviour', 'ledger KG_ACTED_ON'] DELETE m")
    assert own_demo.build().counts["built"] == ["behaviour"]
    assert cypher(ACTED) == before
