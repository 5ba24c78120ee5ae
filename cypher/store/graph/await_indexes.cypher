// Nothing: waits until some indexes can be used. The user's own, which may have failed, are not looked at.
UNWIND $names AS name CALL db.awaitIndex(name, 3600) RETURN count(*)
