// The stored blocks of events, as [id, events, last step, first time, last time, has ids], and how many events wait.
RETURN COLLECT {
  MATCH (block:KgLog)
  RETURN [block.kg_id, block.kg_count, block.kg_step, block.kg_first, block.kg_last, block.kg_has_ids]
  ORDER BY block.kg_step, block.kg_id
}, COUNT { (:KgEvent) }
