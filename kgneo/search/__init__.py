"""Entity linking and search."""
