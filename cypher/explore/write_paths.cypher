// Nothing: replaces the stored paths of a pair with rows of [rank, score, ids along the path, sentence].
MATCH (source:KgEntity {kg_id: $source}), (target:KgEntity {kg_id: $target})
CALL (source, target) { MATCH (source)-[old:KG_PATH]-(target) DELETE old }
UNWIND $rows AS row
CREATE (source)-[:KG_PATH {kg_rank: row[0], kg_score: row[1], kg_ids: row[2], kg_text: row[3]}]->(target)
