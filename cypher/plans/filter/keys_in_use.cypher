// Those of the property names that an entity has. Neo4j lists a name for ever once it was used.
RETURN [key IN $keys WHERE EXISTS { MATCH (n:KgEntity) WHERE n[key] IS NOT NULL }]
