// [query, item, recent users, time of the last click] for what people clicked after some queries.
UNWIND $texts AS text
MATCH (:KgQuery {kg_id: text})-[r:KG_LED_TO]->(n) RETURN collect([text, n.kg_id, r.kg_recent, r.kg_time])
