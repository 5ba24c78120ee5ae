// A condition: a relation joins n to one of some entities.
EXISTS { (n){{edge}}(far:KgEntity) WHERE far.kg_id IN {{ids}} AND {{trusted via}} }
