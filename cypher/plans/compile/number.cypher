// A value as a number. A date gives its year.
CASE
  WHEN value IS :: INTEGER | FLOAT THEN value
  WHEN toStringOrNull(value) =~ '[0-9]{4}(-[0-9]{2}(-.*)?|年.*)' THEN toInteger(left(toString(value), 4))
  ELSE toFloatOrNull(value)
END
