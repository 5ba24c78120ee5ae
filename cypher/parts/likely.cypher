// Whether the last audit, or a person, did not find a fact more likely wrong than right.
coalesce(_.kg_probability, 1) >= 0.5
