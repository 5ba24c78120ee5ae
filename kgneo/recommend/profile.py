"""`profile`: a user's entities, the values that they share, and the few concepts that cover them."""

import math
from collections import Counter, defaultdict

import numpy as np

from kgneo.errors import InputError, NotFoundError
from kgneo.language.fold import language
from kgneo.language.phrases import all_words, squashed
from kgneo.progress import progress
from kgneo.queries import query
from kgneo.recommend import items
from kgneo.recommend.blend import HISTORY
from kgneo.recommend.catalogue import TAG, TYPE, Value
from kgneo.recommend.model import stored
from kgneo.recommend.person import Person, person
from kgneo.recommend.recommend import Request, who
from kgneo.results import Interest, Profile, Reason, Report
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.relations import relations
from kgneo.store.writer import statement, writing

# A profile with fewer likes than this borrows half of its weight from the people whom the user follows.
SPARSE = 3
FRIENDS = 10
CONCEPTS = 5
# A like counts half after this many later ones.
HALF_LIFE = 50


def _likes(store: Store, found: Person, rounds: int = 2) -> Counter[str]:
    liked = [(one, weight) for one, weight in zip(found.ids, found.weights.tolist(), strict=True) if weight > 0][
        -HISTORY:
    ]
    timed = not np.isnan(found.times).all()
    own = Counter(
        {one: weight * 0.5 ** (timed * (len(liked) - 1 - at) / HALF_LIFE) for at, (one, weight) in enumerate(liked)}
    )
    if len(own) >= SPARSE or not rounds or found.user is None:
        return own
    friends = store.value(query("recommend/friends"), user=found.user, limit=FRIENDS)
    theirs = [_likes(store, person(store, one), rounds - 1) for one in friends]
    for likes in theirs:
        own.update(
            {
                one: weight / len(theirs) / likes.total() * max(len(liked), 1)
                for one, weight in likes.items()
                if one not in found.ids
            }
        )
    return own


def of(store: Store, found: Person, k: int, lang: str | None) -> Profile:
    likes, model = _likes(store, found), stored(store)
    holders: dict[Value, list[str]] = defaultdict(list)
    for item, values in items.live(store, list(likes), []).items():
        for value in values:
            holders[value] += [item] * (value[0][0] in "<>" or value[0] in (TAG, TYPE))

    def rarity(value: Value) -> float:
        column = model.items.catalogue.columns.get(value) if model else None
        return 1.0 if model is None or column is None else min(float(model.items.catalogue.rarity[column]), 4.0)

    def merit(value: Value, among: list[str]) -> float:
        """A value of one liked item in many says little."""
        return rarity(value) * sum(likes[one] for one in among) * (1 - 0.9 / math.sqrt(len(among) or 1))

    merits = {value: merit(value, own) for value, own in holders.items() if own and rarity(value) > 0}
    ranked = sorted(merits, key=lambda value: (-merits[value], value))
    cover: list[Value] = []
    left = set(likes)
    while len(cover) < CONCEPTS and left:
        gains = {
            one: math.sqrt(rarity(one)) * sum(likes[item] for item in holders[one] if item in left)
            for one in ranked[:200]
        }
        chosen = max(gains, key=gains.__getitem__, default=None)
        if chosen is None or not gains[chosen]:
            break
        cover.append(chosen)
        left -= set(holders[chosen])
    shown = [*ranked[:k], *cover]
    examples = {value: sorted(holders[value], key=lambda one: -likes[one])[:3] for value in shown}
    favourites = [one for one, _ in likes.most_common(k)]
    names = entities.names(
        store,
        list({*favourites, *(value for _, value in shown), *(one for own in examples.values() for one in own)}),
        lang or "",
    )
    lang = lang or language("".join(names.get(one, "") for one in favourites[:3]))

    def interest(value: Value) -> Interest:
        kind = {TAG: "tag", TYPE: "type"}.get(value[0]) or relations(store).name(value[0][1:], lang)
        listed = ("、" if lang == "zh" else ", ").join(names.get(one, one) for one in examples[value])
        text = (
            f"{len(holders[value])}个喜欢的条目：{listed}" if lang == "zh" else f"{len(holders[value])} liked: {listed}"
        )
        identity, name = (
            (squashed(all_words(value[1])), value[1]) if value[0] == TAG else (value[1], names.get(value[1], value[1]))
        )
        return Interest(identity, name, merits[value], [Reason("fact", text, merits[value])], kind)

    liked = [
        Interest(one, names[one], likes[one], [Reason("behaviour", "", likes[one])], "item")
        for one in favourites
        if one in names
    ]
    return Profile(list(map(interest, ranked[:k])), liked, list(map(interest, cover)))


def _row(user: str, found: Profile) -> list[object]:
    interests = {(one.id, one.kind == "tag"): one for one in (*found.results, *found.concepts)}
    return [user, [[*identity, one.kind, round(one.score, 4)] for identity, one in interests.items()]]


def profile(store: Store, request: Request, k: int, write: bool) -> Profile:
    notes: list[str] = []
    if request.user is None and not request.like:
        raise InputError("Give a user, --like ITEM, or --all.")
    found = who(store, request, notes)
    if not found.known and not request.like:
        raise NotFoundError(f"No user has the id {request.user!r}.")
    answer = of(store, found, k, request.language)
    answer.notes = notes + ["Nothing that this user liked has facts to make a profile of."] * (not answer.results)
    if write and found.known and found.user and not request.like:
        with writing(store) as writer:
            writer.write(statement("recommend/write_profiles", rows=[_row(found.user, answer)]))
    return answer


def all_users(store: Store) -> list[str]:
    return sorted(one["kg_id"] for one in store.value(query("store/derived/nodes", label="KgUser")))


def profile_all(store: Store, k: int, lang: str | None) -> Report:
    users, rows = all_users(store), []
    with progress("Profiling", len(users)) as advance:
        for user in users:
            rows.append(_row(user, of(store, person(store, user), k, lang)))
            advance(1)
    with writing(store) as writer:
        for start in range(0, len(rows), 1_000):
            writer.submit(statement("recommend/write_profiles", rows=rows[start : start + 1_000]))
    return Report({"profiles written": len(rows)})
