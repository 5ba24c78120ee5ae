// [key, sources] for every document.
MATCH (document:KgDocument) RETURN collect([document.kg_key, document.kg_sources])
