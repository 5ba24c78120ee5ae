"""`complements`: what goes with an item or a cart, or what is bought in its place."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.maths.arrays import Column
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.recommend import variants
from kgneo.recommend.request import resolve_ids
from kgneo.recommend.wording import all_of, reason_text
from kgneo.results import Reason, Result, Results
from kgneo.store import entities, log, models, naming
from kgneo.store.connection import Store
from kgneo.store.derived import Ends, Links, write_links
from kgneo.store.writer import Writer

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour
    from kgneo.recommend.pairing import SessionEvents

COMPLEMENT, SUBSTITUTE = "KG_COMPLEMENT", "KG_SUBSTITUTE"
# Of each item's partners, this many beyond the list's length are read: a cart's best may be no one item's best.
SPARE_PARTNERS = 30
# The name of the stored model that gives each item with variants the number of its product.
FAMILIES = "families"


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


def families(store: Store, ids: list[str]) -> Column:
    """(items,) a number that the variants of one product share."""
    described = {}
    for start in range(0, len(ids), entities.PAGE):
        for item in entities.read(store, ids[start : start + entities.PAGE]).values():
            described[item.id] = item.name(), variants.group_of(item)
    rows = [described.get(item, (item, None)) for item in ids]
    return variants.families([name for name, _ in rows], ids, [group for _, group in rows])


def write(writer: Writer, behaviour: "Behaviour", fingerprint: str, afresh: bool) -> None:
    """Store the complements, the substitutes, and which items are variants of one product."""
    ids = behaviour.items if behaviour.action("purchase") >= 0 else []
    numbers = families(writer.store, ids)
    for kind in _links(behaviour, numbers):
        write_links(writer, kind, afresh)
    varied = {ids[row]: int(numbers[row]) for row in np.flatnonzero(np.bincount(numbers)[numbers] > 1).tolist()}
    writer.write(models.save(FAMILIES, models.Model(varied), fingerprint))


def _links(behaviour: "Behaviour", family_numbers: Column) -> list[Links]:
    from kgneo.recommend import pairing

    buys, views = _buys_and_views(behaviour)
    if not len(buys.items):
        return [Links.of(kind, "KgEntity", "KgEntity", []) for kind in (COMPLEMENT, SUBSTITUTE)]
    ids = behaviour.items
    pairs = pairing.pairs(buys, views, family_numbers)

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


def _reasons(partner: Partner, kind: str, lang: str, source: str | None) -> list[Reason]:
    """`source` is the name of the cart's item that the partner goes with, where the cart has several."""
    sign = -1 if kind == SUBSTITUTE else 1
    terms = {"variant": partner.together} if partner.variant else {"together": sign * partner.together}
    terms["instead"] = -sign * partner.instead
    reasons = []
    for reason, value in terms.items():
        text = reason_text(reason, lang, buyers=partner.buyers)
        if source is not None:
            text = say("site.reason_of_cart_item", lang, item=source, reason=text)
        if value:
            reasons.append(Reason("behaviour", text, float(value)))
    return reasons


def _one_of_each_product(store: Store, ranked: list[Result], cart: list[str]) -> list[Result]:
    """Leave out the variants of what is in the cart, or higher in the list."""
    model = store.cached(FAMILIES, lambda: models.load(store, FAMILIES))
    family = model.data if model else {}
    taken, kept = {family.get(item, item) for item in cart}, []
    for result in ranked:
        if (product := family.get(result.id, result.id)) not in taken:
            taken.add(product)
            kept.append(result)
    return kept


def complements(
    store: Store, given: Sequence[str], substitutes: bool, method: str, k: int, selection: Selection
) -> Results[Result]:
    """A partner's score is the sum of its scores with each item of the cart."""
    if not 1 <= len(given) <= limits.EXAMPLES:
        raise InputError(message("site.cart_size", limit=limits.EXAMPLES))
    notes: list[str] = []
    cart, typed = resolve_ids(store, list(given), notes), "".join(given)
    names = entities.names(store, cart, language(typed))
    lang = language(typed + "".join(names.values()))
    kind = SUBSTITUTE if substitutes else COMPLEMENT
    is_default = chosen("--method", method, ("default", "copurchase")) == "default"
    find = stored if is_default else _by_copurchase
    reasons: dict[str, list[Reason]] = defaultdict(list)
    partner_names = {}
    for item, name in names.items():
        for partner in find(store, item, kind, k + SPARE_PARTNERS, selection, language(typed)):
            reasons[partner.id] += _reasons(partner, kind, lang, name if len(cart) > 1 else None)
            partner_names[partner.id] = naming.display(partner.name)
    ranked = [
        Result(item, partner_names[item], sum(term.value for term in terms), sorted(terms, key=lambda t: -t.value))
        for item, terms in reasons.items()
        if item not in cart
    ]
    ranked.sort(key=lambda result: -result.score)
    if is_default and not substitutes:
        ranked = _one_of_each_product(store, ranked, cart)
    if not ranked:
        if not log.live_state(store).size or (is_default and "recommender" not in models.fingerprints(store)):
            raise InputError(message("recommend.complements_need_build"))
        key = "recommend.no_substitutes" if substitutes else "recommend.no_complements"
        notes.append(message(key, item=all_of(list(names.values()))))
    return Results(ranked[:k], notes=notes)
