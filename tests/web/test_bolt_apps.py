import zipfile

import py2neo
import pytest

from kgneo.queries import FOLDER, query
from kgneo.server.browser import GUIDE

ASKED = {
    "look_up": ({"key": "盗梦空间"}, "inception"),
    "complete": ({"key": "incep"}, "inception"),
    "card": ({"id": "inception"}, "Inception"),
    "similar": ({"id": "inception"}, "interstellar"),
    "alike": ({"id": "inception"}, "interstellar"),
    "recommendations": ({"user": "ann"}, None),
    "complements": ({"id": "three-body"}, "wandering-earth"),
    "trending": ({}, "wandering-earth"),
    "topics": ({}, None),
}


def operators(plan):
    return [plan["operatorType"], *(one for child in plan.get("children", []) for one in operators(child))]


@pytest.mark.parametrize("name", ASKED)
def test_each_query_uses_an_index_and_runs_from_both_drivers(demo, credentials, cypher, name):
    text, (parameters, first) = (FOLDER / "app" / f"{name}.cypher").read_text("utf-8"), ASKED[name]
    rows = cypher(text, **parameters)
    assert rows[0][0] == (first or rows[0][0])
    other = py2neo.Graph(credentials.uri, auth=(credentials.username, credentials.password))
    assert [list(row) for row in other.run(text, parameters)] == rows
    with demo.store.session() as session:
        used = operators(session.run("EXPLAIN " + text, parameters).consume().plan)
    assert any("IndexSeek" in one for one in used)
    assert not any("Scan" in one for one in used)


def test_an_event_from_py2neo_leaves_the_list_at_once(own_demo, credentials, cypher):
    first = cypher(query("app/recommendations"), user="ann")[0][0]
    other = py2neo.Graph(credentials.uri, auth=(credentials.username, credentials.password))
    other.run(query("app/record_event"), event={"user": "ann", "item": first, "action": "buy"})
    assert first not in [row[0] for row in cypher(query("app/recommendations"), user="ann")]
    assert first not in [one.id for one in own_demo.recommend("ann")]


def test_the_saved_queries_run(demo, cypher, tmp_path):
    assert {one.stem for one in demo.db.queries(tmp_path)} == {*ASKED, "record_event", "style", "guide", "favourites"}
    with zipfile.ZipFile(tmp_path / "favourites.zip") as archive:
        found = {name: cypher(archive.read(f"kgneo/{name}.cypher").decode()) for name in GUIDE}
    assert {name for name, rows in found.items() if not rows} == {"paths", "proposals", "suspects"}


def test_results_show_in_browser_and_in_a_notebook(demo, cypher):
    found = demo.recommend(like="Inception", k=2)
    assert {row[0]["kg_id"] for row in cypher(found.to_cypher())} >= {"inception", "nolan", found[0].id}
    assert cypher(demo.topics(k=1).to_cypher())[0][0]["kg_name"] == demo.topics()[0].name
    assert found.to_dataframe()["id"].tolist() == [one.id for one in found]
    found[0].name = "<b>"
    assert "<td>&lt;b&gt;</td>" in found._repr_html_()
