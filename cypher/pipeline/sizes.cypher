// The numbers of entities, and of the relationships that are not kgneo's largest kinds.
RETURN COUNT { (:KgEntity) } AS entities,
       COUNT { ()-->() } - COUNT { ()-[:KG_SIMILAR]->() } - COUNT { ()-[:KG_ACTED_ON]->() } AS relationships
