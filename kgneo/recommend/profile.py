"""`profile`: a user's entities, the values that they share, and the few concepts that cover them."""

import math
from collections import Counter, defaultdict

import numpy as np

from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.language.phrases import all_words, squashed
from kgneo.progress import progress
from kgneo.queries import query
from kgneo.recommend import items
from kgneo.recommend.catalogue import TAG, TYPE, Value, is_relation
from kgneo.recommend.history import MAX_HISTORY
from kgneo.recommend.model import Recommender, stored
from kgneo.recommend.person import Person, all_users, read_person
from kgneo.recommend.request import Request, required_person
from kgneo.results import Interest, Profile, Reason, Report
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.relations import relations
from kgneo.store.writer import statement, writing

# These are rules of thumb. A profile with fewer than MIN_LIKES borrows half of its weight from the people whom the
# user follows, who may borrow in their turn.
MIN_LIKES = 3
MAX_FOLLOWED, FOLLOW_HOPS = 10, 2
# A like counts half after this many later ones.
HALF_LIFE_LIKES = 50
# A very rare value counts as no rarer than this.
MAX_IDF = 4.0
# A value of n liked items loses SUPPORT_DISCOUNT / √n of its score: that of one like in many says little.
SUPPORT_DISCOUNT = 0.9

CONCEPTS, CONCEPT_CANDIDATES = 5, 200
EXAMPLES = 3
PROFILES_PER_WRITE = 1_000
_KINDS = {TAG: "tag", TYPE: "type"}


def _like_weights(store: Store, person: Person, hops: int = FOLLOW_HOPS) -> Counter[str]:
    rows = np.flatnonzero(person.weights > 0)[-MAX_HISTORY:]
    weights = person.weights[rows]
    if not np.isnan(person.times).all():
        weights = weights * 0.5 ** (np.arange(len(rows))[::-1] / HALF_LIFE_LIKES)
    likes = Counter(dict(zip(person.liked[-MAX_HISTORY:], weights.tolist(), strict=True)))
    if len(likes) >= MIN_LIKES or not hops or person.user is None:
        return likes
    followed = store.value(query("recommend/friends"), user=person.user, limit=MAX_FOLLOWED)
    for user in followed:
        theirs = _like_weights(store, read_person(store, user), hops - 1)
        total, own_count = theirs.total(), max(len(rows), 1)
        borrowed = {item: weight / len(followed) / total * own_count for item, weight in theirs.items()}
        likes.update({item: weight for item, weight in borrowed.items() if item not in person.ids})
    return likes


def _holders(store: Store, liked: list[str]) -> dict[Value, list[str]]:
    """For each entity, tag and type of the liked items, the items that have it."""
    holders = defaultdict(list)
    for item, values in items.live(store, liked, []).items():
        for value in values:
            if is_relation(value[0]) or value[0] in _KINDS:
                holders[value].append(item)
    return holders


def _idf(model: Recommender | None, value: Value) -> float:
    """1 for a value that the last build did not see."""
    if model is None or value not in model.items.catalogue.columns:
        return 1.0
    catalogue = model.items.catalogue
    return min(float(catalogue.idf[catalogue.columns[value]]), MAX_IDF)


def _cover(idfs: dict[Value, float], holders: dict[Value, list[str]], likes: Counter[str]) -> list[Value]:
    """Greedy weighted set cover of the likes, by the values in `idfs`."""
    cover: list[Value] = []
    uncovered = set(likes)

    def gain(value: Value) -> float:
        return math.sqrt(idfs[value]) * sum(likes[item] for item in holders[value] if item in uncovered)

    while len(cover) < CONCEPTS:
        best = max(idfs, key=gain, default=None)
        if best is None or not gain(best):
            break
        cover.append(best)
        uncovered -= set(holders[best])
    return cover


def profile_of(store: Store, person: Person, k: int, lang: str | None) -> Profile:
    likes, model = _like_weights(store, person), stored(store)
    holders = _holders(store, list(likes))
    idfs = {value: _idf(model, value) for value in holders}
    scores = {
        value: idfs[value] * sum(likes[item] for item in liked) * (1 - SUPPORT_DISCOUNT / math.sqrt(len(liked)))
        for value, liked in holders.items()
        if idfs[value] > 0
    }
    ranked = sorted(scores, key=lambda value: (-scores[value], value))
    concepts = _cover({value: idfs[value] for value in ranked[:CONCEPT_CANDIDATES]}, holders, likes)

    shown = [*ranked[:k], *concepts]
    examples = {value: sorted(holders[value], key=lambda item: -likes[item])[:EXAMPLES] for value in shown}
    favourites = [item for item, _ in likes.most_common(k)]
    wanted = {*favourites, *(entity for _, entity in shown), *(item for listed in examples.values() for item in listed)}
    names = entities.names(store, list(wanted), lang or "")
    lang = lang or language("".join(names.get(item, "") for item in favourites[:EXAMPLES]))

    def interest(value: Value) -> Interest:
        property_name, text = value
        kind = _KINDS.get(property_name) or relations(store).name(property_name[1:], lang)
        listed = say("recommend.list_separator", lang).join(names.get(item, item) for item in examples[value])
        reason = Reason(
            "fact", say("recommend.liked_examples", lang, count=len(holders[value]), items=listed), scores[value]
        )
        if property_name == TAG:
            return Interest(squashed(all_words(text)), text, scores[value], [reason], kind)
        return Interest(text, names.get(text, text), scores[value], [reason], kind)

    liked_items = [
        Interest(item, names[item], likes[item], [Reason("behaviour", "", likes[item])], "item")
        for item in favourites
        if item in names
    ]
    return Profile([interest(value) for value in ranked[:k]], liked_items, [interest(value) for value in concepts])


def _row(user: str, profile: Profile) -> list[object]:
    """For recommend/write_profiles: the user, and each interest's id, whether it is a tag, its kind and its score."""
    distinct = {(interest.id, interest.kind == "tag"): interest for interest in (*profile.results, *profile.concepts)}
    return [user, [[*identity, interest.kind, round(interest.score, 4)] for identity, interest in distinct.items()]]


def profile(store: Store, request: Request, k: int, write: bool) -> Profile:
    notes: list[str] = []
    person = required_person(store, request, notes)
    answer = profile_of(store, person, k, request.language)
    if not answer.results:
        notes.append(message("recommend.empty_profile"))
    answer.notes = notes
    if write and person.known and person.user and not request.like:
        with writing(store) as writer:
            writer.write(statement("recommend/write_profiles", rows=[_row(person.user, answer)]))
    return answer


def profile_all(store: Store, k: int, lang: str | None) -> Report:
    users, rows = all_users(store), []
    with progress(message("progress.profiling"), len(users)) as advance:
        for user in users:
            rows.append(_row(user, profile_of(store, read_person(store, user), k, lang)))
            advance(1)
    with writing(store) as writer:
        for start in range(0, len(rows), PROFILES_PER_WRITE):
            writer.submit(statement("recommend/write_profiles", rows=rows[start : start + PROFILES_PER_WRITE]))
    return Report({"profiles written": len(rows)})
