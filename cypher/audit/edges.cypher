// For each type of fact that leaves some nodes: its edges as head * 2^32 + tail, their ids and their probabilities.
UNWIND $nodes AS node
MATCH (head)-[r]->(tail:KgEntity) WHERE id(head) = node AND {{fact r}}
RETURN type(r), collect(node * 4294967296 + id(tail)), collect(id(r)), collect(coalesce(r.kg_probability, -1.0))
