// A condition: one of the values of an attribute of n passes a test.
any(value IN [] + coalesce(n[{{key}}], []) WHERE coalesce({{test}}, false))
