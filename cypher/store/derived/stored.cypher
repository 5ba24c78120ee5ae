// [internal id, head, tail, properties] for the relationships of one type that leave some nodes.
UNWIND $ids AS id
MATCH (:{{head}} {kg_id: id})-[r:{{kind}}]->(tail)
RETURN collect([id(r), id, tail.kg_id, [key IN $keys | r[key]]])
