"""The recommender's step of a build. On a long log, a few more events do not call for a new fit."""

from typing import Any

import numpy as np

from kgneo.events.behaviour import Behaviour
from kgneo.maths.hashing import hashes, mix
from kgneo.recommend import blend, complements, everyone, items, model, signals
from kgneo.recommend.splitting import by_user_and_time
from kgneo.store import models
from kgneo.store.derived import Links, write_links
from kgneo.store.projection import Projection
from kgneo.store.writer import Statement, Writer, statement

# A fit is kept while a log of at least LONG_LOG events has grown by less than MAX_GROWTH, and less than
# MAX_UNKNOWN_SHARE of the growth is on items that it does not know. They are rules of thumb.
LONG_LOG = 50_000
MAX_GROWTH = 0.03
MAX_UNKNOWN_SHARE = 0.2


def build(writer: Writer, graph: Projection, behaviour: Behaviour, fingerprint: str, afresh: bool) -> dict[str, Any]:
    """Fit and store the model and its links, or only renew the items' statistics. Returns the report's counts."""
    store = writer.store
    inputs = models.digest(_facts_digest(graph), repr(behaviour.rules), signals.version())
    basis = None if afresh else models.load(store, "basis")
    if basis and basis.data["inputs"] == inputs and _has_grown_little(behaviour, basis.data):
        keep_model = statement("store/set_fingerprint", names=[model.MODEL_NAME], fingerprint=fingerprint)
        writer.write(_save_statistics(behaviour, basis.data["ids"], fingerprint), keep_model)
        return {}

    gathered = items.gather(store, graph, behaviour)
    ids = gathered.catalogue.ids
    interactions = by_user_and_time(model.interactions_with(behaviour, ids))
    fitted = None
    if len(interactions):
        fitted = model.fit(gathered, interactions, len(graph.ids), model.timeline_of(behaviour, ids))
    alike = everyone.alike_links(fitted.blend) if fitted else Links.of("KG_ALIKE", "KgEntity", "KgEntity", [])
    write_links(writer, alike, afresh)
    complements.write(writer, behaviour, fingerprint, afresh)
    outside = len(behaviour.interactions) - len(interactions)
    basis = models.Model({"inputs": inputs, "events": behaviour.state.size, "ids": ids, "outside": outside})
    writer.write(
        models.save(model.MODEL_NAME, fitted.model() if fitted else None, fingerprint),
        models.save("basis", basis, fingerprint),
        _save_statistics(behaviour, ids, fingerprint),
    )
    task = fitted.blend.task if fitted else None
    return {"items": len(ids)} | (task.summary() if task else {})


def _facts_digest(graph: Projection) -> str:
    """Of the facts alone, in any order: the entities that new events create do not change it."""
    ids = hashes(graph.ids)
    return str(mix([ids[graph.heads], hashes(graph.relations)[graph.kinds], ids[graph.tails]]).sum())


def _has_grown_little(behaviour: Behaviour, basis: dict[str, Any]) -> bool:
    """`basis` describes the log at the last fit: its `events`, the items' `ids`, and the rows `outside` them."""
    before, now = basis["events"], behaviour.state.size
    if not LONG_LOG <= before < now < (1 + MAX_GROWTH) * before:
        return False
    outside = np.count_nonzero(model.renumbering(behaviour, basis["ids"])[behaviour.interactions.items] < 0)
    return bool(outside - basis["outside"] < MAX_UNKNOWN_SHARE * (now - before))


def _save_statistics(behaviour: Behaviour, ids: list[str], fingerprint: str) -> Statement:
    interactions = model.interactions_with(behaviour, ids)
    statistics = models.Model({"now": blend.last_time(interactions)}, blend.item_statistics(interactions, len(ids)))
    return models.save(model.STATISTICS_NAME, statistics, fingerprint)
