// An entity's name: in the asked language where it has one.
coalesce(_[$naming[coalesce(_.kg_label, '')][0]], _[$naming[coalesce(_.kg_label, '')][1]], _.kg_id)
