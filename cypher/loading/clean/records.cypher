// Nothing: deletes those nodes.
UNWIND $ids AS at
MATCH (n:KgDocument|KgRelation|KgSource|KgModel|KgLog|KgEvent|KgUser|KgJudgement|KgProposal|KgForgetting|KgRemoved) WHERE id(n) = at
DETACH DELETE n
