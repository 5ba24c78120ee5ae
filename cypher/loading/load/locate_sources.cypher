// Nothing: applies rows of [name, path, digest].
UNWIND $rows AS row
MATCH (source:KgSource {kg_name: row[0]})
SET source.kg_path = row[1], source.kg_digest = row[2]
