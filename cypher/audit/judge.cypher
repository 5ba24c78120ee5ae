// Nothing: stores verdicts, or the facts of a sample.
UNWIND $rows AS row MERGE (judgement:KgJudgement {kg_id: row.kg_id}) SET judgement += row
