"""A graph as format version 1 stores it. Every later release must open it whole, so this data never changes."""

import datetime

STORED = """
CREATE (:KgGraph {kg_format: 1, kg_version: 'stamp', kg_settings: $settings}),
  (:KgSource {kg_name: 'feed', kg_number: 1}),
  (:KgRelation {kg_id: 'P57', kg_name: ['director'], kg_aliases: ['导演'], kg_sources: [1]}),
  (:KgDocument {kg_key: $key, kg_entity: 'f', kg_text: 'A heist.', kg_words: 'heist', kg_sources: [1]}),
  (:KgName {kg_key: 'heat', kg_ids: ['f']}), (:KgName {kg_key: '盗火线', kg_ids: ['f']}),
  (film:KgEntity:Film {
    kg_id: 'f', name: 'Heat', `name@zh`: '盗火线', out: date('1995-12-15'), _name: 'working title', note: 'mine',
    kg_sources: [1], kg_claims: $claims, kg_names: ['heat', '盗 火 线'], kg_words: 'heat 盗 火 线 film'
  }),
  (person:KgEntity:Person {kg_id: 'Person:1', kg_label: 'Person', id: 1, fullName: 'Michael Mann'}),
  (film)-[:P57 {kg_sources: [1], paid: true}]->(person)
"""
SETTINGS = (
    '{"isa": ["kind"], "layouts": {"Person": {"aliases": "aliases", "description": "description", "id": "id", '
    '"id_prefix": "Person:", "name": "fullName"}}, "left_out": ["User"], "whole": true}'
)
CLAIMS = "000001022e32c7810000010db1393ce800000189871bd1d4000001f45141ec8f000001f953d5cfc1"


def test_format_1_opens_whole(graph, cypher, triples):
    graph.load(triples=triples("makes the indexes"))
    cypher("MATCH (n) DETACH DELETE n")
    cypher(STORED, settings=SETTINGS, claims=bytes.fromhex(CLAIMS), key="4e4e3595f2328c3e50487e98f3ff1850")
    card = graph.show("盗火线")
    assert (card.id, card.types, card.documents) == ("f", ["Film"], ["A heist."])
    assert card.attributes == {"name": "working title", "note": "mine", "out": datetime.date(1995, 12, 15)}
    assert (card.facts[0].relation_name, card.facts[0].properties) == ("导演", {"paid": True})
    assert [one.name for one in graph.search("who directed heat").answer.values] == ["Michael Mann"]
    kept = {"entities": [{"id": "f", "name": "Heat"}], "documents": [{"id": "f", "text": "A heist."}]}
    assert "documents added" not in graph.load(source="feed", replace=True, yes=True, **kept).counts
    card = graph.show("f")
    assert (card.attributes, card.types, card.facts, card.documents) == ({"note": "mine"}, [], [], ["A heist."])
    assert graph.show("Person:1").name == "Michael Mann"
