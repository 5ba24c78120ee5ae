// Nothing: applies rows of [id, changed properties, labels to add, labels to drop].
UNWIND $rows AS row
MATCH (n:KgEntity {kg_id: row[0]})
SET n += row[1], n:$(row[2])
REMOVE n:$(row[3])
