// A row unless the name index is empty.
MATCH (:KgName) RETURN true LIMIT 1
