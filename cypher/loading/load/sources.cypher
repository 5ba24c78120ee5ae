// Every source's name and number.
MATCH (source:KgSource) RETURN source.kg_name, source.kg_number ORDER BY source.kg_number
