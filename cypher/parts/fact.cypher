// Whether a relationship between two entities is a fact, and not one of kgneo's own.
NOT type(_) STARTS WITH 'KG_'
