"""Entity linking, and with it the reading of names and filters that every command shares."""
