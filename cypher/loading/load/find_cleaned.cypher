// The internal ids of the nodes that were loaded entities until `clean --all`: one for each id that is free.
MATCH (n) WHERE n.loaded_id IS :: STRING NOT NULL AND NOT n:KgEntity
WITH n.loaded_id AS loaded_id, min(id(n)) AS node WHERE NOT EXISTS { (:KgEntity {kg_id: loaded_id}) }
RETURN collect(node)
