"""The recommender's part of a build. On a long log, a few more events do not call for a new fit."""

from typing import Any

import numpy as np

from kgneo.events.behaviour import Behaviour
from kgneo.maths.hashing import hashes, mix
from kgneo.recommend import blend, complements, everyone, items, model
from kgneo.store import models
from kgneo.store.derived import Links, write_links
from kgneo.store.projection import Projection
from kgneo.store.writer import Statement, Writer, statement

# A fit lasts while a log of at least LONG events has grown by less than GROWTH, and less than NOVEL of the growth is
# on items that it does not know.
LONG, GROWTH, NOVEL = 50_000, 0.03, 0.2


def _standing(known: Behaviour, ids: list[str], fingerprint: str) -> Statement:
    standing = blend.standing_of(model.tastes_of(known, ids, ordered=False), len(ids))
    return models.save("standing", models.Model(arrays={"standing": standing}), fingerprint)


def build(writer: Writer, graph: Projection, known: Behaviour, fingerprint: str, afresh: bool) -> dict[str, Any]:
    store, ids = writer.store, hashes(graph.ids)
    facts = mix([ids[graph.heads], hashes(graph.relations)[graph.kinds], ids[graph.tails]]).sum()
    inputs, size = models.digest(str(facts), repr(known.rules)), known.state.size
    basis = None if afresh else models.load(store, "basis")
    if (
        basis
        and basis.data["inputs"] == inputs
        and LONG <= basis.data["events"] < size < (1 + GROWTH) * basis.data["events"]
    ):
        novel = (
            np.count_nonzero(model.places_of(known, basis.data["ids"])[known.interactions.items] < 0)
            - basis.data["outside"]
        )
        if novel < NOVEL * (size - basis.data["events"]):
            kept = statement("store/set_fingerprint", names=["recommender"], fingerprint=fingerprint)
            writer.write(_standing(known, basis.data["ids"], fingerprint), kept)
            return {}
    found = items.gather(store, graph, known)
    tastes = model.tastes_of(known, found.catalogue.ids)
    fitted = model.fit(found, tastes, len(graph.ids)) if len(tastes) else None
    alike = everyone.alike_links(fitted.blend) if fitted else Links.of("KG_ALIKE", "KgEntity", "KgEntity", [])
    for links in (alike, *complements.links(store, known)):
        write_links(writer, links, afresh)
    data = {
        "inputs": inputs,
        "events": size,
        "ids": found.catalogue.ids,
        "outside": len(known.interactions) - len(tastes),
    }
    writer.write(
        models.save("recommender", fitted.model() if fitted else None, fingerprint),
        models.save("basis", models.Model(data), fingerprint),
        _standing(known, found.catalogue.ids, fingerprint),
    )
    return {"items": len(found.catalogue.ids)}
