// A row if someone gave a node kgneo's label but no id.
MATCH (n:KgEntity) WHERE n.kg_id IS NULL RETURN true LIMIT 1
