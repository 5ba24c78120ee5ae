// Nothing: stores judgements, and gives each judged fact the probability 1 or 0.
UNWIND $rows AS row
MERGE (judgement:KgJudgement {kg_id: row[0].kg_id}) SET judgement += row[0]
WITH judgement, row WHERE judgement.kg_right IS NOT NULL
MATCH (:KgEntity {kg_id: judgement.kg_head})-[r]->(:KgEntity {kg_id: judgement.kg_tail}) WHERE type(r) = row[1]
SET r.kg_probability = CASE WHEN judgement.kg_right THEN 1.0 ELSE 0.0 END
