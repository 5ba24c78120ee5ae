// How many adopted nodes follow each label's layout.
MATCH (n:KgEntity) WHERE n.kg_label IS NOT NULL RETURN n.kg_label, count(*)
