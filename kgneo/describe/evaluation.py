"""Train the description model on the graph's own documents, and measure it beside a plain LSTM."""

import zlib
from collections import Counter, defaultdict
from dataclasses import astuple
from typing import Any

import numpy as np

from kgneo.describe import guard
from kgneo.describe.alignment import Topic, topic_of
from kgneo.describe.describe import facts_of
from kgneo.errors import InputError
from kgneo.extras import require
from kgneo.ingest.labels import Given
from kgneo.language.fold import language
from kgneo.maths import embedding
from kgneo.maths.arrays import Column
from kgneo.maths.triples import Facts
from kgneo.queries import query
from kgneo.results import Report
from kgneo.store import entities, models, projection
from kgneo.store.connection import Store
from kgneo.store.writer import writing

LEAST_TOPICS, MOST_TEXTS = 20, 20_000


def split(store: Store) -> list[list[Topic]]:
    """Topics for training, validation and testing, eight to one to one. Namesakes stay together."""
    parts: list[list[Topic]] = [[], [], []]
    count = 0
    for page in entities.pages(store):
        texts = defaultdict(list)
        for one, text in sorted(store.value(query("loading/export/documents"), ids=[one.id for one in page])):
            texts[one].append(text)
        own = {one.id: found for one in page if (found := texts[one.id] or one.texts("description"))}
        for lang in ("en", "zh"):
            spoken = {
                one: kept
                for one, found in own.items()
                if (kept := [text for text in found if language(text[:200]) == lang])
            }
            chosen = [one for one in page if one.id in spoken][: max(MOST_TEXTS - count, 0)]
            facts = facts_of(store, chosen, lang)
            for one in chosen:
                share = zlib.crc32(one.name().encode()) % 10
                parts[max(share - 7, 0)].append(topic_of(one.id, one.name(lang), facts[one.id], spoken[one.id]))
                count += len(spoken[one.id])
    if sum(map(len, parts)) < LEAST_TOPICS or not all(any(one.texts for one in part) for part in parts):
        raise InputError(
            f"This needs some {LEAST_TOPICS} entities or more with a document or a description. Use `load --documents`."
        )
    return parts


def _objects(store: Store, train: list[Topic], width: int) -> tuple[list[str], Column]:
    """The TransE vectors of the entities that are objects in three training topics or more."""
    counts = Counter(one.entity for topic in train for one in topic.facts if one.entity)
    ids, graph = sorted(one for one in counts if counts[one] > 2), projection.pull(store)
    if not ids:
        return [], np.zeros((0, width), np.float32)
    triples = np.column_stack([graph.heads, graph.kinds, graph.tails]).astype(np.int32)[
        :: 1 + len(graph.heads) // 2_000_000
    ]
    found = embedding.train(
        Facts(triples, len(graph.ids), len(graph.relations)), embedding.Recipe("transe", width, 8, 2, 0.08, 2)
    )
    rows = {one: row for row, one in enumerate(graph.ids)}
    return ids, found.entities[[rows[one] for one in ids]]


def perplexities(likelihoods: Column, unknown: Column, outside: int) -> tuple[float, float]:
    """Plain, and with each unknown word's probability shared among the words `outside` the vocabulary."""
    return float(np.exp(-likelihoods.mean())), float(np.exp(-(likelihoods - unknown * np.log(max(outside, 1))).mean()))


def _figures(network: Any, vocabulary: Any, parts: list[list[Topic]], plain: bool) -> dict[str, Any]:
    from kgneo.describe import nklm

    outside = len(
        {word for part in parts for topic in part for text in topic.texts for word in text} - set(vocabulary.words)
    )
    likelihoods, unknown = nklm.scored(network, nklm.examples(parts[2], vocabulary, plain))
    usual, penalised = perplexities(likelihoods, unknown, outside)
    figures = {
        "perplexity": round(usual, 1),
        "unknown_penalised_perplexity": round(penalised, 1),
        "unknown_words": int(unknown.sum()),
    }
    return {"lstm_" * plain + name: value for name, value in figures.items()} | {"test_words": len(unknown)}


def train_describe(store: Store, given: Given) -> Report:
    require("torch", "neural", "`train describe`")
    from kgneo import neural
    from kgneo.describe import nklm

    given.choose("default", "nklm")
    if given.labels is not None:
        raise InputError("`train describe` learns from the graph's own texts. Load yours with `load --documents`.")
    train, validation, _ = parts = split(store)
    ids, objects = _objects(store, train, nklm.OBJECT)
    vocabulary = nklm.Vocabulary.of(train, ids)
    network, epoch = nklm.fit(train, validation, vocabulary, objects)
    data = {"vocabulary": astuple(vocabulary), "wordings": guard.wordings(train)}
    with writing(store) as writer:
        writer.write(models.save("describe", models.Model(data, neural.arrays_of(network))))
    return Report({"entities": len(train), "epoch": epoch} | _figures(network, vocabulary, parts, plain=False))


def evaluate_describe(store: Store, given: Given) -> Report:
    """The stored model on the test topics, beside a plain LSTM that is trained now with the same words."""
    from kgneo.describe.describe import trained

    given.choose("default", "nklm")
    if (model := trained(store)) is None:
        raise InputError("No description model is trained. Run `kgneo train describe`.")
    from kgneo.describe import nklm

    (network, vocabulary, _), parts = model, split(store)
    plain = nklm.fit(parts[0], parts[1], vocabulary, network.objects[1:].numpy(), plain=True)[0]
    return Report(_figures(network, vocabulary, parts, plain=False) | _figures(plain, vocabulary, parts, plain=True))
