"""A site's own say in a list: pins, boosts, burials and slots for new items.

They rearrange finished lists by rank, so they work alike with any model and any scale of scores.
"""

import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.plans.selection import Selection, is_condition, select
from kgneo.queries import query
from kgneo.recommend import new_items
from kgneo.recommend.model import recommender
from kgneo.recommend.request import Request, person_of, resolve_ids
from kgneo.results import Reason, Recommendations, Result, WhyNot
from kgneo.results.core import BOOSTED, BURIED, NEW, PINNED
from kgneo.store import entities, log
from kgneo.store.connection import Store

# It bounds how deep a list is read.
MAX_BOOST = 100
# Visitors with no id see the new items in an order that changes after so many seconds.
ROTATION_SECONDS = 600

Recommend = Callable[[Request, int, Selection], Recommendations]
# A result, and the reason for which it was moved, if it was.
Placed = tuple[Result, Reason | None]


@dataclass
class Placing:
    """Each of `pin`, `boost`, `bury` and `new` holds conditions or items. An item matches if one of them does."""

    pin: list[str]
    boost: list[str]
    bury: list[str]
    new: list[str]
    boost_by: float
    new_share: float

    def __post_init__(self) -> None:
        if not 1 <= self.boost_by <= MAX_BOOST:
            raise InputError(message("site.bad_boost_by", limit=MAX_BOOST, given=self.boost_by))
        if not 0 <= self.new_share <= 1:
            raise InputError(message("site.bad_new_share", given=self.new_share))
        if self.new and not self.new_share:
            raise InputError(message("site.new_needs_share"))

    def __bool__(self) -> bool:
        return bool(self.pin or self.boost or self.bury or self.new_share)


def boosted_order(is_boosted: list[bool], factor: float) -> list[int]:
    """The positions of a list, in their new order: a boosted item's rank is divided by the factor, and it wins a tie.

    >>> boosted_order([False, False, False, True], 2)
    [0, 3, 1, 2]
    """
    keys = [(rank / factor, 0) if boosted else (rank, 1) for rank, boosted in enumerate(is_boosted, 1)]
    return sorted(range(len(keys)), key=keys.__getitem__)


def with_slots(ranked: list[Placed], new: list[Placed], share: float, pinned: int) -> list[Placed]:
    """Put new items in evenly spaced slots after the pinned ones: for a share of 0.2, the 3rd, the 8th and so on."""
    order: dict[str, Placed] = {}
    usual, waiting = iter(ranked), iter(new)
    slots_used = 0
    while True:
        is_slot = len(order) >= pinned and slots_used < math.floor(share * (len(order) + 1) + 0.5)
        queues = (waiting, usual) if is_slot else (usual, waiting)
        placed = next((entry for queue in queues for entry in queue if entry[0].id not in order), None)
        if placed is None:
            return list(order.values())
        order[placed[0].id] = placed
        slots_used += is_slot


def with_scores(order: list[Placed]) -> list[Result]:
    """A moved item's first reason is the move. Its value puts the score between those of the item's neighbours."""
    floors, floor = [], -math.inf
    for result, move in reversed(order):
        floors.append(floor)
        if move is None or move.kind != BURIED:
            floor = max(floor, result.score)
    results: list[Result] = []
    ceiling = math.inf
    for (result, move), floor in zip(order, reversed(floors), strict=True):
        if move:
            score = min(max(result.score, floor), ceiling)
            result = replace(result, score=score, reasons=[replace(move, value=score - result.score), *result.reasons])
        results.append(result)
        ceiling = result.score
    return results


class Placer:
    """One request's list. `recommend` gives the plain list for any filter."""

    def __init__(
        self, store: Store, request: Request, placing: Placing, types: list[str], where: list[str], recommend: Recommend
    ) -> None:
        self._store, self._request, self._placing, self._recommend = store, request, placing, recommend
        self._notes: list[str] = []
        texts = list(dict.fromkeys([*placing.pin, *placing.boost, *placing.bury, *placing.new]))
        conditions = [text for text in texts if is_condition(text) and log.missing(store, "KgEntity", [text])]
        # One selection numbers the parameters of the filter and of every rule.
        whole, size = select(store, types, where + conditions), len(types) + len(where)
        self._filter = Selection(whole.conditions[:size], dict(whole.parameters), whole.texts[:size])
        self._cypher = dict(zip(conditions, whole.conditions[size:], strict=True))
        self._items = {
            text: resolve_ids(store, [text], self._notes, needed=False) for text in texts if text not in conditions
        }
        self._cypher |= {text: self._among(ids) for text, ids in self._items.items()}
        self._language = request.reply_language

    def answer(self, k: int) -> Recommendations:
        placing, end = self._placing, self._request.offset + k
        depth = min(math.ceil(end * placing.boost_by), limits.RESULTS) if placing.boost else end
        plain = self._list(self._narrowed(None, placing.pin + placing.bury), depth)
        self._language = self._language or (language(plain[0].name) if plain else None)
        pinned = self._pinned(end)
        order = pinned + self._boosted(plain.results)
        if placing.bury and len(order) < end:
            buried = self._list(self._narrowed(self._any(placing.bury), placing.pin), end).results
            order += self._moved(buried, BURIED, placing.bury)
        if placing.new_share:
            order = with_slots(order, self._new(end, plain.fallback), placing.new_share, len(pinned))
        results = with_scores(order)
        page = results[self._request.offset : end]
        # With nothing to list, the plain answer says why in terms of the caller's own filter.
        if not results or not plain:
            plain = self._list(self._filter, 1)
        answer = Recommendations(page, plain.fallback, plain.drop, notes=plain.notes + self._notes)
        if self._request.why_not:
            answer.why_not = self._why_not(results[:end])
        return answer

    def _pinned(self, count: int) -> list[Placed]:
        """In the order of the rules, and within one by score."""
        pinned: dict[str, Placed] = {}
        for text in self._placing.pin:
            if len(pinned) < count:
                selection = self._narrowed(self._cypher[text], [])
                unranked = selection.first(self._store, self._items.get(text) or self._added(), count)
                for result in self._with_unranked(self._list(selection, count).results, unranked):
                    pinned.setdefault(result.id, (result, self._reason(PINNED, text)))
        if self._placing.pin and not pinned:
            self._notes.append(message("site.nothing_pinned"))
        return list(pinned.values())

    def _boosted(self, results: list[Result]) -> list[Placed]:
        placed = self._moved(results, BOOSTED, self._placing.boost)
        is_boosted = [move is not None for _, move in placed]
        if self._placing.boost and results and not any(is_boosted):
            self._notes.append(message("site.boost_out_of_reach", depth=len(results)))
        return [placed[position] for position in boosted_order(is_boosted, self._placing.boost_by)]

    def _new(self, count: int, is_impersonal: bool) -> list[Placed]:
        """Those added since the build come first. Within each group: by score, or else in turns."""
        store, placing, model = self._store, self._placing, recommender(self._store, [])
        selection = self._narrowed(self._any(placing.new) if placing.new else None, placing.pin + placing.bury)
        groups = []
        if model:
            groups = [self._added(), model.items.catalogue.ids if placing.new else new_items.untried(store, model)]
        turn = self._request.user or int(time.time() // ROTATION_SECONDS)
        results: list[Result] = []
        for group in groups:
            if len(results) < count and (ids := selection.first(store, group, new_items.MAX_NEW)):
                ids.sort(key=lambda item: zlib.crc32(repr((item, turn)).encode()))
                ranked = [] if is_impersonal else self._list(self._narrowed(self._among(ids), []), count).results
                results += self._with_unranked(ranked, ids)
        if not results:
            self._notes.append(message("site.nothing_new"))
        return [(result, self._reason(NEW, None)) for result in results[:count]]

    def _why_not(self, results: list[Result]) -> WhyNot | None:
        """Its place in this list, if it has one; and otherwise what the plain list says."""
        why_not = self._recommend(replace(self._request, offset=0), 1, self._filter).why_not
        for rank, result in enumerate(results, 1):
            if why_not and result.id == why_not.id:
                return WhyNot(
                    result.id, message("recommend.why_ranked", rank=rank, score=result.score), [], rank, result
                )
        for text in self._placing.bury:
            if why_not and why_not.rank and self._narrowed(self._cypher[text], []).keep(self._store, [why_not.id]):
                return WhyNot(why_not.id, message("site.why_buried", condition=text), [text])
        return why_not

    def _list(self, selection: Selection, count: int) -> Recommendations:
        request = replace(self._request, offset=0, why_not=None, language=self._language)
        return self._recommend(request, count, selection)

    def _added(self) -> list[str]:
        model = recommender(self._store, [])
        return new_items.added(self._store, model) if model else []

    def _with_unranked(self, ranked: list[Result], ids: list[str]) -> list[Result]:
        """Add those of the ids of which the model has nothing to say, unless the request leaves them out."""
        store, request = self._store, self._request
        taken = {result.id for result in ranked}
        taken |= {*person_of(store, request, []).ids, *resolve_ids(store, request.skip, [], needed=False)}
        names = entities.names(store, [item for item in ids if item not in taken], self._language or "")
        return ranked + [Result(item, name, 0, []) for item, name in names.items()]

    def _moved(self, results: list[Result], kind: str, texts: list[str]) -> list[Placed]:
        """Each result, with the reason of the first rule that it matches."""
        reasons: dict[str, Reason] = {}
        for text in texts:
            for item in self._narrowed(self._cypher[text], []).keep(self._store, [result.id for result in results]):
                reasons.setdefault(item, self._reason(kind, text))
        return [(result, reasons.get(result.id)) for result in results]

    def _reason(self, kind: str, text: str | None) -> Reason:
        key = f"site.reason_{kind}_item" if text in self._items else f"site.reason_{kind}"
        return Reason(kind, say(key, self._language or "en", condition=text), 0)

    def _among(self, ids: list[str]) -> str:
        return query("plans/filter/among", ids=self._filter.bind(ids))

    def _any(self, texts: list[str]) -> str:
        return "(" + " OR ".join(self._cypher[text] for text in texts) + ")"

    def _narrowed(self, wanted: str | None, unwanted: list[str]) -> Selection:
        """The request's filter, with one more condition as Cypher, and without what some rules match."""
        more = [wanted] if wanted else []
        if unwanted:
            more.append(f"NOT {self._any(unwanted)}")
        return Selection(self._filter.conditions + more, self._filter.parameters, self._filter.texts + more)
