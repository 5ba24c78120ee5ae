"""`recommend`: for a user, for some liked items, or for conditions alone."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.linking.resolve import resolve_together
from kgneo.maths.top import best
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.recommend import ranking, wording
from kgneo.recommend.model import Recommender, recommender
from kgneo.recommend.person import NOBODY, Person, person
from kgneo.recommend.ranking import Listed, Ranker
from kgneo.recommend.terms import Term
from kgneo.results import Recommendations, Result, WhyNot
from kgneo.store import entities, log, models
from kgneo.store.connection import Store
from kgneo.store.relations import relations

if TYPE_CHECKING:
    from kgneo.recommend.methods import Scorer

FITTED = ("vsm", "metapath", "pagerank", "embedding", "itemknn", "mf", "ease")
TRAINED = ("bge", "ges", "eges", "m2grl", "irgan", "irgan-pairwise")
METHODS = ("default", *FITTED, *TRAINED)


@dataclass
class Request:
    user: str | None = None
    like: list[str] = field(default_factory=list)
    dislike: list[str] = field(default_factory=list)
    skip: list[str] = field(default_factory=list)
    method: str = "default"
    diversity: float = 0
    offset: int = 0
    why_not: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        self.method = chosen("--method", self.method, METHODS)
        if not 0 <= self.diversity <= 1:
            raise InputError(f"--diversity is a number from 0 to 1, not {self.diversity}.")
        if not 0 <= self.offset <= limits.RESULTS:
            raise InputError(f"--offset is a whole number from 0 to {limits.RESULTS:,}, not {self.offset}.")
        if len(self.like) + len(self.dislike) + len(self.skip) > limits.LIKES:
            raise InputError(f"Give at most {limits.LIKES:,} items. For a longer history, load it as events.")


def ids_of(store: Store, texts: list[str], notes: list[str]) -> list[str]:
    if not texts:
        return []
    plain = [one for one in texts if isinstance(one, str) and one.isprintable()]
    exact = set(plain) - set(log.missing(store, "KgEntity", plain))
    named = iter(resolve_together(store, [one for one in texts if one not in exact], notes))
    return list(dict.fromkeys(one if one in exact else next(named).entity.id for one in texts))


def who(store: Store, request: Request, notes: list[str]) -> Person:
    found = NOBODY if request.user is None else person(store, request.user)
    if request.like or request.dislike:
        return found.liking(ids_of(store, request.like, notes), ids_of(store, request.dislike, notes))
    return found


def recommend(store: Store, request: Request, k: int, selection: Selection) -> Recommendations:
    notes: list[str] = []
    found, model = who(store, request, notes), recommender(store, notes)
    excluded, end = {*found.ids, *ids_of(store, request.skip, notes)}, request.offset + k
    fallback = not (found.weights > 0).any()
    if model is None and not fallback:
        model = ranking.from_graph_alone(store, found, selection)
    ranker = Ranker(store, model, found, selection, excluded) if model else None
    fallback = fallback or bool(ranker and log.live_state(store).size and not ranker.knows_a_like)
    if fallback and (request.user is not None or request.like):
        whom = "these likes" if request.user is None else f"what user {request.user!r} likes"
        notes.append(f"Nothing is known of {whom}, so this is what is hot.")
    listed = _listed(store, ranker, request, selection, excluded, fallback, end)
    results = worded(store, listed[request.offset : end], ranker.sources if ranker else [], request)
    answer = Recommendations(results, fallback, notes=notes)
    if not listed and selection:
        answer.drop = _to_drop(store, model, selection, excluded)
    if not listed:
        advice = f" Without {' and '.join(answer.drop)}, something does." if answer.drop else ""
        notes.append(f"Nothing {'matches' if selection else 'is left to recommend'}.{advice}")
    if request.why_not:
        answer.why_not = _why_not(store, ranker, request, selection, excluded, fallback, notes)
    return answer


def worded(store: Store, listed: Listed, sources: list[str], request: Request) -> list[Result]:
    """Reasons are in the asked language, else that of the given names, else that of the items."""
    wanted = {one for one, _ in listed} | wording.mentioned((terms for _, terms in listed), sources)
    typed = language("".join(request.like)) == "zh"
    names = entities.names(store, list(wanted), request.language or "zh" * typed)
    lang = request.language or ("zh" if typed else language("".join(names.get(one, "") for one, _ in listed[:1])))
    words = wording.Wording(relations(store), names, lang)
    return [words.result(one, terms, sources) for one, terms in listed if one in names]


def scorer(store: Store, model: Recommender, method: str) -> "Scorer":
    from kgneo.recommend import learned, methods
    from kgneo.recommend.model import training_data

    if method in TRAINED:
        return store.cached(("scorer", method), lambda: learned.scorer(store, model.items.catalogue, method))
    if log.live_state(store).size:
        return store.cached(
            ("scorer", method), lambda: methods.METHODS[method](model.items.catalogue, training_data(store)[1])
        )
    if method in ("itemknn", "mf", "ease"):
        raise InputError(f"--method {method} learns from a log, and this graph has none. Use `load --events`.")
    return methods.METHODS[method](model.items.catalogue, ranking.NO_TASTES)


def default_method(store: Store) -> str:
    """A trained model that beat the blend on validation data takes its place."""
    chosen_model = store.cached("preferred", lambda: models.load(store, "preferred recommender"))
    return str(chosen_model.data["method"]) if chosen_model else "default"


def _listed(
    store: Store,
    ranker: Ranker | None,
    request: Request,
    selection: Selection,
    excluded: set[str],
    fallback: bool,
    end: int,
) -> Listed:
    count = max(end, ranking.DIVERSE_POOL * bool(request.diversity))
    method = default_method(store) if request.method == "default" else request.method
    if fallback or ranker is None:
        if method in TRAINED:
            from kgneo.recommend.learned import trained

            trained(store, method)
        listed = _hot(store, ranker, selection, excluded, count)
    elif method == "default":
        listed = ranker.scored(ranker.pool(count + ranking.SPARE))
    else:
        ranker.history.user = ranker.person.user
        found = scorer(store, ranker.model, method)(ranker.history)
        listed = [(one, found.terms(ranker.catalogue.numbers[one])) for one in ranker.passing(found.scores, count)]
    # Without a log, an entity that shares nothing with the likes has no claim to be listed.
    listed = [one for one in listed if one[1]]
    return ranker.diversified(listed, end, request.diversity) if ranker and request.diversity else listed


def _hot(store: Store, ranker: Ranker | None, selection: Selection, excluded: set[str], count: int) -> Listed:
    """The hot items and then the liked ones, held back by dislikes; with no log, the best connected entities."""
    if ranker is None or not log.live_state(store).size:
        if not selection:
            raise InputError("This graph has no log. Give --like ITEM, or conditions with --type or --where.")
        text = query("recommend/passing", filter=selection.cypher)
        found = store.value(text, limit=count + len(excluded), **selection.parameters)
        return [(one, [Term("facts", float(degree))]) for one, degree in found if one not in excluded][:count]
    from kgneo.events import heat as item_heat

    heat, scores = item_heat.current(store), ranker.model.blend.counts * 1e-9
    numbers = ranker.numbers(heat.ids)
    scores[numbers[numbers >= 0]] += heat.terms.sum(1)[numbers >= 0]
    lost, listed = scores * np.expm1(ranker.aversion()), []
    for one in ranker.passing(scores + lost, count):
        at = ranker.catalogue.numbers[one]
        listed.append(
            (one, [Term("recency", float(scores[at])), *[Term("dislikes", float(lost[at]))] * bool(lost[at])])
        )
    return listed or (_hot(store, None, selection, excluded, count) if selection.typed else [])


def _to_drop(store: Store, model: Recommender | None, selection: Selection, excluded: set[str]) -> list[str]:
    """The fewest conditions without which something matches; of those, the last given."""
    places = range(len(selection.conditions))[::-1][:8]
    labels = model.items.labels if model else []
    for size in range(len(places) + 1):
        for dropped in combinations(places, size):
            rest = ranking.of_labels(selection.without(dropped), labels)
            found = store.value(
                query("recommend/passing", filter=rest.cypher), limit=len(excluded) + 1, **rest.parameters
            )
            if {one for one, _ in found} - excluded:
                return [selection.texts[at] for at in sorted(dropped)]
    return []


def _why_not(
    store: Store,
    ranker: Ranker | None,
    request: Request,
    selection: Selection,
    excluded: set[str],
    fallback: bool,
    notes: list[str],
) -> WhyNot:
    (item,) = ids_of(store, [request.why_not or ""], notes)
    places = range(len(selection.conditions))
    failed = [selection.texts[at] for at in places if not selection.without(set(places) - {at}).keep(store, [item])]
    if item in excluded:
        return WhyNot(item, "It is left out because it was already seen, liked or skipped.")
    if failed:
        return WhyNot(item, f"It is removed by {' and '.join(failed)}.", failed)
    if (
        ranker
        and not fallback
        and request.method == "default"
        and not request.diversity
        and item in ranker.catalogue.numbers
    ):
        rank, listed = ranker.place(item), ranker.scored([item])
    else:
        everything = _listed(
            store, ranker, request, selection, excluded, fallback, limits.RESULTS if fallback else 1_000
        )
        listed = [pair for pair in everything if pair[0] == item]
        rank = everything.index(listed[0]) + 1 if listed else 0
    if not listed:
        return WhyNot(item, "It is not among the items, or is too far from what was liked to be ranked.")
    (result,) = worded(store, listed, ranker.sources if ranker else [], request)
    return WhyNot(item, f"It ranks {rank:,}, with the score {result.score:.3g}.", [], rank, result)


def top(scores: np.ndarray, seen: np.ndarray, k: int) -> np.ndarray:
    """The best `k` items that were not seen."""
    scores = scores.astype(float)
    scores[seen] = -np.inf
    found = best(scores, k)
    return np.asarray(found[np.isfinite(scores[found])])
