"""`complements`: what goes with an item, or what is bought in its place."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kgneo.errors import InputError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message
from kgneo.linking.resolve import resolve
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.recommend.variants import families
from kgneo.recommend.wording import reason_text
from kgneo.results import Reason, Result, Results
from kgneo.store import entities, log, models, naming
from kgneo.store.connection import Store
from kgneo.store.derived import Ends, Links

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour
    from kgneo.recommend.pairing import SessionEvents

COMPLEMENT, SUBSTITUTE = "KG_COMPLEMENT", "KG_SUBSTITUTE"


class Partner(NamedTuple):
    """The second item of one of `pairing.Pairs`."""

    id: str
    name: Any
    score: float
    together: float
    instead: float
    buyers: int
    variant: bool


def _buys_and_views(behaviour: "Behaviour") -> tuple["SessionEvents", "SessionEvents"]:
    """Views matter only beside purchases, so a log without any is not read further."""
    from kgneo.recommend.pairing import SessionEvents

    buys = SessionEvents(*behaviour.sessions("purchase"))
    if not len(buys.items):
        return buys, buys
    return buys, SessionEvents(*behaviour.sessions("view", "click"))


def links(store: Store, behaviour: "Behaviour") -> list[Links]:
    """The complements and the substitutes that `build` stores."""
    from kgneo.recommend import pairing

    buys, views = _buys_and_views(behaviour)
    if not len(buys.items):
        return [Links.of(kind, "KgEntity", "KgEntity", []) for kind in (COMPLEMENT, SUBSTITUTE)]
    ids, names = behaviour.items, entities.names(store, behaviour.items)
    pairs = pairing.pairs(buys, views, families([names.get(item, item) for item in ids]))

    def links_of(kind: str, scores: np.ndarray) -> Links:
        kept = pairing.best_pairs(pairs, scores)
        properties = {
            "kg_score": scores[kept].round(5),
            "kg_together": pairs.together[kept].round(5),
            "kg_instead": pairs.instead[kept].round(5),
            "kg_buyers": pairs.buyers[kept],
            "kg_variant": pairs.variant[kept],
        }
        heads, tails = Ends("KgEntity", ids, pairs.first[kept]), Ends("KgEntity", ids, pairs.second[kept])
        return Links(kind, heads, tails, properties)

    return [
        links_of(COMPLEMENT, pairing.complement_scores(pairs)),
        links_of(SUBSTITUTE, pairing.substitute_scores(pairs)),
    ]


def stored(store: Store, item: str, kind: str, k: int, selection: Selection, lang: str) -> list[Partner]:
    text = query("recommend/pairs", kind=kind, filter=selection.cypher)
    rows = store.value(text, id=item, k=k, naming=store.naming(lang), **selection.parameters)
    return [Partner(*row) for row in rows]


def _by_copurchase(store: Store, item: str, kind: str, k: int, selection: Selection, lang: str) -> list[Partner]:
    from kgneo.events.behaviour import behaviour
    from kgneo.recommend.pairing import MIN_PEOPLE, copurchase

    whole_log = behaviour(store)
    ids = whole_log.items
    if item not in ids:
        return []
    buys, views = store.cached("purchases", lambda: _buys_and_views(whole_log))
    p, q, buyers = copurchase(ids.index(item), buys, views, len(ids))
    scores = q - p if kind == SUBSTITUTE else np.where(buyers >= MIN_PEOPLE, p - q, 0)
    order = np.argsort(-scores, kind="stable").tolist()
    rows = {ids[row]: row for row in order if scores[row] > 0 and ids[row] != item}
    partners = []
    for partner, name in entities.names(store, selection.first(store, list(rows), k), lang).items():
        row = rows[partner]
        partners.append(Partner(partner, name, scores[row], p[row], q[row], buyers[row], variant=False))
    return partners


def _result(partner: Partner, kind: str, lang: str) -> Result:
    sign = -1 if kind == SUBSTITUTE else 1
    terms = {"variant": partner.together} if partner.variant else {"together": sign * partner.together}
    terms["instead"] = -sign * partner.instead
    reasons = [
        Reason("behaviour", reason_text(reason, lang, buyers=partner.buyers), float(value))
        for reason, value in terms.items()
        if value
    ]
    return Result(partner.id, naming.display(partner.name), sum(reason.value for reason in reasons), reasons)


def complements(
    store: Store, entity: str, substitutes: bool, method: str, k: int, selection: Selection
) -> Results[Result]:
    notes: list[str] = []
    item, lang = resolve(store, entity, notes).entity, language(entity)
    kind = SUBSTITUTE if substitutes else COMPLEMENT
    find = _by_copurchase if chosen("--method", method, ("default", "copurchase")) == "copurchase" else stored
    partners = find(store, item.id, kind, k, selection, lang)
    if not partners:
        if not log.live_state(store).size or (method == "default" and "recommender" not in models.fingerprints(store)):
            raise InputError(message("recommend.complements_need_build"))
        key = "recommend.no_substitutes" if substitutes else "recommend.no_complements"
        notes.append(message(key, item=item.name(lang)))
    return Results([_result(partner, kind, language(entity + item.name())) for partner in partners], notes=notes)
