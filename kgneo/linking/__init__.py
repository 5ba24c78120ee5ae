"""Entity linking, and the reading of names that every command shares."""
