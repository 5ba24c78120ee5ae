// A row if any entity has a property and does not hide it.
MATCH (n:KgEntity) WHERE n[$key] IS NOT NULL AND {{shown}} RETURN true LIMIT 1
