// One block's events, as a Parquet file.
MATCH (block:KgLog {kg_id: $id}) RETURN block.kg_rows
