"""Files to typed tables. Nothing here touches Neo4j."""
