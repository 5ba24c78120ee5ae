// The properties of every judgement, and of every fact that was drawn for one.
MATCH (judgement:KgJudgement) RETURN collect(properties(judgement))
