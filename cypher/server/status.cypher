// A database's status, and the cause if it has failed. It runs on the system database.
SHOW DATABASE $name YIELD currentStatus, statusMessage
