"""`complete`: the entities whose name starts with what has been typed."""

from kgneo.language.fold import key, language
from kgneo.linking.question import Question
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Reason, Result, Results
from kgneo.store import naming
from kgneo.store.connection import Store

NAMES = 300


def complete(store: Store, text: str, k: int, selection: Selection) -> Results[Result]:
    if not (start := key(Question(text).text)):
        return Results([])
    lang, cypher = language(text), query("search/complete", filter=selection.cypher)
    names = (NAMES + k) * (20 if selection else 1)
    found = store.value(cypher, key=start, names=names, k=k, naming=store.naming(lang), **selection.parameters)
    why = "关联的事实数" if lang == "zh" else "its number of facts"
    return Results(
        [
            Result(one, naming.display(name), float(size), [Reason("popularity", why, float(size))])
            for one, name, size in found
        ]
    )
