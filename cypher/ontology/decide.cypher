// Nothing: records that proposals were accepted or rejected.
UNWIND $ids AS id
MATCH (proposal:KgProposal {kg_id: id}) SET proposal.kg_status = $status
WITH proposal MATCH (proposal)-[r:KG_PROPOSED_UNDER]->() DELETE r
