"""Which entities each document mentions: written by `build`, and read by `related` and `similar`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgneo.language.spans import name_spans
from kgneo.maths.arrays import Column
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.models import Model
from kgneo.store.projection import Projection
from kgneo.store.writer import Statement, statement

PAGE = 500
VOCABULARY = 100_000


class CoMention(NamedTuple):
    """An entity that is mentioned together with the source."""

    node: int
    shared_documents: list[int]
    document_count: int


def mention_statements(store: Store, graph: Projection, corpus: Model) -> Iterator[list[Statement]]:
    """Link each document to the entities that it names, and to its subject. Word counts are put in `corpus`."""
    from kgneo.maths.top_jaccard import undirected

    adjacency = undirected(graph.heads, graph.tails, len(graph.ids))
    row_of = {entity_id: row for row, entity_id in enumerate(graph.ids)}
    word_counts: Counter[str] = Counter()
    documents, last_key = 0, ""
    while page := store.value(query("explore/document_page"), after=last_key, limit=PAGE):
        last_key = page[-1][0]
        page_spans = [name_spans(text) for _, _, text, _, _ in page]
        names = list({name for spans in page_spans for _, _, name in spans})
        candidates = {
            name: [row_of[entity_id] for entity_id in ids if entity_id in row_of]
            for name, ids in store.value(query("linking/name_bearers"), keys=names)
        }
        changed = []
        for (key, subject_id, _, words, stored), spans in zip(page, page_spans, strict=True):
            word_counts.update(words.split())
            documents += 1
            subject = row_of.get(subject_id)
            nearby = set()
            if subject is not None:
                nearby = set(adjacency.indices[adjacency.indptr[subject] : adjacency.indptr[subject + 1]].tolist())
            mentions = Counter(graph.ids[row] for row in _linked(spans, candidates, subject, nearby, graph.degrees))
            if subject is not None:
                mentions.setdefault(subject_id, 1)
            if mentions != Counter(dict(stored)):
                changed.append([key, sorted(map(list, mentions.items()))])
        yield [statement("explore/write_mentions", rows=changed)] if changed else []
    commonest = sorted(word_counts.items(), key=lambda item: (-item[1], item[0]))[:VOCABULARY]
    corpus.data.update(documents=documents, length=word_counts.total(), counts=dict(commonest))


def _linked(
    spans: Sequence[tuple[int, int, str]],
    candidates: dict[str, list[int]],
    subject: int | None,
    nearby: set[int],
    degrees: Column,
) -> Iterator[int]:
    """The entity of each leftmost, longest name. Of namesakes: the subject, its neighbour, or the best connected."""
    covered = 0
    for start, end, name in sorted(spans, key=lambda span: (span[0], -span[1])):
        if candidates.get(name) and start >= covered:
            yield max(candidates[name], key=lambda row: (row == subject, row in nearby, degrees[row], -row))
            covered = end


def cosines(store: Store, source: int, candidates: list[int]) -> list[float]:
    """The cosine of distributional (DiSER) vectors, one dimension to a document. Empty if the source has none."""
    vectors: dict[int, dict[int, int]] = defaultdict(dict)
    for node, mentions in store.value(query("explore/mention_vectors"), nodes=[source, *candidates]):
        vectors[node] = dict(mentions)
    if not vectors[source]:
        return []

    # An entity's inverse document frequency scales its whole vector, so it drops out of the cosine.
    def cosine(first: dict[int, int], second: dict[int, int]) -> float:
        product = sum(count * first.get(document, 0) for document, count in second.items())
        return product / (math.hypot(*first.values()) * math.hypot(*second.values()) or 1)

    return [cosine(vectors[source], vectors[node]) for node in candidates]


def co_mentions(store: Store, source: int, limit: int, selection: Selection) -> list[CoMention]:
    """The entities that share the most documents with the source, the most first."""
    text = query("explore/co_mentions", filter=selection.cypher)
    return [CoMention(*row) for row in store.value(text, node=source, limit=limit, **selection.parameters)]
