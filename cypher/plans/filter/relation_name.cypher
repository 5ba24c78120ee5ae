// A condition: a relation joins n to an entity whose name passes a test, as for a year that is an entity.
EXISTS { (n){{edge}}(far:KgEntity) WHERE any(value IN [] + {{name far}} WHERE {{test}}) AND {{trusted via}} }
