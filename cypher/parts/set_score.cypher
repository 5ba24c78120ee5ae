// One assignment of build/write_scores.
n.{{name}} = ${{name}}[at]
