// Nothing: applies rows of [key, ids to list under it, ids to drop].
UNWIND $rows AS row
MERGE (name:KgName {kg_key: row[0]})
ON CREATE SET name.kg_ids = row[1]
ON MATCH SET name.kg_ids = [id IN name.kg_ids WHERE NOT id IN row[1] AND NOT id IN row[2]] + row[1]
WITH name, row WHERE size(row[1]) = 0 AND size(name.kg_ids) = 0
DELETE name
