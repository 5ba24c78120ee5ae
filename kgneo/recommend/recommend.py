"""`recommend`: for a user, for some liked items, or for conditions alone."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.language.messages import message
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.recommend import diversity, nearby, wording
from kgneo.recommend.history import MAX_HISTORY
from kgneo.recommend.model import Recommender, recommender
from kgneo.recommend.person import Person
from kgneo.recommend.ranking import Ranker
from kgneo.recommend.request import TRAINED, Request, person_of, resolve_ids
from kgneo.recommend.terms import Explained, Term
from kgneo.results import Recommendations, Result, WhyNot
from kgneo.store import entities, log, models
from kgneo.store.connection import Store
from kgneo.store.relations import relations

# These bound the time of a request: the candidates beyond the list that are rescored on live facts, the length of
# the list in which --why-not looks for an item, and the conditions whose subsets are tried when nothing matches.
SPARE_CANDIDATES = 15
WHY_NOT_DEPTH = 1_000
MAX_DROPPED_CONDITIONS = 8
# What a like adds to an item's heat: only enough to order the items that have none.
LIKE_TIE_BREAK = 1e-9


def recommend(store: Store, request: Request, k: int, selection: Selection) -> Recommendations:
    notes: list[str] = []
    person, model = person_of(store, request, notes), recommender(store, notes)
    excluded = {*_own_excluded(store, request, person, model), *resolve_ids(store, request.skip, notes, needed=False)}
    if model is None and person.liked:
        model = nearby.recommender_without_log(store, person, selection)
    ranker = Ranker(store, model, person, selection, excluded, request.repeats == "only") if model else None
    likes_are_unknown = ranker is not None and log.live_state(store).size > 0 and not ranker.knows_a_like
    fallback = not person.liked or likes_are_unknown
    if request.repeats == "only" and set(person.liked) <= excluded:
        return Recommendations([], False, notes=[*notes, message("recommend.nothing_to_repeat")])
    if fallback and request.user is not None:
        notes.append(message("recommend.hot_for_user", user=request.user))
    elif fallback and request.like:
        notes.append(message("recommend.hot_for_likes"))

    lister = Lister(store, request, selection, excluded, ranker, fallback)
    end = request.offset + k
    ranked = lister.ranked(end)
    answer = Recommendations(lister.results(ranked[request.offset : end]), fallback, notes=notes)
    if not ranked and selection:
        answer.drop = _conditions_to_drop(store, model, selection, excluded)
        if answer.drop:
            notes.append(message("recommend.nothing_matches_unless", conditions=wording.all_of(answer.drop)))
        else:
            notes.append(message("recommend.nothing_matches"))
    elif not ranked:
        notes.append(message("recommend.nothing_left"))
    if request.why_not:
        (item,) = resolve_ids(store, [request.why_not], notes)
        answer.why_not = lister.why_not(item)
    return answer


def _own_excluded(store: Store, request: Request, person: Person, model: Recommender | None) -> set[str]:
    """The person's items that the list must not hold. Where it has repeats, their earlier likes may come again."""
    if request.repeats == "auto":
        is_blend = request.method == "default" and default_method(store) == "default"
        has_repeats = is_blend and model is not None and model.blend.repeats
    else:
        has_repeats = request.repeats != "never"
    if not has_repeats or model is None:
        return set(person.ids)
    repeatable = set(person.liked) & set(person.ids[-MAX_HISTORY:]) & model.items.catalogue.numbers.keys()
    return set(person.ids) - repeatable | person.stated


def default_method(store: Store) -> str:
    """A trained model that beat the blend on validation data takes its place."""
    preferred = store.cached("preferred", lambda: models.load(store, "preferred recommender"))
    return str(preferred.data["method"]) if preferred else "default"


@dataclass
class Lister:
    """One request's list. With `fallback` it is not personal. `ranker` is None with neither a log nor a like."""

    store: Store
    request: Request
    selection: Selection
    excluded: set[str]
    ranker: Ranker | None
    fallback: bool

    def ranked(self, length: int) -> list[Explained]:
        """At least the first `length` items, if there are so many, by the request's method."""
        request, ranker = self.request, self.ranker
        count = max(length, diversity.POOL) if request.diversity else length
        method = default_method(self.store) if request.method == "default" else request.method
        if self.fallback or ranker is None:
            if method in TRAINED:
                from kgneo.recommend.methods import trained

                trained.load(self.store, method)  # It refuses a method that is not trained.
            ranked = self._impersonal(count)
        elif method == "default":
            ranked = ranker.rescored(ranker.candidates(count + SPARE_CANDIDATES))
        else:
            ranked = self._by_method(ranker, method, count)
        # Without a log, an entity that shares nothing with the likes has no claim to be listed.
        ranked = [item for item in ranked if item.terms]
        if ranker and request.diversity:
            similarities = ranker.similarities([item.id for item in ranked[: diversity.POOL]])
            return diversity.diversified(ranked, similarities, length, request.diversity)
        return ranked

    def results(self, ranked: list[Explained]) -> list[Result]:
        """With names and reasons: in the request's language, else in that of the first item's name."""
        sources = self.ranker.sources if self.ranker else []
        wanted = {item.id for item in ranked} | wording.mentioned((item.terms for item in ranked), sources)
        lang = self.request.reply_language
        names = entities.names(self.store, list(wanted), lang or "")
        first_name = names.get(ranked[0].id, "") if ranked else ""
        words = wording.Wording(relations(self.store), names, lang or language(first_name))
        bought = self.ranker.person.bought if self.ranker else set()
        return [words.result(item.id, item.terms, sources, bought) for item in ranked if item.id in names]

    def why_not(self, item: str) -> WhyNot:
        if item in self.excluded:
            return WhyNot(item, message("recommend.why_excluded"))
        positions = set(range(len(self.selection.conditions)))
        failed = [
            self.selection.texts[position]
            for position in sorted(positions)
            if not self.selection.without(positions - {position}).keep(self.store, [item])
        ]
        if failed:
            return WhyNot(item, message("recommend.why_filtered", conditions=wording.all_of(failed)), failed)
        if (placed := self._place(item)) is None:
            return WhyNot(item, message("recommend.why_unranked"))
        rank, explained = placed
        (result,) = self.results([explained])
        return WhyNot(item, message("recommend.why_ranked", rank=rank, score=result.score), [], rank, result)

    def _place(self, item: str) -> tuple[int, Explained] | None:
        """The item's rank and terms. The default's plain list gives them at any depth."""
        ranker = self.ranker
        is_plain_default = not self.fallback and self.request.method == "default" and not self.request.diversity
        if ranker and is_plain_default and item in ranker.catalogue.numbers:
            return ranker.rank_of(item), ranker.rescored([item])[0]
        ranked = self.ranked(limits.RESULTS if self.fallback else WHY_NOT_DEPTH)
        return next(((rank, listed) for rank, listed in enumerate(ranked, 1) if listed.id == item), None)

    def _by_method(self, ranker: Ranker, method: str, count: int) -> list[Explained]:
        from kgneo.recommend import methods

        scored = methods.scorer(self.store, ranker.catalogue, method)(ranker.history)
        best = ranker.passing(scored.scores, count)
        return [Explained(item, scored.terms(ranker.catalogue.numbers[item])) for item in best]

    def _impersonal(self, count: int) -> list[Explained]:
        """What is hot; or, with no log or no item of the asked type, the best connected entities."""
        if self.ranker and log.live_state(self.store).size:
            hottest = self._hottest(self.ranker, count)
            if hottest or not self.selection.typed:
                return hottest
        if not self.selection:
            raise InputError(message("recommend.no_log"))
        connected = _best_connected(self.store, self.selection, count + len(self.excluded))
        ranked = [Explained(item, [Term("facts", float(degree))]) for item, degree in connected]
        return [item for item in ranked if item.id not in self.excluded][:count]

    def _hottest(self, ranker: Ranker, count: int) -> list[Explained]:
        """The hot items and then the liked ones, each multiplied by e to the power of what dislikes take from it."""
        from kgneo.events import heat

        current = heat.current(self.store)
        scores = ranker.model.blend.like_counts * LIKE_TIE_BREAK
        rows = ranker.catalogue.numbers_of(current.ids)
        scores[rows[rows >= 0]] += current.terms.sum(1)[rows >= 0]
        penalties = scores * np.expm1(ranker.dislike_scores())
        ranked = []
        for item in ranker.passing(scores + penalties, count):
            row = ranker.catalogue.numbers[item]
            terms = [Term("recency", float(scores[row]))]
            if penalties[row]:
                terms.append(Term("dislikes", float(penalties[row])))
            ranked.append(Explained(item, terms))
        return ranked


def _best_connected(store: Store, selection: Selection, limit: int) -> list[tuple[str, int]]:
    """The ids and degrees of the entities that pass the filter, the highest first."""
    return list(store.value(query("recommend/passing", filter=selection.cypher), limit=limit, **selection.parameters))


def _conditions_to_drop(store: Store, model: Recommender | None, selection: Selection, excluded: set[str]) -> list[str]:
    """The fewest conditions without which something matches; of those, the last given."""
    latest_first = range(len(selection.conditions))[::-1][:MAX_DROPPED_CONDITIONS]
    labels = model.items.labels if model else []
    for size in range(len(latest_first) + 1):
        for dropped in combinations(latest_first, size):
            rest = nearby.within_labels(selection.without(dropped), labels)
            if any(item not in excluded for item, _ in _best_connected(store, rest, len(excluded) + 1)):
                return [selection.texts[position] for position in sorted(dropped)]
    return []
