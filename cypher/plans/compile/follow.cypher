// Matches the facts that lead from one variable to another.
MATCH ({{near}}:KgEntity){{edge}}({{far}}:KgEntity) WHERE {{tests}}
