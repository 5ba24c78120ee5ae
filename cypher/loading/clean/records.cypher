// Nothing: deletes those nodes.
UNWIND $ids AS at
MATCH (n:KgDocument|KgRelation|KgSource|KgModel|KgLog|KgEvent|KgUser|KgJudgement|KgProposal) WHERE id(n) = at
DETACH DELETE n
