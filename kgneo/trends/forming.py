"""Form topics from concepts, or from titles where there are too few queries; name them, and keep their ids."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from kgneo.events.heat import Heat
from kgneo.language.fold import has_han
from kgneo.language.words import content_words, stem
from kgneo.maths import vectors
from kgneo.maths.top import best
from kgneo.maths.vectors import Matrix
from kgneo.store.models import Model
from kgneo.trends import clustering
from kgneo.trends.clustering import Labels, terms
from kgneo.trends.mining import Mined

# More titles than this are not clustered, but join the nearest topic; and so does a share of new titles this small.
CLUSTERED = 30_000
NEW_SHARE = 0.05
TERMS_KEPT = 3_000
NAME_WORDS = 3


@dataclass
class Formed:
    """A topic, with its items hottest first. `concepts` are [id, name, heat, seconds since it was last asked]."""

    id: str
    name: str
    items: list[str]
    concepts: list[list[Any]] = field(default_factory=list)
    heat: float = 0.0
    history: list[float] = field(default_factory=list)


@dataclass
class Topics:
    """`profiles` has a row of term weights for each topic. `made` counts the ids that were ever given."""

    topics: list[Formed]
    vocabulary: dict[str, int]
    rarity: Any
    profiles: Matrix
    made: int = 0
    # The setting of the count, and how many titles joined a topic since they were last clustered.
    count: int = 0
    joined: int = 0

    def nearness(self, documents: list[list[str]]) -> Matrix:
        rows = vectors.presence(documents, self.vocabulary, grow=False)
        return Matrix(vectors.unit_rows(vectors.scaled(rows, by_column=self.rarity)) @ self.profiles.T)

    def model(self) -> Model:
        data = {name: getattr(self, name) for name in ("made", "count", "joined")}
        data |= {"topics": list(map(asdict, self.topics)), "vocabulary": list(self.vocabulary)}
        return Model(data, {"rarity": self.rarity, **vectors.packed("profiles", self.profiles)})

    @classmethod
    def of(cls, model: Model) -> "Topics":
        data = dict(model.data)
        topics = [Formed(**one) for one in data.pop("topics")]
        vocabulary = {term: at for at, term in enumerate(data.pop("vocabulary"))}
        return cls(topics, vocabulary, model.arrays["rarity"], vectors.unpacked("profiles", model.arrays), **data)


def _groups(labels: Labels) -> list[list[int]]:
    order = np.argsort(labels, kind="stable")
    return [part.tolist() for part in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(part)]


def _profiled(topics: list[Formed], groups: list[list[int]], documents: list[list[str]]) -> Topics:
    vocabulary: dict[str, int] = {}
    rows = vectors.presence(documents, vocabulary)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    members = vectors.matrix(
        owners, np.array([at for group in groups for at in group]), 1, (len(groups), len(documents))
    )
    sums = Matrix(members @ vectors.tf_idf(rows))
    for row in np.flatnonzero(np.diff(sums.indptr) > TERMS_KEPT):
        values = sums.data[sums.indptr[row] : sums.indptr[row + 1]]
        values[values < np.partition(values, -TERMS_KEPT)[-TERMS_KEPT]] = 0
    sums.eliminate_zeros()
    return Topics(topics, vocabulary, vectors.idf(rows), vectors.unit_rows(sums))


def of_concepts(concepts: list[Mined], count: int, method: str) -> Topics:
    """A topic is named after its most asked concept; one that a person accepted comes first."""
    phrases = [terms(one.name) for one in concepts]
    titles = [terms(" ".join(title for asked in one.queries[:3] for title in asked.titles)) for one in concepts]
    documents = [own + more for own, more in zip(phrases, titles, strict=True)]
    if count or method != "default":
        labels = clustering.cluster(documents, count, method)
    else:
        views = ((phrases, 1.0), (titles, 0.7), ([list(+one.items) for one in concepts], 0.7))
        parts = [weight * vectors.tf_idf(vectors.presence(rows, {})) for rows, weight in views]
        labels = clustering.gather(vectors.unit_rows(Matrix(sparse.hstack(parts, format="csr"))))
    groups, topics = _groups(labels), []
    for group in groups:
        members = sorted((concepts[at] for at in group), key=lambda one: -one.heat)
        items = list(dict.fromkeys(item for one in members for item in one.items))
        listed = [[one.id, one.name, one.heat, -max(asked.last for asked in one.queries)] for one in members]
        topics.append(
            Formed(
                "",
                max((concepts[at] for at in group), key=lambda one: one.accepted).name,
                items,
                listed,
                sum(one.heat for one in members),
            )
        )
    return _profiled(topics, groups, documents)


def of_titles(
    bare: dict[str, str], values: dict[str, list[str]], count: int, method: str, earlier: Topics | None
) -> Topics:
    """Items are grouped by their titles with the names of their `values`. A topic is named by what sets it apart."""
    titles = {one: " ".join([title, *values.get(one, ())]) for one, title in bare.items()}
    if earlier and earlier.topics and not earlier.topics[0].concepts and earlier.count == count:
        known = {item for topic in earlier.topics for item in topic.items}
        new = [one for one in titles if one not in known]
        if known <= titles.keys() and earlier.joined + len(new) < NEW_SHARE * len(titles) and len(known) > 1_000:
            _join(earlier, new, titles)
            earlier.joined += len(new)
            return earlier
    ids = list(titles)
    chosen = ids[:: -(-len(ids) // CLUSTERED)] if ids else []
    documents = [terms(titles[one]) for one in chosen]
    groups = _groups(clustering.cluster(documents, count, method))
    words = [list(dict.fromkeys([*values.get(one, ()), *content_words(bare[one])])) for one in chosen]
    everywhere = Counter(word for own in words for word in own)
    topics = [
        Formed("", _name([words[at] for at in group], everywhere, len(words)), [chosen[at] for at in group])
        for group in groups
    ]
    found = _profiled(topics, groups, documents)
    _join(found, sorted(set(ids) - set(chosen)), titles)
    found.count = count
    return found


def _join(found: Topics, ids: list[str], titles: dict[str, str]) -> None:
    if ids:
        nearest = found.nearness([terms(titles[one]) for one in ids]).argmax(axis=1)
        for one, at in zip(ids, np.asarray(nearest).tolist(), strict=True):
            found.topics[at].items.append(one)


def _name(titles: list[list[str]], everywhere: Counter[str], total: int) -> str:
    """A word of one title, or one that is hardly commoner here than elsewhere, serves only if there is no other."""
    own = Counter(word for title in titles for word in title)
    typical = [
        word for word, count in own.items() if count > 1 and count * total > 1.3 * everywhere[word] * len(titles)
    ]
    telling = sorted(typical or own, key=lambda word: (-(own[word] ** 3) / everywhere[word] ** 2, word))
    chosen: list[str] = []
    for word in (one for one in telling if len(one) > 1 and not one.isdigit()):
        if len(chosen) < NAME_WORDS and not any(stem(word) in one or stem(one) in word for one in chosen):
            chosen.append(word)
    return ("、" if has_han("".join(chosen)) else ", ").join(chosen) or "…"


def warm_concepts(concepts: list[Mined], heat: Heat) -> None:
    """An item splits its heat equally among its concepts."""
    of_item = dict(zip(heat.ids, heat.terms.sum(1).tolist(), strict=True))
    shares = Counter(item for one in concepts for item in one.items)
    for one in concepts:
        one.heat = sum(of_item.get(item, 0) / shares[item] for item in one.items)


def warm(found: Topics, heat: Heat | None) -> None:
    rows = {one: row for row, one in enumerate(heat.ids)} if heat else {}
    for topic in found.topics if heat else ():
        assert heat
        topic.items.sort(key=lambda item: rows.get(item, len(rows)))
        own = [rows[item] for item in topic.items if item in rows]
        topic.history = heat.history[own].sum(0).tolist()
        if not topic.concepts:
            topic.heat = float(heat.terms[own].sum())


def identify(found: Topics, earlier: Topics | None) -> None:
    """A topic keeps the id of the earlier one with which it shares most, if that is half of the smaller."""
    found.made = earlier.made if earlier else 0
    if earlier and found is not earlier and found.topics and earlier.topics:
        members: dict[Any, int] = {}
        sides = [
            [[*one.items, *((own[0],) for own in one.concepts)] for one in side.topics] for side in (found, earlier)
        ]
        rows = vectors.presence(sides[0] + sides[1], members)
        sizes, count = rows.sum(1), len(found.topics)
        shared = sparse.coo_array(rows[:count] @ rows[count:].T)
        new, old = sizes[shared.row], sizes[count + shared.col]
        taken = set()
        for at in best(shared.data / (new + old - shared.data), len(new)):
            topic, before = found.topics[shared.row[at]], earlier.topics[shared.col[at]]
            if not topic.id and before.id not in taken and 2 * shared.data[at] >= min(new[at], old[at]):
                topic.id = before.id
                taken.add(before.id)
    for topic in found.topics:
        if not topic.id:
            found.made += 1
            topic.id = f"topic-{found.made}"
