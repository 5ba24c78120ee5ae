"""Form topics from concepts, or from titles where there are too few queries; name them, and keep their ids."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from kgneo.events.behaviour import Behaviour
from kgneo.events.heat import Heat, of_groups
from kgneo.events.searches import Titles
from kgneo.language.fold import language
from kgneo.language.messages import say
from kgneo.language.words import stem
from kgneo.maths import vectors
from kgneo.maths.top import best
from kgneo.maths.vectors import Matrix
from kgneo.store.models import Model
from kgneo.trends import clustering
from kgneo.trends.clustering import Labels, terms
from kgneo.trends.headings import Title, function_words
from kgneo.trends.mining import MinedConcept
from kgneo.trends.themes import themes

# More titles than this are not clustered, but join the nearest topic.
CLUSTERED = 30_000
TERMS_KEPT = 3_000
NAME_WORDS = 3
QUERIES_PER_CONCEPT = 3
# No script fits these. Concepts are compared by their words, and with these weights by clicked titles and items.
TITLE_WEIGHT, CLICK_WEIGHT = 0.7, 0.7
# A word names a topic if it is this many times commoner there than everywhere.
MIN_NAME_LIFT = 1.3


@dataclass
class TopicCluster:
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

    topics: list[TopicCluster]
    vocabulary: dict[str, int]
    rarity: Any
    profiles: Matrix
    made: int = 0

    def cosines(self, documents: list[list[str]]) -> Matrix:
        rows = vectors.presence(documents, self.vocabulary, grow=False)
        return Matrix(vectors.unit_rows(vectors.scaled(rows, by_column=self.rarity)) @ self.profiles.T)

    def model(self) -> Model:
        data = {"made": self.made, "topics": list(map(asdict, self.topics)), "vocabulary": list(self.vocabulary)}
        return Model(data, {"rarity": self.rarity, **vectors.packed("profiles", self.profiles)})

    @classmethod
    def of(cls, model: Model) -> "Topics":
        topics = [TopicCluster(**fields) for fields in model.data["topics"]]
        vocabulary = {term: index for index, term in enumerate(model.data["vocabulary"])}
        profiles = vectors.unpacked("profiles", model.arrays)
        return cls(topics, vocabulary, model.arrays["rarity"], profiles, model.data["made"])


def _groups(labels: Labels) -> list[list[int]]:
    order = np.argsort(labels, kind="stable")
    return [part.tolist() for part in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(part)]


def _profiled(topics: list[TopicCluster], groups: list[list[int]], documents: list[list[str]]) -> Topics:
    vocabulary: dict[str, int] = {}
    rows = vectors.presence(documents, vocabulary)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    members = vectors.matrix(
        owners, np.array([index for group in groups for index in group]), 1, (len(groups), len(documents))
    )
    sums = Matrix(members @ vectors.tf_idf(rows))
    for row in np.flatnonzero(np.diff(sums.indptr) > TERMS_KEPT):
        values = sums.data[sums.indptr[row] : sums.indptr[row + 1]]
        values[values < np.partition(values, -TERMS_KEPT)[-TERMS_KEPT]] = 0
    sums.eliminate_zeros()
    return Topics(topics, vocabulary, vectors.idf(rows), vectors.unit_rows(sums))


def of_concepts(concepts: list[MinedConcept], count: int, method: str) -> Topics:
    """A topic is named after its most asked concept; one that a person accepted comes first."""
    phrases = [terms(concept.name) for concept in concepts]
    titles = [
        terms(" ".join(title for asked in concept.queries[:QUERIES_PER_CONCEPT] for title in asked.titles))
        for concept in concepts
    ]
    documents = [words + more for words, more in zip(phrases, titles, strict=True)]
    if count or method != "default":
        labels = clustering.cluster(documents, count, method)
    else:
        views = ((phrases, 1.0), (titles, TITLE_WEIGHT), ([list(+concept.items) for concept in concepts], CLICK_WEIGHT))
        parts = [weight * vectors.tf_idf(vectors.presence(rows, {})) for rows, weight in views]
        labels = clustering.gather(vectors.unit_rows(Matrix(sparse.hstack(parts, format="csr"))))
    groups, topics = _groups(labels), []
    for group in groups:
        members = sorted((concepts[index] for index in group), key=lambda concept: -concept.heat)
        items = list(dict.fromkeys(item for concept in members for item in concept.items))
        listed = [
            [concept.id, concept.name, concept.heat, -max(asked.last for asked in concept.queries)]
            for concept in members
        ]
        topics.append(
            TopicCluster(
                "",
                max((concepts[index] for index in group), key=lambda concept: concept.accepted).name,
                items,
                listed,
                sum(concept.heat for concept in members),
            )
        )
    return _profiled(topics, groups, documents)


def of_titles(titles: Titles, values: dict[str, list[str]], count: int, method: str) -> Topics:
    """By default a topic is the items that share a phrase or a value. With a count or a method, all are clustered."""
    texts = {item: " ".join([text, *values.get(item, ())]) for item, text in titles.texts.items()}
    if count or method != "default":
        return _clustered(titles, texts, values, count, method)
    ids = list(texts)
    named = themes(
        [titles.headlines[item] for item in ids],
        [titles.texts[item] for item in ids],
        [values.get(item, ()) for item in ids],
    )
    topics = [TopicCluster("", name, [ids[row] for row in rows]) for name, rows in named]
    return _profiled(topics, [rows for _, rows in named], [terms(text) for text in texts.values()])


def _clustered(titles: Titles, texts: dict[str, str], values: dict[str, list[str]], count: int, method: str) -> Topics:
    """A cluster is named by the words that set it apart, as its titles spell them."""
    ids = list(texts)
    chosen = ids[:: -(-len(ids) // CLUSTERED)] if ids else []
    documents = [terms(texts[item]) for item in chosen]
    groups = _groups(clustering.cluster(documents, count, method))
    parsed = [Title(titles.headlines[item]) for item in chosen]
    stop_words = function_words(parsed)
    spellings = {
        word.folded: clause[word.start : word.end]
        for title in parsed
        for clause, words in title.clauses
        for word in words
    }
    words = [
        list(
            dict.fromkeys([*values.get(item, ()), *(spellings[word] for word in title.words if word not in stop_words)])
        )
        for item, title in zip(chosen, parsed, strict=True)
    ]
    background = Counter(word for title in words for word in title)
    topics = [
        TopicCluster(
            "", _name([words[index] for index in group], background, len(words)), [chosen[index] for index in group]
        )
        for group in groups
    ]
    model = _profiled(topics, groups, documents)
    _join(model, sorted(set(ids) - set(chosen)), texts)
    return model


def _join(model: Topics, ids: list[str], titles: dict[str, str]) -> None:
    if ids:
        nearest = model.cosines([terms(titles[item]) for item in ids]).argmax(axis=1)
        for item, index in zip(ids, np.asarray(nearest).tolist(), strict=True):
            model.topics[index].items.append(item)


def _name(titles: list[list[str]], background: Counter[str], total: int) -> str:
    """A word of one title, or one that is hardly commoner here than elsewhere, serves only if there is no other."""
    counts = Counter(word for title in titles for word in title)
    typical = [
        word
        for word, count in counts.items()
        if count > 1 and count * total > MIN_NAME_LIFT * background[word] * len(titles)
    ]
    telling = sorted(typical or counts, key=lambda word: (-(counts[word] ** 3) / background[word] ** 2, word))
    chosen: list[str] = []
    for word in (word for word in telling if len(word) > 1 and not word.isdigit()):
        if len(chosen) < NAME_WORDS and not any(stem(word) in other or stem(other) in word for other in chosen):
            chosen.append(word)
    return say("trends.comma", language("".join(chosen))).join(chosen) or "…"


def add_concept_heat(concepts: list[MinedConcept], heat: Heat) -> None:
    """An item splits its heat equally among its concepts."""
    of_item = dict(zip(heat.ids, heat.terms.sum(1).tolist(), strict=True))
    shares = Counter(item for concept in concepts for item in concept.items)
    for concept in concepts:
        concept.heat = sum(of_item.get(item, 0) / shares[item] for item in concept.items)


def add_heat(model: Topics, log: Behaviour, heat: Heat) -> None:
    """Put each topic's hottest items first, and count its distinct users."""
    if not model.topics:
        return
    rows = {item: row for row, item in enumerate(heat.ids)}
    heats, histories = of_groups(log, heat, [topic.items for topic in model.topics])
    for topic, topic_heat, history in zip(model.topics, heats.tolist(), histories.tolist(), strict=True):
        topic.items.sort(key=lambda item: rows.get(item, len(rows)))
        topic.heat, topic.history = topic_heat, history


def assign_ids(model: Topics, earlier: Topics | None) -> None:
    """A topic keeps the id of the earlier one with which it shares most, if that is half of the smaller."""
    model.made = earlier.made if earlier else 0
    if earlier and model.topics and earlier.topics:
        members: dict[Any, int] = {}
        sides = [
            [[*topic.items, *((concept[0],) for concept in topic.concepts)] for topic in side.topics]
            for side in (model, earlier)
        ]
        rows = vectors.presence(sides[0] + sides[1], members)
        sizes, count = rows.sum(1), len(model.topics)
        shared = sparse.coo_array(rows[:count] @ rows[count:].T)
        new, old = sizes[shared.row], sizes[count + shared.col]
        taken = set()
        for index in best(shared.data / (new + old - shared.data), len(new)):
            topic, before = model.topics[shared.row[index]], earlier.topics[shared.col[index]]
            if not topic.id and before.id not in taken and 2 * shared.data[index] >= min(new[index], old[index]):
                topic.id = before.id
                taken.add(before.id)
    for topic in model.topics:
        if not topic.id:
            model.made += 1
            topic.id = f"topic-{model.made}"
