// Nothing: makes entities of rows of [internal id, id].
UNWIND $rows AS row
MATCH (n) WHERE id(n) = row[0] AND $label IN labels(n) AND NOT n:KgEntity
SET n.kg_id = row[1], n.kg_label = $label, n:KgEntity
