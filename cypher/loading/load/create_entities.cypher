// Nothing: creates entities from rows of [labels, properties].
UNWIND $rows AS row
CREATE (n:KgEntity:$(row[0]))
SET n = row[1]
