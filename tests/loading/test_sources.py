"""Which source an input belongs to, and what survives an export or a cleaning."""

import pytest

from kgneo import InputError


@pytest.fixture
def put(tmp_path):
    def write_file(name, *lines):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines) + "\n", "utf-8")
        return path

    return write_file


@pytest.fixture
def facts(put):
    return lambda name, tails: put(name, "head,relation,tail", *(f"hub,r,{tail}" for tail in tails))


@pytest.fixture
def log(put):
    return lambda name, items: put(name, "user,item", *(f"ann,{item}" for item in items))


@pytest.fixture
def tails(cypher):
    return lambda: "".join(tail for [tail] in cypher("MATCH ()-[:r]->(n) RETURN n.kg_id ORDER BY n.kg_id"))


def table(items):
    return [{"user": "ann", "item": item} for item in items]


def added(graph, events, **options):
    return graph.load(events=events, **options).counts["events added"]


def test_files_of_one_name_are_separate_sources(graph, facts, tails, monkeypatch, tmp_path):
    graph.load(triples=facts("a/facts.csv", "ab"))
    assert graph.load(triples=facts("b/facts.csv", "bcd")).tables[0].source == "b/facts.csv"
    facts("b/facts.csv", "d")
    monkeypatch.chdir(tmp_path / "b")
    graph.load(triples="facts.csv", replace=True, yes=True)
    assert (tails(), graph.status().sources) == ("abd", ["facts.csv", "b/facts.csv"])


def test_replacing_with_a_file_from_elsewhere_asks_once(graph, facts, tails, snapshot):
    graph.load(triples=facts("a/facts.csv", "abc"))
    before = snapshot(graph)
    with pytest.raises(InputError, match=r"pass --source 'facts\.csv'"):
        graph.load(triples=facts("b/facts.csv", "abd"), replace=True, yes=True)
    assert snapshot(graph) == before
    graph.load(triples=facts("b/facts.csv", "abd"), source="facts.csv", replace=True, yes=True)
    graph.load(triples=facts("b/facts.csv", "e"), replace=True, yes=True)
    assert tails() == "e"


def test_a_file_that_is_gone_is_replaced_only_by_a_likeness(graph, facts, tails):
    first = facts("a/facts.csv", "abc")
    graph.load(triples=first)
    first.unlink()
    with pytest.raises(InputError, match="--source"):
        graph.load(triples=facts("b/facts.csv", "auvwxyz"), replace=True, yes=True)
    graph.load(triples=facts("b/facts.csv", "abd"), replace=True, yes=True)
    assert (tails(), graph.status().sources) == ("abd", ["facts.csv"])


def test_a_moved_folder_stays_its_sources(graph, facts, log, tmp_path):
    facts("old/triples.csv", "ab")
    log("old/events.csv", "ab")
    graph.load(tmp_path / "old")
    assert graph.load((tmp_path / "old").rename(tmp_path / "new")).counts["events added"] == 0
    assert graph.status().sources == ["triples.csv", "events.csv"]


def test_replacing_with_a_table_in_memory_needs_a_source(graph, triples, tails):
    graph.load(triples=triples("hub r a"), replace=True)
    with pytest.raises(InputError, match="source='triples'"):
        graph.load(triples=triples("hub r b"), replace=True, yes=True)
    assert tails() == "a"


def test_blank_nodes_of_files_of_one_name_stay_apart(graph, put, cypher):
    files = [put(f"{folder}/people.nt", f'_:b <x:town> "{folder}" .') for folder in ("oslo", "lima")]
    for given in (files[0], files[1], files[::-1]):
        graph.load(rdf=given)
    assert cypher("MATCH (n:KgEntity) RETURN n.`x:town` AS town ORDER BY town") == [["lima"], ["oslo"]]


def test_an_untimed_event_that_happens_again_counts_again(graph, log):
    months = [log("2027-01/events.csv", "abc"), log("2027-02/events.csv", "ade")]
    assert [added(graph, month) for month in months * 2] == [3, 3, 0, 0]
    assert added(graph, log("2027-02/events.csv", "adeaf")) == 2
    assert [added(graph, table(items)) for items in ("abc", "ade")] == [3, 3]


def test_the_inputs_of_one_command_are_never_taken_for_copies(graph, log):
    months = [log("2027-01/events.csv", "a"), log("2027-02/events.csv", "a")]
    assert [added(graph, months), added(graph, months[::-1]), added(graph, [table("a"), table("a")])] == [2, 0, 2]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("jan/events.csv", "a"), ("feb/events.csv", "a")),
        (("today.csv", "abc"), ("today.csv", "ade")),
        (("log.csv", "abcdefghij"), ("log (1).csv", "abcdefghijk")),
        ((None, "ab"), (None, "abc")),
    ],
)
def test_where_path_and_rows_disagree_the_user_is_asked(graph, log, snapshot, first, second):
    def given(name, items):
        return log(name, items) if name else table(items)

    source = graph.load(events=given(*first)).tables[0].source
    before = snapshot(graph)
    with pytest.raises(InputError, match="no time or id") as asked:
        graph.load(events=given(*second))
    assert f"--source '{source}'" in str(asked.value)
    assert snapshot(graph) == before
    assert added(graph, given(*second), source=source) == len(set(second[1]) - set(first[1]))
    assert added(graph, given(*second), source="new") == len(second[1])


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_doubles_no_event_and_brings_no_removed_item_back(suite, graph, log, tmp_path, cypher, form):
    monday = log("monday.csv", "aabc")
    graph.load(events=[monday, log("tuesday.csv", "ab")])
    graph.record("bo", "c")
    graph.build()
    graph.remove("c", yes=True)
    graph.export(tmp_path / "out", format=form)
    for target in (lambda: graph, suite.empty):
        target().load(tmp_path / "out")
        assert added(graph, monday) == 0
        assert graph.status().counts["events"] == 7
        assert cypher("MATCH (n:KgEntity) RETURN n.kg_id ORDER BY n.kg_id") == [["a"], ["b"]]


def test_a_late_event_brings_no_removed_item_back(graph, cypher):
    graph.load(entities=[{"id": item} for item in "abc"], events=table("abc"), source="shop")
    graph.remove("b", yes=True)
    graph.load(entities=[{"id": "a"}], source="shop", replace=True, yes=True)
    assert added(graph, table("bcd"), source="later") == 3
    graph.record("bo", "c")
    graph.build()
    assert cypher("MATCH (n:KgEntity) RETURN n.kg_id ORDER BY n.kg_id") == [["a"], ["d"]]
    graph.load(entities=[{"id": "c"}], source="shop")
    graph.build()
    assert cypher("MATCH (user)-[:KG_ACTED_ON]->({kg_id: 'c'}) RETURN count(user)") == [[2]]


@pytest.mark.parametrize("adopts", [False, True])
def test_loading_again_after_cleaning_doubles_nothing(graph, cypher, triples, adopts):
    given = {
        "entities": [{"id": "f1", "name": "Heat", "types": "Film", "year": 1995}],
        "triples": [*triples("f1 director Mann"), {"head": "f1", "relation": "cast", "tail": "Al", "role": "Hanna"}],
    }
    graph.load(**given)
    graph.load(entities=[{"id": "f2", "name": "Thief", "types": "Film"}], source="other")
    before = graph.status().counts
    for _ in range(2):
        graph.clean(all=True, yes=True)
        assert cypher("MATCH (n:Film {name: 'Heat'}) RETURN properties(n)") == [
            [{"loaded_id": "f1", "name": "Heat", "year": 1995}]
        ]
        if adopts:
            graph.adopt()
        counts = graph.load(**given).counts
        assert (counts["entities added"], counts["facts added"]) == (0, 0)
        assert graph.link("Thief")[0].id == "f2"
        graph.build()
        assert graph.status().counts == before
