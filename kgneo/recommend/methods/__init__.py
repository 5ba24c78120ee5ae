"""The published recommenders. Each is fitted to the same items and interactions, and scores a history."""

from collections.abc import Callable

from kgneo.errors import InputError
from kgneo.events.interactions import Interactions
from kgneo.language.messages import message
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.methods import collaborative, knowledge, trained
from kgneo.recommend.methods.scoring import Scorer
from kgneo.recommend.model import training_data
from kgneo.store import log
from kgneo.store.connection import Store

Method = Callable[[Catalogue, Interactions], Scorer]
COLLABORATIVE: dict[str, Method] = {
    "itemknn": collaborative.item_knn,
    "mf": collaborative.mf,
    "ease": collaborative.ease,
}
METHODS: dict[str, Method] = {
    "vsm": knowledge.vsm,
    "metapath": knowledge.metapath,
    "pagerank": knowledge.pagerank,
    "embedding": knowledge.embedding,
    **COLLABORATIVE,
}


def scorer(store: Store, catalogue: Catalogue, method: str) -> Scorer:
    """One of METHODS, fitted to the graph's log; or a model that `train` stored."""
    if method not in METHODS:
        return store.cached(("scorer", method), lambda: trained.scorer(store, catalogue, method))
    if log.live_state(store).size:
        return store.cached(("scorer", method), lambda: METHODS[method](catalogue, training_data(store)[1]))
    if method in COLLABORATIVE:
        raise InputError(message("recommend.method_needs_log", method=method))
    return METHODS[method](catalogue, Interactions.empty())
