// [item, recent users, time of the last click] for what people clicked after a query.
MATCH (:KgQuery {kg_id: $text})-[r:KG_LED_TO]->(n) RETURN collect([n.kg_id, r.kg_recent, r.kg_time])
