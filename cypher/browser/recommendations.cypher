// A user's recommendations, with reasons. Run `kgneo recommend --all` first.
MATCH (user:KgUser) WHERE EXISTS { (user)-[:KG_RECOMMENDED]->() } WITH user ORDER BY user.kg_id LIMIT 1
MATCH (user)-[r:KG_RECOMMENDED]->(item)
RETURN user.kg_id AS user, item.name AS item, round(r.kg_score, 2) AS score, r.kg_reasons[0] AS why ORDER BY r.kg_rank
