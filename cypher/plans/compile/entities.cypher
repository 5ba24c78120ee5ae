// Binds a variable to some entities.
MATCH ({{n}}:KgEntity) WHERE {{n}}.kg_id IN {{ids}}
