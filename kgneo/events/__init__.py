"""The click log: storing and cleaning it, and the behaviour graph."""
