// A row if any adopted node is to be released.
MATCH (n:KgEntity) WHERE {{releasable n}} RETURN true LIMIT 1
