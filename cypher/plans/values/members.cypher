// The number of members, and [id, name] for the first of them.
{{members}}
{{order}}
WITH collect(n) AS members
{{clause}} size(members) AS total, [n IN members[..$limit] | [n.kg_id, {{name n}}]] AS listed
