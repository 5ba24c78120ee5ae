// The behaviour graph: the commonest steps from a query to an item, and from item to item.
MATCH path = (:KgQuery)-[r:KG_LED_TO]->() RETURN path ORDER BY r.kg_weight DESC LIMIT 25
UNION
MATCH path = ()-[r:KG_NEXT]->() RETURN path ORDER BY r.kg_weight DESC LIMIT 10
