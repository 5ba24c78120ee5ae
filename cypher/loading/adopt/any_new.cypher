// A row if any node waits to be adopted.
MATCH (n) WHERE NOT n:KgEntity AND {{adoptable n}} RETURN true LIMIT 1
