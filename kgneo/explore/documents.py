"""Which entities each document mentions: found by `build`, and read by `related` and `similar`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from kgneo.language.spans import name_spans
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.models import Model
from kgneo.store.projection import Projection
from kgneo.store.writer import Statement, statement

PAGE = 500
VOCABULARY = 100_000


def mention_statements(store: Store, graph: Projection, corpus: Model) -> Iterator[list[Statement]]:
    """Link each document to the entities that it names, and to its own. Word counts are put in `corpus`."""
    from kgneo.maths.top_jaccard import undirected

    adjacency = undirected(graph.heads, graph.tails, len(graph.ids))
    row_of = {entity_id: row for row, entity_id in enumerate(graph.ids)}
    counts: Counter[str] = Counter()
    documents, after = 0, ""
    while page := store.value(query("explore/document_page"), after=after, limit=PAGE):
        after = page[-1][0]
        spans = [name_spans(text) for _, _, text, _, _ in page]
        bearers = dict(
            store.value(query("linking/name_bearers"), keys=list({key for one in spans for _, _, key in one}))
        )
        changed = []
        for (key, owner, _, indexed, stored), found in zip(page, spans, strict=True):
            counts.update(indexed.split())
            documents += 1
            row = row_of.get(owner)
            close = (
                set()
                if row is None
                else {row, *adjacency.indices[adjacency.indptr[row] : adjacency.indptr[row + 1]].tolist()}
            )
            mentions: Counter[str] = Counter()
            reached = 0
            for start, end, name in sorted(found, key=lambda span: (span[0], -span[1])):
                rows = [row_of[one] for one in bearers.get(name, ()) if one in row_of]
                if rows and start >= reached:
                    # Of namesakes: the document's own entity, else its neighbour, else the best connected.
                    mentions[
                        graph.ids[max(rows, key=lambda one: (one == row, one in close, graph.degrees[one], -one))]
                    ] += 1
                    reached = end
            mentions |= Counter([owner] * (row is not None))
            if mentions != Counter(dict(stored)):
                changed.append([key, sorted(map(list, mentions.items()))])
        yield [statement("explore/write_mentions", rows=changed)] if changed else []
    common = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:VOCABULARY]
    corpus.data.update(documents=documents, length=counts.total(), counts=dict(common))


def cosines(store: Store, source: int, others: list[int]) -> list[float]:
    """The cosine of distributional (DiSER) vectors, one dimension to a document. Empty if the source has none."""
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for node, mentions in store.value(query("explore/mention_vectors"), nodes=[source, *others]):
        found[node] = dict(mentions)
    own = found[source]
    # An entity's inverse document frequency scales its whole vector, so it drops out of the cosine.
    return [
        sum(count * own.get(document, 0) for document, count in found[node].items())
        / (math.hypot(*own.values()) * math.hypot(*found[node].values()) or 1)
        for node in others
        if own
    ]


def met(store: Store, source: int, limit: int, selection: Selection) -> list[int]:
    """The entities that share the most documents with the source."""
    return [node for node, _, _ in co_mentions(store, source, limit, selection)]


def co_mentions(store: Store, source: int, limit: int, selection: Selection) -> list[tuple[int, list[int], int]]:
    """(entity, the documents that it shares with the source, all its documents' number), most shared first."""
    text = query("explore/co_mentions", filter=selection.cypher)
    return list(store.value(text, node=source, limit=limit, **selection.parameters))
