// Whether there is an audit, or a person's verdict.
RETURN EXISTS { (:KgModel {kg_name: 'audit'}) } OR EXISTS { (one:KgJudgement) WHERE one.kg_right IS NOT NULL }
