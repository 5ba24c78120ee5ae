// The internal ids of the nodes that hold kgneo's records.
MATCH (n:KgDocument|KgRelation|KgSource|KgModel|KgLog|KgEvent|KgUser|KgJudgement|KgProposal|KgForgetting|KgRemoved) RETURN collect(id(n))
