"""`kgneo serve`: the HTTP API over `Graph`, and the page on it."""
