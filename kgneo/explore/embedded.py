"""`similar` by the vectors of `train embed`."""

from kgneo.errors import InputError
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Reason, Similar
from kgneo.store import models, naming
from kgneo.store.connection import Store

METHODS = ("vectors", "bge", "ges", "eges", "m2grl")


def nearest(store: Store, item: str, method: str, k: int, selection: Selection, lang: str) -> list[Similar]:
    """By the vector index. `method` is `vectors` for whichever embedding was trained."""
    if method != "vectors":
        models.trained(store, "embed", method, "embed")
    elif "embed" not in models.fingerprints(store):
        raise InputError("No item embedding is trained. Run `kgneo train embed`.")
    text, depth = query("explore/nearest_vectors", filter=selection.cypher), (k + 20) * (30 if selection else 2)
    found = store.value(text, id=item, k=k, depth=depth, naming=store.naming(lang), **selection.parameters)
    why = "点击和事实的嵌入向量相近" if lang == "zh" else "close in the embedding of clicks and facts"
    return [
        Similar(one, naming.display(name), cosine, [Reason("embedding", why, cosine)], [], 0, [])
        for one, name, cosine in found
    ]
