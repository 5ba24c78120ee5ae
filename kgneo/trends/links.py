"""The ontology's edges among what was mined: isA between concepts, a topic's category, and entities that correlate."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from kgneo.language.phrases import all_words, spelled, squashed
from kgneo.language.words import STOP_WORDS
from kgneo.trends.forming import TopicCluster
from kgneo.trends.mining import MinedConcept

# A suffix that so many concepts share is a concept too.
MIN_CHILDREN = 3
CATEGORY_SHARE = 0.3
CORRELATED = 12


def with_parents(concepts: list[MinedConcept]) -> tuple[list[MinedConcept], list[tuple[str, str]]]:
    """The parent concepts that shared suffixes add, and each concept with its longest suffix that is a concept."""
    suffixes = {
        concept.id: [
            words[start:]
            for start in range(1, len(words))
            if words[start].lower() not in STOP_WORDS and len(squashed(words[start:])) > 1
        ]
        for concept in concepts
        if concept.kind == "concept" and (words := all_words(concept.name))
    }
    counts, known = (
        Counter(squashed(suffix) for child_suffixes in suffixes.values() for suffix in child_suffixes),
        {concept.id for concept in concepts},
    )
    added: dict[str, MinedConcept] = {}
    edges = []
    for child, child_suffixes in suffixes.items():
        for words in [
            suffix for suffix in child_suffixes if squashed(suffix) in known or counts[squashed(suffix)] >= MIN_CHILDREN
        ][:1]:
            if squashed(words) not in known:
                added.setdefault(squashed(words), MinedConcept(squashed(words), spelled(words)))
            edges.append((child, squashed(words)))
    return list(added.values()), edges


def categories(
    topics: Sequence[TopicCluster], types: Mapping[str, Sequence[str]]
) -> tuple[list[MinedConcept], list[tuple[str, str]]]:
    """A topic belongs to each type that over CATEGORY_SHARE of its items have."""
    edges = [
        (topic.id, name)
        for topic in topics
        for name, count in sorted(Counter(name for item in topic.items for name in types.get(item, ())).items())
        if count > CATEGORY_SHARE * len(topic.items)
    ]
    mined = [MinedConcept(f"category {name}", name, kind="category") for name in sorted({name for _, name in edges})]
    return mined, [(topic, f"category {name}") for topic, name in edges]


def correlated(concepts: Sequence[MinedConcept], involved: Sequence[Sequence[str]]) -> list[tuple[str, str, int]]:
    """Pairs of entities that two concepts or events or more bring together, by name or by clicks."""
    counts: dict[tuple[str, str], int] = defaultdict(int)
    for concept, named in zip(concepts, involved, strict=True):
        clicked = [item for item, users in concept.items.most_common(CORRELATED) if users > 1]
        for pair in combinations(sorted({*named, *clicked}), 2):
            counts[pair] += 1
    return [(*pair, count) for pair, count in counts.items() if count > 1]
