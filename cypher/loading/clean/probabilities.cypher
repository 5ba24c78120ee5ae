// Nothing: removes those facts' probabilities.
UNWIND $ids AS at MATCH ()-[r]->() WHERE id(r) = at REMOVE r.kg_probability
