// An entity's degree as of the last build, or its relationships now.
coalesce(_.kg_degree, COUNT { (_)--() })
