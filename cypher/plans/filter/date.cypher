// A test: value, as ISO text, compared with a date or a month.
(toStringOrNull(value) =~ '[0-9]{4}-[0-9]{2}.*' AND left(toStringOrNull(value), size({{operand}})) {{operator}} {{operand}})
