"""`complements`: what goes with an item, or what is bought in its place."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.linking.resolve import resolve
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Reason, Result, Results
from kgneo.store import entities, log, models, naming
from kgneo.store.connection import Store
from kgneo.store.derived import Ends, Links

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour
    from kgneo.recommend.pairing import Rows

_TEXTS = {
    "together": ("{} people bought both", "{}人两样都买了"),
    "instead": ("people who view the one buy the other instead", "看过其中一个的人转而买了另一个"),
    "variant": ("another colour or size of it", "同一商品的其他颜色或尺寸"),
}


def _rows(known: "Behaviour") -> tuple["Rows", "Rows"]:
    from kgneo.recommend.pairing import Rows

    buys = Rows(*known.sessions("purchase"))
    return buys, Rows(*known.sessions(*(("view", "click") if len(buys.items) else ("none",))))


def links(store: Store, known: "Behaviour") -> list[Links]:
    from kgneo.recommend import pairing

    buys, views = _rows(known)
    if not len(buys.items):
        return [Links.of(kind, "KgEntity", "KgEntity", []) for kind in ("KG_COMPLEMENT", "KG_SUBSTITUTE")]
    names = entities.names(store, known.items)
    families = pairing.families([names.get(one, one) for one in known.items])
    found, made = pairing.pairs(buys, views, families), []
    for kind, choose in (("KG_COMPLEMENT", pairing.complements), ("KG_SUBSTITUTE", pairing.substitutes)):
        kept, scores = choose(found)
        columns = {"score": scores, "together": found.together, "instead": found.instead}
        properties = {f"kg_{name}": one[kept].round(5) for name, one in columns.items()}
        properties |= {"kg_buyers": found.buyers[kept], "kg_variant": found.variant[kept]}
        heads, tails = (Ends("KgEntity", known.items, one[kept]) for one in (found.first, found.second))
        made.append(Links(kind, heads, tails, properties))
    return made


def stored(store: Store, item: str, kind: str, k: int, selection: Selection, lang: str) -> list[list[Any]]:
    text = query("recommend/pairs", kind=kind, filter=selection.cypher)
    return list(store.value(text, id=item, k=k, naming=store.naming(lang), **selection.parameters))


def _published(store: Store, item: str, sign: int, k: int, selection: Selection, lang: str) -> list[list[Any]]:
    from kgneo.events.behaviour import behaviour
    from kgneo.recommend.pairing import published

    known = behaviour(store)
    if item not in known.items:
        return []
    p, q, buyers = published(
        known.items.index(item), *store.cached("purchases", lambda: _rows(known)), len(known.items)
    )
    scores = sign * (p - q) * ((buyers > 1) | (sign < 0))
    places = {
        known.items[at]: at
        for at in np.argsort(-scores, kind="stable").tolist()
        if scores[at] > 0 and known.items[at] != item
    }
    names = entities.names(store, selection.first(store, list(places), k), lang)
    return [[one, name, 0, p[places[one]], q[places[one]], buyers[places[one]], False] for one, name in names.items()]


def complements(
    store: Store, entity: str, substitutes: bool, method: str, k: int, selection: Selection
) -> Results[Result]:
    notes: list[str] = []
    item, sign = resolve(store, entity, notes).entity, -1 if substitutes else 1
    lang = language(entity)
    if chosen("--method", method, ("default", "copurchase")) == "copurchase":
        rows = _published(store, item.id, sign, k, selection, lang)
    else:
        rows = stored(store, item.id, "KG_SUBSTITUTE" if substitutes else "KG_COMPLEMENT", k, selection, lang)
    if not rows and (
        not log.live_state(store).size or (method == "default" and "recommender" not in models.fingerprints(store))
    ):
        raise InputError("Complements come from purchases. Run `kgneo load --events FILE`, and then `kgneo build`.")
    chinese, results = language(entity + item.name()) == "zh", []
    for one, name, _, together, instead, buyers, variant in rows:
        terms = {"variant": together} if variant else {"together": sign * together}
        reasons = [
            Reason("behaviour", _TEXTS[kind][chinese].format(buyers), float(value))
            for kind, value in (terms | {"instead": -sign * instead}).items()
            if value
        ]
        results.append(Result(one, naming.display(name), sum(reason.value for reason in reasons), reasons))
    empty = f"No item was bought {'in place of' if substitutes else 'with'} {item.name(lang)} by two people or more."
    return Results(results, notes=notes + [empty] * (not results))
