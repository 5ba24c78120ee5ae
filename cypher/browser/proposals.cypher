// New concepts that await a decision. Run `kgneo propose` first, and `kgneo accept` after.
MATCH path = (proposal:KgProposal)-[:KG_PROPOSED_UNDER]->() RETURN path ORDER BY proposal.kg_score DESC LIMIT 25
