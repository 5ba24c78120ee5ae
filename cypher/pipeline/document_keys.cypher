// The keys of all documents, which are hashes of their contents, in order.
MATCH (document:KgDocument) WITH document.kg_key AS key ORDER BY key RETURN collect(key)
