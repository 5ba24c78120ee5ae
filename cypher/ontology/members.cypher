// The items that a mined concept tags, less those that were clicked once or that are of another kind than its parent.
MATCH (n:KgEntity)-[r:KG_TAGGED]->(:KgConcept {kg_id: $id}) WHERE r.kg_users <> 1
WITH n, $parent IN labels(n) OR EXISTS { (n)-[up]->(:KgEntity {kg_id: $parent}) WHERE type(up) IN $isa } AS fits
WITH collect(n.kg_id) AS every, collect(CASE WHEN fits THEN n.kg_id END) AS fitting
RETURN CASE WHEN fitting = [] THEN every ELSE fitting END
