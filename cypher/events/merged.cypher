// Three lists, with an entry for each merge: the visitor, the account, and the time in milliseconds.
MATCH (account:KgUser) WHERE account.kg_visitors IS NOT NULL
UNWIND range(0, size(account.kg_visitors) - 1) AS at
RETURN collect(account.kg_visitors[at]), collect(account.kg_id), collect(account.kg_merged[at])
