"""What is hot; concepts and events from queries and clicked titles; and the topics that they form."""
