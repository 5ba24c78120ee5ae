"""`push`: one item that goes with a recent purchase, and a message that names the purchase."""

import numpy as np

from kgneo.errors import InputError, NotFoundError
from kgneo.language.fold import language
from kgneo.maths.arrays import Column
from kgneo.maths.click_mixture import ClickMixture
from kgneo.plans.selection import Selection
from kgneo.recommend import complements
from kgneo.recommend.model import Recommender, recommender
from kgneo.recommend.person import Person, person
from kgneo.recommend.profile import all_users
from kgneo.recommend.ranking import Ranker
from kgneo.recommend.recommend import Request, who
from kgneo.results import Named, Push, Reason, Results
from kgneo.store import entities, models
from kgneo.store.connection import Store

PURCHASES = 5
PARTNERS = 30
PROFILE = ("base", "activity", "popularity")
FEATURES = (*PROFILE, "pairing", "preference")
# Before any training: a pairing counts twice a preference.
UNTRAINED = np.array([0, 0, 0, 1, 0.5])
_VERBS = (("liked", "喜欢"), ("bought", "买过"))
_TEXTS = {
    "pairing": ("it goes with what was bought", "与已购商品搭配"),
    "preference": ("it suits this user", "符合该用户的喜好"),
}


def purchases(found: Person) -> list[str]:
    """The latest first. A good rating counts as one, since it hides the purchase that it follows; likes fill up."""
    liked = [
        (one, action) for one, action, weight in zip(found.ids, found.actions, found.weights, strict=True) if weight > 0
    ]
    bought, praised = ([one for one, action in liked if action in own] for own in (("purchase", "rate"), ("like",)))
    return (praised + bought)[::-1][:PURCHASES]


def partners(store: Store, bought: list[str], selection: Selection) -> dict[str, tuple[float, str]]:
    """Each complement of the purchases, with its best score and the purchase that gives it."""
    found: dict[str, tuple[float, str]] = {}
    for at, purchase in enumerate(bought):
        for item, _, score, *_ in complements.stored(store, purchase, "KG_COMPLEMENT", PARTNERS, selection, ""):
            found[item] = max(found.get(item, (0.0, "")), (score * 0.8**at, purchase))
    return found


def features(store: Store, model: Recommender, found: Person, ids: list[str], pairings: list[float]) -> Column:
    """A row of FEATURES for each item. Its preference is its recommendation score, in deviations over all items."""
    ranker = Ranker(store, model, found, Selection(), set())
    scores, numbers = model.blend.scores(ranker.history, model.blend.behaviour(ranker.history)), ranker.numbers(ids)
    preference = (scores[numbers] - scores.mean()) / max(scores.std(), 1e-9) * (numbers >= 0)
    popularity = np.log1p(model.blend.counts[numbers] * (numbers >= 0))
    own = np.full((len(ids), 2), [1, np.log1p(len(found.ids))])
    return np.column_stack([own, popularity, np.log1p(30 * np.array(pairings)), np.arcsinh(preference)])


def _pushes(
    store: Store, model: Recommender, found: Person, k: int, selection: Selection, lang: str | None
) -> list[Push]:
    had = {
        one
        for one, action, weight in zip(found.ids, found.actions, found.weights, strict=True)
        if action not in ("view", "click", "cart") or weight < 0
    }
    options = {one: pair for one, pair in partners(store, purchases(found), selection).items() if one not in had}
    if not options:
        return []
    rows = features(store, model, found, list(options), [score for score, _ in options.values()])
    trained = store.cached("push", lambda: models.load(store, "push"))
    terms, kinds = (rows * UNTRAINED)[:, len(PROFILE) :], list(FEATURES[len(PROFILE) :])
    if trained:
        rows = (rows - trained.arrays["means"]) / trained.arrays["spreads"]
        terms = ClickMixture(trained.arrays["gates"], trained.arrays["weights"]).chances(rows[:, : len(PROFILE)], rows)
        kinds = trained.data["cares about"]
    order = np.argsort(-terms.sum(1), kind="stable")[:k].tolist()
    chosen = [(list(options)[at], list(options.values())[at][1]) for at in order]
    names = entities.names(store, list({one for pair in chosen for one in pair}), lang or "")
    chinese, results = (lang or language("".join(names.values()))) == "zh", []
    for at, (item, purchase) in zip(order, chosen, strict=True):
        reasons = [
            Reason(kind, _TEXTS[kind][chinese], float(value)) for kind, value in zip(kinds, terms[at], strict=True)
        ]
        verb = _VERBS[found.actions[found.ids.index(purchase)] == "purchase"][chinese]
        wording = "您{}的{}，配上{}正合适。" if chinese else "You {} {}. {} goes well with it."
        message, bought = wording.format(verb, names[purchase], names[item]), Named(purchase, names[purchase])
        results.append(Push(item, names[item], float(terms[at].sum()), reasons, found.user, bought, message))
    return results


def push(store: Store, request: Request, everyone: bool, k: int, selection: Selection) -> Results[Push]:
    notes: list[str] = []
    if "recommender" not in models.fingerprints(store) or (model := recommender(store, notes)) is None:
        raise InputError("A push comes from purchases. Run `kgneo load --events FILE`, and then `kgneo build`.")
    if everyone:
        if request.user is not None or request.like:
            raise InputError("--all is for every user, so it takes no user and no --like.")
        people = (person(store, user) for user in all_users(store))
        return Results(
            [one for found in people for one in _pushes(store, model, found, k, selection, request.language)]
        )
    if request.user is None and not request.like:
        raise InputError("Give a user, --like ITEM, or --all.")
    found = who(store, request, notes)
    if not found.known and not request.like:
        raise NotFoundError(f"No user has the id {request.user!r}.")
    if request.like:
        found.actions[-len(request.like) :] = ["purchase"] * len(found.actions[-len(request.like) :])
    lang = request.language or ("zh" if language("".join(request.like)) == "zh" else None)
    results = _pushes(store, model, found, k, selection, lang)
    return Results(
        results, notes=notes + ["Nothing new goes with this user's last purchases, so send nothing."] * (not results)
    )
