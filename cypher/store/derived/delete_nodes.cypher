// Nothing: deletes nodes with one of kgneo's labels.
UNWIND $ids AS id MATCH (n:{{label}} {kg_id: id}) DETACH DELETE n
