// A value as a number in its attribute's unit, if it is a text such as `90 min` or `8-12周`. Of a range it takes one end.
CASE WHEN value IS :: INTEGER | FLOAT THEN value ELSE head([
  text IN [trim(replace(toLower(normalize(toString(value), NFKC)), ',', ''))] WHERE text =~ {{pattern}} |
  [part IN split(reduce(kept = '', c IN split(text, '') | kept + CASE WHEN c IN split('0123456789.', '') THEN c ELSE ' ' END), ' ')
    WHERE toFloat(part) IS NOT NULL | toFloat(part)][{{end}}]
  * CASE WHEN text =~ '-[0-9].*|[^0-9]*前.*' THEN -1 ELSE 1 END
  * head([unit IN {{scales}} WHERE text =~ unit[0] | unit[1]])
]) END
