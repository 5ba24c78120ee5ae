// Nothing: stores a block of events.
MERGE (block:KgLog {kg_id: $id})
SET block.kg_rows = $rows, block.kg_count = $count, block.kg_step = $step, block.kg_first = $first,
    block.kg_last = $last, block.kg_has_ids = $has_ids
