import pytest

import kgneo
from kgneo.graph.remote import OFFERED


def test_the_api_gives_what_python_gives(api, demo):
    assert api("api/search", text="红楼梦是谁写的", k=3) == (200, demo.search("红楼梦是谁写的", k=3).to_dict())
    asked = {"like": ["Inception", "Hero"], "where": "year>2000"}
    assert api("api/recommend", **asked) == (200, demo.recommend(**asked).to_dict())
    assert api("api/complete", text="INCEP")[1]["results"][0]["id"] == "inception"
    described = api("openapi.json")[1]
    assert set(described["paths"]) == {f"/api/{name}" for name in OFFERED}
    assert "links" in described["components"]["schemas"]["Search"]["properties"]


def test_requests_are_bounded_and_errors_are_json(api, demo):
    for name, values, status in [
        ("show", {"entity": "zzyzx"}, 404),
        ("search", {"text": "x", "k": 101}, 422),
        ("search", {"text": "x" * 1_001}, 400),
        ("search", {"text": "x" * 20_000}, 414),
        ("check", {"head": "inception", "relation": "director", "tail": "nolan"}, 400),
        ("judge", {"body": {"head": "x" * 20_000}}, 413),
        ("record", {"body": {"user": "u", "item": "x" * 20_000}}, 400),
        ("show", {"entity": ["hero", "inception"]}, 422),
        ("record", {"body": {"user": "u"}}, 400),
        ("record", {"body": {"user": "u", "item": "hero", "rating": 1}}, 422),
        ("recommend", {"usr": "ann"}, 422),
    ]:
        found = api(f"api/{name}", **values)
        assert (found[0], list(found[1])) == (status, ["error"])


def test_errors_and_notes_are_in_the_language_that_the_page_asks_for(api, demo):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9"}
    assert api("api/show", entity="zzyzx")[1]["error"].startswith("No entity has")
    assert api("api/show", entity="zzyzx", headers=chinese)[1]["error"].startswith("没有 id 或名称为 'zzyzx' 的实体")
    assert api("api/show", entity="zzyzx", language="en", headers=chinese)[1]["error"].startswith("No entity has")
    assert api("api/link", text="zzyzx", headers=chinese)[1]["notes"] == ["没有足够匹配的实体可以链接。"]
    assert api("api/trending", headers=chinese | {"Sec-Fetch-Site": "cross-site"})[1]["error"].startswith("其他网站")


def test_another_sites_page_can_neither_read_nor_write(api, demo):
    event = {"user": "u", "item": "hero"}
    for headers in ({"Origin": "https://other.example"}, {"Host": "other.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert [api("api/trending", headers=headers)[0], api("api/record", event, headers)[0]] == [403, 403]
    assert api("api/record", event, {"Content-Type": "text/plain"})[0] == 415
    assert not demo.status().stale


def test_any_other_address_needs_a_token(run):
    assert "needs a token" in run("serve", "--host", "0.0.0.0", status=1).stderr


@pytest.mark.slow
def test_it_wants_its_token_and_outlives_a_restart(serving, triples):
    token = "a-long-enough-token"
    with kgneo.connect("served") as graph, serving("--graph", "served", KGNEO_TOKEN=token) as api:
        graph.load(triples=triples("a r b"))
        assert api("api/show", entity="a", headers={"Authorization": "Bearer wrong"})[0] == 401
        assert api("api/show", entity="a", headers={"Authorization": f"Bearer {token}"})[0] == 200
        graph.db.stop()
        graph.db.start()
        assert api("api/show", entity="a", headers={"Authorization": f"Bearer {token}"})[0] == 200
        graph.db.stop()
