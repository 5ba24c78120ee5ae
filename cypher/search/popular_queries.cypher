// [query, users of its most clicked item] for the queries with most recent clicks.
MATCH (asked:KgQuery)-[r:KG_LED_TO]->()
WITH asked.kg_id AS text, max(r.kg_users) AS users, sum(r.kg_recent) AS recent ORDER BY recent DESC, text LIMIT $limit
RETURN collect([text, users])
