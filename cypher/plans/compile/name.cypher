// The name of n.
{{name n}}
