"""The only code that speaks Bolt: named queries, matrices out, scores and models in."""
