"""The ontology's edges among what was mined: isA between concepts, a topic's category, and entities that correlate."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from kgneo.language.phrases import all_words, spelled, squashed
from kgneo.language.words import STOP_WORDS
from kgneo.trends.forming import Formed
from kgneo.trends.mining import Mined

# A suffix that so many concepts share is a concept too.
LEAST_CHILDREN = 3
CATEGORY_SHARE = 0.3
CORRELATED = 12


def with_parents(concepts: list[Mined]) -> tuple[list[Mined], list[tuple[str, str]]]:
    """The parent concepts that shared suffixes add, and each concept with its longest suffix that is a concept."""
    suffixes = {
        one.id: [
            words[at:]
            for at in range(1, len(words))
            if words[at].lower() not in STOP_WORDS and len(squashed(words[at:])) > 1
        ]
        for one in concepts
        if one.kind == "concept" and (words := all_words(one.name))
    }
    counts, known = Counter(squashed(one) for own in suffixes.values() for one in own), {one.id for one in concepts}
    added: dict[str, Mined] = {}
    edges = []
    for child, own in suffixes.items():
        for words in [one for one in own if squashed(one) in known or counts[squashed(one)] >= LEAST_CHILDREN][:1]:
            if squashed(words) not in known:
                added.setdefault(squashed(words), Mined(squashed(words), spelled(words)))
            edges.append((child, squashed(words)))
    return list(added.values()), edges


def categories(
    topics: Sequence[Formed], types: Mapping[str, Sequence[str]]
) -> tuple[list[Mined], list[tuple[str, str]]]:
    """A topic belongs to each type that over CATEGORY_SHARE of its items have."""
    edges = [
        (topic.id, name)
        for topic in topics
        for name, count in sorted(Counter(name for item in topic.items for name in types.get(item, ())).items())
        if count > CATEGORY_SHARE * len(topic.items)
    ]
    found = [Mined(f"category {name}", name, kind="category") for name in sorted({name for _, name in edges})]
    return found, [(topic, f"category {name}") for topic, name in edges]


def correlated(concepts: Sequence[Mined], involved: Sequence[Sequence[str]]) -> list[tuple[str, str, int]]:
    """Pairs of entities that two concepts or events or more bring together, by name or by clicks."""
    counts: dict[tuple[str, str], int] = defaultdict(int)
    for concept, named in zip(concepts, involved, strict=True):
        clicked = [item for item, users in concept.items.most_common(CORRELATED) if users > 1]
        for pair in combinations(sorted({*named, *clicked}), 2):
            counts[pair] += 1
    return [(*pair, count) for pair, count in counts.items() if count > 1]
