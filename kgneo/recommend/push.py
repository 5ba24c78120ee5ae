"""`push`: one item that goes with a recent purchase, and a message that names the purchase."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.maths.arrays import Column
from kgneo.maths.click_mixture import ClickMixture
from kgneo.plans.selection import Selection
from kgneo.recommend import complements
from kgneo.recommend.model import Recommender, recommender
from kgneo.recommend.person import Person, all_users, read_person
from kgneo.recommend.ranking import Ranker
from kgneo.recommend.request import Request, required_person
from kgneo.recommend.wording import reason_text
from kgneo.results import Named, Push, Reason, Results
from kgneo.store import entities, models
from kgneo.store.connection import Store

MAX_PURCHASES = 5
PARTNERS_PER_PURCHASE = 30
# Rules of thumb, fitted to no real pushes: a purchase counts this share of the next, and a complement's score s
# becomes log(1 + PAIRING_GAIN * s).
PURCHASE_DECAY = 0.8
PAIRING_GAIN = 30
# An item that the user has only looked at may still be pushed.
BROWSING = ("view", "click", "cart")


class Pairing(NamedTuple):
    """How well an item goes with the purchase that it suits best."""

    score: float = 0.0
    purchase: str = ""


@dataclass
class Offer:
    """Some items for one person: their `rows` of the catalogue or -1, and their scores as complements."""

    ranker: Ranker
    rows: Column
    pairings: Column

    def popularity(self) -> Column:
        return np.log1p(np.where(self.rows >= 0, self.ranker.model.blend.like_counts[self.rows], 0))

    def preference(self) -> Column:
        """The recommendation score, as a z-score among all items, with its tails drawn in."""
        scores = self.ranker.query.scores()
        z_scores = (scores[self.rows] - scores.mean()) / max(scores.std(), 1e-9)
        return np.arcsinh(np.where(self.rows >= 0, z_scores, 0))


class Feature(NamedTuple):
    """A feature of the click model. `untrained` is its weight before `train push`."""

    name: str
    compute: Callable[[Offer], Column | float]
    untrained: float = 0


# These also choose a push's latent class, and count only in a trained model.
PROFILE = (
    Feature("base", lambda offer: 1),
    Feature("activity", lambda offer: np.log1p(len(offer.ranker.person.ids))),
    Feature("popularity", Offer.popularity),
)
# These are shown as reasons.
MOTIVES = (
    Feature("pairing", lambda offer: np.log1p(PAIRING_GAIN * offer.pairings), untrained=1),
    Feature("preference", Offer.preference, untrained=0.5),
)
FEATURES = (*PROFILE, *MOTIVES)


def purchases(person: Person) -> list[str]:
    """The latest first. A good rating counts as one, since it hides the purchase that it follows; likes fill up."""
    actions = dict(zip(person.ids, person.actions, strict=True))
    bought = [item for item in person.liked if actions[item] in ("purchase", "rate")]
    liked = [item for item in person.liked if actions[item] == "like"]
    return (liked + bought)[::-1][:MAX_PURCHASES]


def pairings(store: Store, bought: list[str], selection: Selection) -> dict[str, Pairing]:
    """The complements of some purchases, which are given the latest first."""
    best: dict[str, Pairing] = {}
    for age, purchase in enumerate(bought):
        for partner in complements.stored(
            store, purchase, complements.COMPLEMENT, PARTNERS_PER_PURCHASE, selection, ""
        ):
            pairing = Pairing(partner.score * PURCHASE_DECAY**age, purchase)
            best[partner.id] = max(best.get(partner.id, Pairing()), pairing)
    return best


def features(store: Store, model: Recommender, person: Person, ids: list[str], scores: list[float]) -> Column:
    """(items, FEATURES) for some items, whose `scores` as complements are given."""
    ranker = Ranker(store, model, person, Selection(), set())
    offer = Offer(ranker, ranker.catalogue.numbers_of(ids), np.array(scores))
    return np.column_stack([np.broadcast_to(feature.compute(offer), len(ids)) for feature in FEATURES])


def untrained_terms(rows: Column) -> Column:
    """(items, MOTIVES) the terms of the score before any training."""
    return np.asarray(rows[:, len(PROFILE) :] * [motive.untrained for motive in MOTIVES])


def trained_terms(model: models.Model, rows: Column) -> Column:
    """(items, classes) each latent class's part of the probability of a click."""
    standardised = (rows - model.arrays["means"]) / model.arrays["spreads"]
    mixture = ClickMixture(model.arrays["gates"], model.arrays["weights"])
    return mixture.chances(standardised[:, : len(PROFILE)], standardised)


def _pushes(
    store: Store, model: Recommender, person: Person, k: int, selection: Selection, lang: str | None
) -> list[Push]:
    rows = zip(person.ids, person.actions, person.weights, strict=True)
    excluded = {item for item, action, weight in rows if action not in BROWSING or weight < 0}
    options = {
        item: pairing for item, pairing in pairings(store, purchases(person), selection).items() if item not in excluded
    }
    if not options:
        return []
    ids = list(options)
    table = features(store, model, person, ids, [pairing.score for pairing in options.values()])
    if trained := store.cached("push", lambda: models.load(store, "push")):
        terms, kinds = trained_terms(trained, table), trained.data["cares about"]
    else:
        terms, kinds = untrained_terms(table), [motive.name for motive in MOTIVES]
    chosen = {ids[row]: terms[row] for row in np.argsort(-terms.sum(1), kind="stable")[:k].tolist()}
    names = entities.names(store, list({*chosen, *(options[item].purchase for item in chosen)}), lang or "")
    lang = lang or language("".join(names.values()))

    pushes = []
    for item, values in chosen.items():
        purchase = Named(options[item].purchase, names[options[item].purchase])
        reasons = [
            Reason(kind, reason_text(kind, lang), float(value)) for kind, value in zip(kinds, values, strict=True)
        ]
        was_bought = person.actions[person.ids.index(purchase.id)] == "purchase"
        key = "recommend.push_bought" if was_bought else "recommend.push_liked"
        text = say(key, lang, purchase=purchase.name, item=names[item])
        pushes.append(Push(item, names[item], float(values.sum()), reasons, person.user, purchase, text))
    return pushes


def push(store: Store, request: Request, everyone: bool, k: int, selection: Selection) -> Results[Push]:
    notes: list[str] = []
    if "recommender" not in models.fingerprints(store) or (model := recommender(store, notes)) is None:
        raise InputError(message("recommend.push_needs_build"))
    if everyone:
        if request.user is not None or request.like:
            raise InputError(message("recommend.all_takes_no_user"))
        pushes = []
        for user in all_users(store):
            pushes += _pushes(store, model, read_person(store, user), k, selection, request.language)
        return Results(pushes)
    person = required_person(store, request, notes)
    if request.like:
        earlier = person.actions[: -len(request.like)]
        person = replace(person, actions=earlier + ["purchase"] * (len(person.ids) - len(earlier)))
    pushes = _pushes(store, model, person, k, selection, request.reply_language)
    if not pushes:
        notes.append(message("recommend.nothing_to_push"))
    return Results(pushes, notes=notes)
