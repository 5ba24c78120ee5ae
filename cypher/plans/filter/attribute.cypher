// A condition: one of the values of an attribute of n, which n does not hide, passes a test.
({{shown}} AND any(value IN [] + coalesce(n[{{key}}], []) WHERE coalesce({{test}}, false)))
