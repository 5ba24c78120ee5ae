"""Commands that fill, change and empty the graph."""
