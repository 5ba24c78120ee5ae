"""`similar` by the vectors of `train embed`."""

from kgneo.errors import InputError
from kgneo.language.messages import message, say
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Reason, Similar
from kgneo.store import models, naming
from kgneo.store.connection import Store

METHODS = ("vectors", "bge", "ges", "eges", "m2grl")
# The index is approximate and cannot filter, so it is asked for several times more than is wanted.
EXTRA_RESULTS, OVERFETCH, FILTERED_OVERFETCH = 20, 2, 30


def nearest(store: Store, item: str, method: str, k: int, selection: Selection, lang: str) -> list[Similar]:
    """The k nearest items in the vector index. `method` is `vectors` for whichever embedding was trained."""
    if method != "vectors":
        models.trained(store, "embed", method, "embed")
    elif "embed" not in models.fingerprints(store):
        raise InputError(message("explore.no_embedding"))
    depth = (k + EXTRA_RESULTS) * (FILTERED_OVERFETCH if selection else OVERFETCH)
    text = query("explore/nearest_vectors", filter=selection.cypher)
    rows = store.value(text, id=item, k=k, depth=depth, naming=store.naming(lang), **selection.parameters)
    reason = say("explore.similar_embedding", lang)
    return [
        Similar(entity_id, naming.display(name), cosine, [Reason("embedding", reason, cosine)], [], 0, [])
        for entity_id, name, cosine in rows
    ]
