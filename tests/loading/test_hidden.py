"""Credentials and contact details of an adopted graph reach no answer, index or export."""

import json

import pytest

from kgneo import InputError, NotFoundError
from kgneo.store.relations import tokens

SHOP = """
CREATE (ann:User {name: 'Ann Lee', city: 'Leeds', email: 'ann@example.org', password: 'hunter2zz', api_token: 'tok9zz',
    login: 'annzz@example.org', salary: 777001}),
  (wang:用户 {姓名: '王芳', 手机号: 13800138000, 密码: 'mimazz', 家庭住址: 'hutongzz'}),
  (:Account {mail: 'bo@example.org', plan: 'free'}),
  (museum:Museum {name: 'Louvre', email: 'info@louvre.example', address: 'Rue de Rivoli', secret: 'vaultzz'}),
  (ann)-[:VISITED {stars: 5, ip: '10.9.8.7', receipt: 'receiptzz@example.org'}]->(museum), (wang)-[:VISITED]->(museum)
"""
SECRETS = ["zz", "ann@", "bo@", "13800138000", "10.9.8.7"]
# The indexes and settings that 0.2.0 left on a graph whose unique property it took for the id and the name.
ADOPTED_EARLIER = """
CREATE (:KgGraph {kg_format: 1, kg_version: 'stamp', kg_settings: $settings}),
  (:KgName {kg_key: 'annlee', kg_ids: ['Ann Lee']}), (:KgName {kg_key: 'keyzz', kg_ids: ['keyzz']}),
  (:KgEntity:User {kg_id: 'Ann Lee', kg_label: 'User', name: 'Ann Lee', password: 'hunter2zz', kg_names: ['ann lee'],
    kg_words: 'ann lee user hunter2zz'})
  -[:OWNS]->(:KgEntity:ApiKey {kg_id: 'keyzz', kg_label: 'ApiKey', secret: 'keyzz', kg_names: ['keyzz'],
    kg_words: 'keyzz api key'})
"""


@pytest.fixture
def shop(graph, cypher):
    cypher(SHOP)
    return graph


def published(graph, cypher, folder):
    """Every card, every table of the export, and all that kgneo stored."""
    cards = [graph.show(entity_id) for (entity_id,) in cypher("MATCH (n:KgEntity) RETURN n.kg_id")]
    graph.export(folder, yes=True)
    stored = cypher("MATCH (n) UNWIND [key IN keys(n) WHERE key STARTS WITH 'kg_'] AS key RETURN n[key]")
    texts = [value for (value,) in stored if not isinstance(value, bytes | bytearray)]
    return repr((cards, [path.read_text("utf-8") for path in folder.iterdir()], texts))


def test_secrets_are_listed_and_reach_nothing(shop, cypher, tmp_path):
    assert shop.adopt(dry_run=True).hidden == shop.adopt().hidden == [
        *("Account.mail", "Museum.secret", "User.api_token", "User.email", "User.login", "User.password"),
        *("VISITED.ip", "VISITED.receipt", "用户.家庭住址", "用户.密码", "用户.手机号"),
    ]  # fmt: skip
    shop.build()
    everything = published(shop, cypher, tmp_path)
    assert [secret for secret in SECRETS if secret in everything] == []
    card = shop.show("Ann Lee")
    assert (card.attributes, card.facts[0].properties) == ({"city": "Leeds", "salary": 777001}, {"stars": 5})
    assert shop.show("Louvre").attributes == {"address": "Rue de Rivoli", "email": "info@louvre.example"}
    assert not shop.search("hunter2zz").results
    assert not {"password", "login", "手机号", "secret"} & set(tokens(shop.store)["keys"])
    with pytest.raises(NotFoundError):
        shop.search("Ann Lee", where="password=hunter2zz")
    # The museum's is shown, so the property can be filtered on, but not to test a guess at Ann's.
    assert shop.search("Louvre", where="email=info@louvre.example").results
    assert not shop.search("Ann Lee", where="email=ann@example.org").results


def test_the_user_includes_and_excludes_any_property(shop, cypher, tmp_path):
    shop.adopt()
    shop.build()
    with pytest.raises(InputError, match=r"no label or property 'User\.wage'"):
        shop.adopt(exclude="User.wage")
    shop.adopt(include=["User.email", "User.login", "VISITED.ip"], exclude=["salary", "User.city", "VISITED.stars"])
    card = shop.show("Ann Lee")
    assert card.attributes == {"email": "ann@example.org", "login": "annzz@example.org"}
    assert card.facts[0].properties == {"ip": "10.9.8.7"}
    assert shop.search("Ann Lee", where="email=ann@example.org").results
    assert not shop.status().stale
    shop.adopt(exclude="User.name")
    everything = published(shop, cypher, tmp_path)
    assert [text for text in ("777001", "Leeds", "leed", "Ann Lee") if text in everything] == []


def test_a_secret_that_is_added_later_stays_hidden(shop, cypher, tmp_path):
    shop.adopt()
    cypher(
        "MATCH (u:User) SET u.otp = 'otpzz', u.h = $hash CREATE (u)-[:OWNS]->(:ApiKey {value: 'keyzz'})",
        hash="$2b$12$" + "z" * 53,
    )
    assert "ApiKey (1)" in shop.build().notes[-1]
    assert "zz" not in published(shop, cypher, tmp_path)
    assert "ApiKey.value" in shop.adopt().hidden
    assert "zz" not in published(shop, cypher, tmp_path)


def test_a_graph_that_was_adopted_earlier_is_screened_before_it_answers(graph, cypher, triples, tmp_path):
    graph.load(triples=triples("makes the indexes"))
    cypher("MATCH (n) DETACH DELETE n")
    layouts = {"User": {"id": "name"}, "ApiKey": {"id": "secret", "name": "secret"}}
    cypher(ADOPTED_EARLIER, settings=json.dumps({"layouts": layouts, "whole": True}))
    assert not graph.search("hunter2zz").results
    assert "zz" not in published(graph, cypher, tmp_path)
    assert graph.show("Ann Lee").fact_counts == {"OWNS": 1}


def test_a_loaded_file_hides_only_credentials(graph):
    graph.load(entities=[{"id": "故宫", "地址": "景山前街4号", "电话": "010-85007421", "token": "GG", "password": "x"}])
    assert list(graph.show("故宫").attributes) == ["token", "地址", "电话"]
    graph.adopt(include="password")
    assert graph.show("故宫").attributes["password"] == "x"


@pytest.mark.parametrize(
    "tables",
    [
        {"entities": [{"id": "a", "wifi password": "x", "city": "Oslo"}]},
        {"attributes": [{"head": "a", "relation": "wifi password", "tail": "x"}]},
        {"triples": [{"head": "a", "relation": "uses", "tail": "b", "wifi password": "x"}]},
    ],
)
def test_a_load_says_what_it_hides_and_how_to_show_it(graph, tables):
    for dry_run in (True, False):
        (note,) = graph.load(**tables, dry_run=dry_run).notes
        assert "kgneo adopt --include 'wifi password'" in note
        assert "city" not in note
    graph.adopt(include="wifi password")
    assert graph.load(**tables).notes == []
