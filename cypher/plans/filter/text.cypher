// A test: value equals a text, whatever its case.
toLower(toStringOrNull(value)) = {{operand}}
