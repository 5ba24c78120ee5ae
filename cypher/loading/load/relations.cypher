// Nothing: stores relations' names, and deletes those that no source gives.
UNWIND $rows AS row
MERGE (relation:KgRelation {kg_id: row.kg_id})
SET relation = row
WITH relation, row WHERE size(row.kg_sources) = 0
DELETE relation
