// Nothing: deletes the proposals that nobody has decided on.
MATCH (proposal:KgProposal {kg_status: 'open'}) DETACH DELETE proposal
