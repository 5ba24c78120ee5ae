// Nothing: the index of item embeddings.
CREATE VECTOR INDEX kg_vectors IF NOT EXISTS FOR (n:KgEntity) ON n.kg_vector
OPTIONS {indexConfig: {`vector.dimensions`: 64, `vector.similarity_function`: 'cosine'}}
