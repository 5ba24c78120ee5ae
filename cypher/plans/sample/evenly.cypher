// Binds n to one entity in each $stride. The prime scatters ids that were given out in a pattern.
MATCH (n:KgEntity) WHERE id(n) * 7919 % 1000003 % $stride = 0
