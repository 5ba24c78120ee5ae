// Nothing: applies rows of [key, sources], and deletes a document that no source gives.
UNWIND $rows AS row
MATCH (document:KgDocument {kg_key: row[0]})
SET document.kg_sources = row[1]
WITH document, row WHERE size(row[1]) = 0
DETACH DELETE document
