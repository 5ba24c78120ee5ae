// Nothing: deletes what was derived about some users' items and interests.
UNWIND $users AS id
MATCH (:KgUser {kg_id: id})-[r:KG_ACTED_ON|KG_RECOMMENDED|KG_INTERESTED_IN]->() DELETE r
