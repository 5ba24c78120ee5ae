// Nothing: drops one index or constraint.
DROP {{kind}} {{name}} IF EXISTS
