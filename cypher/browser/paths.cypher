// The best paths: those that `kgneo paths A B --write` stored.
MATCH (:KgEntity)-[r:KG_PATH]->(:KgEntity)
RETURN r.kg_text AS path, r.kg_score AS score ORDER BY r.kg_rank, score DESC LIMIT 25
