// The properties that a constraint makes unique for a label.
SHOW INDEXES YIELD labelsOrTypes, properties, owningConstraint
WHERE owningConstraint IS NOT NULL AND labelsOrTypes = [$label] AND size(properties) = 1
RETURN collect(properties[0])
