"""The click log: storing and cleaning it, the behaviour graph, and what is hot."""
