"""`train` and `evaluate`: what labelled rows teach, and how a command does on them."""
