// Nothing: creates or replaces nodes with one of kgneo's labels.
UNWIND $rows AS row MERGE (n:{{label}} {kg_id: row.kg_id}) SET n = row
