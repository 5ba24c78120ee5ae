// Every source's name, with the path and the digest of the file that it was last read from.
MATCH (source:KgSource) RETURN source.kg_name, source.kg_path, source.kg_digest ORDER BY source.kg_number
