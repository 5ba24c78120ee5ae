// Nothing: gives each fact that a person judged the probability 1 or 0.
MATCH (judgement:KgJudgement) WHERE judgement.kg_right IS NOT NULL
WITH judgement, judgement.kg_relation AS relation, CASE WHEN judgement.kg_right THEN 1.0 ELSE 0.0 END AS verdict
MATCH (:KgEntity {kg_id: judgement.kg_head})-[r]->(:KgEntity {kg_id: judgement.kg_tail})
WHERE type(r) = CASE WHEN relation =~ '(?s)_*KG_.*' THEN '_' + relation ELSE relation END
  AND coalesce(r.kg_probability <> verdict, true)
SET r.kg_probability = verdict
