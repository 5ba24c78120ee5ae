// One property of derived/create.
{{name}}: ${{name}}[at]
