"""Train the description model on the graph's own documents, and measure it beside a plain LSTM."""

import zlib
from collections import Counter, defaultdict
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np

from kgneo.describe import guard
from kgneo.describe.alignment import Topic, topic_of
from kgneo.describe.describe import trained
from kgneo.describe.facts import facts_of
from kgneo.errors import InputError
from kgneo.extras import require
from kgneo.ingest.labels import Given
from kgneo.language.fold import language
from kgneo.language.messages import LANGUAGES, message
from kgneo.maths import embedding
from kgneo.maths.arrays import Column
from kgneo.maths.triples import Facts
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store import entities, models, projection
from kgneo.store.connection import Store
from kgneo.store.writer import writing

MIN_TOPICS, MAX_TEXTS = 20, 20_000
# A text's language is told from so much of it.
LANGUAGE_CHARACTERS = 200
# An object gets a TransE vector if so many training topics have it. TransE sees a sample of a larger graph.
MIN_OBJECT_COUNT, MAX_TRANSE_FACTS = 3, 2_000_000


class Split(NamedTuple):
    train: list[Topic]
    validation: list[Topic]
    test: list[Topic]

    def part_for(self, name: str) -> list[Topic]:
        """Eight to one to one, by a hash of the name, so that namesakes stay together."""
        return {8: self.validation, 9: self.test}.get(zlib.crc32(name.encode()) % 10, self.train)


def split(store: Store) -> Split:
    """The entities that have documents, or else a description, as topics: one for each language of their texts."""
    parts, text_count = Split([], [], []), 0
    for page in entities.pages(store):
        documents = defaultdict(list)
        ids = [entity.id for entity in page]
        for entity_id, text in sorted(store.value(query("loading/export/documents"), ids=ids)):
            documents[entity_id].append(text)
        texts = defaultdict(list)
        for entity in page:
            for text in documents[entity.id] or entity.texts("description"):
                texts[entity.id, language(text[:LANGUAGE_CHARACTERS])].append(text)
        for lang in LANGUAGES:
            subjects = [entity for entity in page if (entity.id, lang) in texts][: max(MAX_TEXTS - text_count, 0)]
            facts = facts_of(store, subjects, lang)
            for entity in subjects:
                topic = topic_of(entity.id, entity.name(lang), facts[entity.id], texts[entity.id, lang])
                parts.part_for(entity.name()).append(topic)
                text_count += len(texts[entity.id, lang])
    if sum(map(len, parts)) < MIN_TOPICS or not all(any(topic.texts for topic in part) for part in parts):
        raise InputError(message("describe.too_few_texts", count=MIN_TOPICS))
    return parts


def _object_vectors(store: Store, train: list[Topic], width: int) -> tuple[list[str], Column]:
    """The ids of the frequent objects, and their TransE vectors in shape (objects, width)."""
    counts = Counter(fact.entity for topic in train for fact in topic.facts if fact.entity)
    ids = sorted(entity_id for entity_id, count in counts.items() if count >= MIN_OBJECT_COUNT)
    if not ids:
        return [], np.zeros((0, width), np.float32)
    graph = projection.pull(store)
    triples = np.column_stack([graph.heads, graph.kinds, graph.tails]).astype(np.int32)
    facts = Facts(triples[:: 1 + len(triples) // MAX_TRANSE_FACTS], len(graph.ids), len(graph.relations))
    transe = embedding.train(facts, embedding.Recipe("transe", width, 8, 2, 0.08, 2))
    row_of = {entity_id: row for row, entity_id in enumerate(graph.ids)}
    return ids, transe.entities[[row_of[entity_id] for entity_id in ids]]


def perplexities(likelihoods: Column, unknown: Column, outside: int) -> tuple[float, float]:
    """Plain, and with each unknown word's probability shared among the words `outside` the vocabulary."""
    return float(np.exp(-likelihoods.mean())), float(np.exp(-(likelihoods - unknown * np.log(max(outside, 1))).mean()))


def _figures(network: Any, vocabulary: Any, parts: Split, plain: bool) -> dict[str, Any]:
    from kgneo.describe import nklm

    outside = len(
        {word for part in parts for topic in part for text in topic.texts for word in text} - set(vocabulary.words)
    )
    likelihoods, unknown = nklm.scored(network, nklm.examples(parts.test, vocabulary, plain))
    usual, penalised = perplexities(likelihoods, unknown, outside)
    figures = {
        "perplexity": round(usual, 1),
        "unknown_penalised_perplexity": round(penalised, 1),
        "unknown_words": int(unknown.sum()),
    }
    prefix = "lstm_" if plain else ""
    return {prefix + name: value for name, value in figures.items()} | {"test_words": len(unknown)}


def train_describe(store: Store, given: Given) -> Report:
    require("torch", "neural", "`train describe`")
    from kgneo import neural
    from kgneo.describe import nklm

    given.choose("default", "nklm")
    if given.labels is not None:
        raise InputError(message("describe.takes_no_labels"))
    train, validation, _ = parts = split(store)
    ids, objects = _object_vectors(store, train, nklm.OBJECT)
    vocabulary = nklm.Vocabulary.of(train, ids)
    network, epoch = nklm.fit(train, validation, vocabulary, objects)
    data = {"vocabulary": astuple(vocabulary), "wordings": guard.wordings(train)}
    with writing(store) as writer:
        writer.write(models.save("describe", models.Model(data, neural.arrays_of(network))))
    return Report({"entities": len(train), "epoch": epoch} | _figures(network, vocabulary, parts, plain=False))


def evaluate_describe(store: Store, given: Given) -> Report:
    """The stored model on the test topics, beside a plain LSTM that is trained now with the same words."""
    given.choose("default", "nklm")
    if (model := trained(store)) is None:
        raise InputError(message("describe.not_trained"))
    from kgneo.describe import nklm

    (network, vocabulary, _), parts = model, split(store)
    plain = nklm.fit(parts.train, parts.validation, vocabulary, network.objects[1:].numpy(), plain=True)[0]
    return Report(_figures(network, vocabulary, parts, plain=False) | _figures(plain, vocabulary, parts, plain=True))
