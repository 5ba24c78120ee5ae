"""From the text of a question to candidate plans.

    text ─▶ pieces ─▶ phrases ─▶ candidates ─▶ scores

`finding/` finds what each span may mean, `chart` joins neighbouring phrases by the rules of `grammar/`, and `finishing`
makes plans of them. Each choice on the way leaves named `signals`, as does each word that went unused.
"""
