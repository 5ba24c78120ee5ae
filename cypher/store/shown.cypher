// A condition: n does not hide a property, by a rule of kgneo/store/hidden.py.
(none(label IN labels(n) WHERE label IN {{rule}}.hidden_on) AND (
  any(label IN labels(n) WHERE label IN {{rule}}.shown_on)
  OR NOT ({{rule}}.everywhere OR {{rule}}.where_adopted AND n.kg_label IS NOT NULL AND NOT n.kg_label IN {{rule}}.public)
))
