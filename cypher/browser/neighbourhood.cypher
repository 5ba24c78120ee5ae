// An entity's neighbourhood: the facts of a hot or well connected one.
MATCH (n:KgEntity) WHERE n.kg_degree > 3 WITH n ORDER BY coalesce(n.kg_heat, 0) DESC, n.kg_degree DESC LIMIT 1
MATCH path = (n)-[r]-(:KgEntity) WHERE NOT type(r) STARTS WITH 'KG_'
RETURN path LIMIT 40
