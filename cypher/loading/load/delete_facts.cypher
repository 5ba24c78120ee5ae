// Nothing: deletes rows of [head, type, tail, internal id]. Ids are reused, so all is checked.
UNWIND $rows AS row
MATCH ()-[r]->() WHERE id(r) = row[3]
WITH r, row WHERE [startNode(r).kg_id, type(r), endNode(r).kg_id] = row[..3]
DELETE r
