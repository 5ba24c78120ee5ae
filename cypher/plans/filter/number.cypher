// A test: value, or the year of a date, compared with a number.
CASE
  WHEN value IS :: INTEGER | FLOAT THEN value
  WHEN toStringOrNull(value) =~ '[0-9]{4}(-[0-9]{2}(-.*)?|年.*)' THEN toInteger(left(toString(value), 4))
  ELSE toFloatOrNull(value)
END {{operator}} {{operand}}
