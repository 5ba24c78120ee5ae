// Nothing: registers rows of [name, number].
UNWIND $rows AS row CREATE (:KgSource {kg_name: row[0], kg_number: row[1]})
