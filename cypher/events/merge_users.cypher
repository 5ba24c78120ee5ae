// Nothing: notes on an account that a visitor, with those merged into it, is that account up to a time. Deletes the visitor.
MERGE (account:KgUser {kg_id: $account}) ON CREATE SET account.kg_name = $account
WITH account OPTIONAL MATCH (visitor:KgUser {kg_id: $visitor})
SET account.kg_visitors = coalesce(account.kg_visitors, []) + coalesce(visitor.kg_visitors, []) + [$visitor],
    account.kg_merged = coalesce(account.kg_merged, []) + coalesce(visitor.kg_merged, []) + [$time]
DETACH DELETE visitor
