// A value as ISO text, cut to the length of the date or month that it is compared with.
head([text IN [toStringOrNull(value)] WHERE text =~ '[0-9]{4}-[0-9]{2}.*' | left(text, size({{operand}}))])
