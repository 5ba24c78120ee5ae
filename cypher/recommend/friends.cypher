// The users whom a user follows or reposts.
MATCH (:KgUser {kg_id: $user})-[r:KG_FOLLOWS|KG_REPOSTED]->(friend)
WITH friend.kg_id AS id, sum(r.kg_weight) AS weight ORDER BY weight DESC, id LIMIT $limit
RETURN collect(id)
