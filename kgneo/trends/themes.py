"""Topics found name first, as in Lingo (Osiński and others, 2004): each is the items that share a phrase or a value."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kgneo.language.fold import fold, language
from kgneo.language.messages import say
from kgneo.language.words import STOP_WORDS, content_words, stem
from kgneo.maths import vectors
from kgneo.maths.vectors import Matrix
from kgneo.trends.headings import Key, Title, function_words, is_everyday, is_specific, shared_phrases

# No script fits the constants of this module.
# Phrases are chosen from so many titles. The others join the topic whose phrase they have.
SAMPLE = 30_000
MIN_ITEMS = 3
# What more than this share of the titles have says nothing about one of them.
MAX_SHARE = 0.4
# From so many titles on, a phrase must be specific, or its items this many times more alike than any two, in their
# other words. That admits words of languages whose rarity is not known.
MANY_TITLES, MIN_LIFT = 200, 5.0
# Coherence is shrunk as if a phrase had so many more items, like no other.
PRIOR_ITEMS = 10
COMPOUND_BONUS, EVERYDAY_DISCOUNT, VALUE_WEIGHT = 1.75, 0.7, 2.0
# A phrase needs this share of its items to be free of better topics.
MIN_FREE_SHARE = 0.4
# Among few titles, two phrases are one topic if the cosine of their sets of items is at least this.
MERGE_COSINE = 0.4
KIND_FACTOR = 2
NAME_PHRASES = 3


@dataclass(eq=False)
class Heading:
    """A phrase or a value, with the rows that have it. A value has no `key`."""

    name: str
    key: Key
    rows: set[int]
    score: float = 0.0
    # Among few titles: the phrases that often stand in the same titles, and so bring theirs to its topic.
    companions: list["Heading"] = field(default_factory=list)

    @property
    def stems(self) -> set[str]:
        return set(map(stem, content_words(self.name)))


def themes(names: Sequence[str], texts: Sequence[str], values: Sequence[Sequence[str]]) -> list[tuple[str, list[int]]]:
    """Each topic's name and rows. `texts` are the names with their descriptions. A row is in one topic, or in none."""
    stride = max(math.ceil(len(names) / SAMPLE), 1)
    groups = _grouped(_headings(names[::stride], texts[::stride], values[::stride]), len(names[::stride]))
    # A phrase's key is a tuple and a value is a text, so the two never meet.
    topic_of: dict[Key | str, int] = {}
    for number, group in enumerate(groups):
        for heading in group:
            topic_of.setdefault(heading.key or heading.name, number)
    members = defaultdict(list)
    for row, name in enumerate(names):
        own: list[Key | str] = [*(span[0] for span in Title(name).spans()), *values[row]]
        if numbers := [topic_of[heading] for heading in own if heading in topic_of]:
            members[min(numbers)].append(row)
    return [(_name(groups[number]), rows) for number, rows in sorted(members.items())]


def _least(titles: int) -> int:
    """The fewest items of a topic. Among more titles, more share a word by chance."""
    return max(MIN_ITEMS, round(math.log(titles + 1)) - 2)


def _headings(names: Sequence[str], texts: Sequence[str], values: Sequence[Sequence[str]]) -> list[Heading]:
    """The phrases and values whose items are alike, the best first."""
    titles = [Title(name) for name in names]
    stop_words = function_words(titles)
    phrases = shared_phrases(titles, stop_words, _least(len(titles)))
    headings = [Heading(phrase.name, key, set(phrase.rows)) for key, phrase in phrases.items()]
    by_value = defaultdict(set)
    for row, own in enumerate(values):
        for value in own:
            by_value[value].add(row)
    headings += [Heading(value, (), rows) for value, rows in by_value.items()]
    headings = [heading for heading in headings if MIN_ITEMS <= len(heading.rows) <= MAX_SHARE * len(titles)]
    if len(titles) < MANY_TITLES:
        for heading in headings:
            heading.companions = [other for other in headings if _go_together(heading, other)]
    headings = [heading for heading in headings if not heading.key or phrases[heading.key].is_heading]
    if not headings:
        return []
    documents = [
        [stem(word) for word in content_words(" ".join([text, *own])) if word not in stop_words and not word.isdigit()]
        for text, own in zip(texts, values, strict=True)
    ]
    vocabulary: dict[str, int] = {}
    weighted = vectors.tf_idf(vectors.presence(documents, vocabulary))
    background = max(_mean_cosine(weighted, []), 1e-9)
    kept = []
    for heading in headings:
        size, own_terms = len(heading.rows), [vocabulary[term] for term in heading.stems if term in vocabulary]
        lift = _mean_cosine(weighted[sorted(heading.rows)], own_terms) / background
        lift *= size / (size + PRIOR_ITEMS)
        heading.score = math.log(2 + lift) * math.log(size) * (COMPOUND_BONUS if len(heading.key) > 1 else 1)
        if not heading.key:
            # The narrowest value comes first, since a film's rarest genre says most about it.
            heading.score = VALUE_WEIGHT * math.log(len(titles) / size)
            kept.append(heading)
        elif is_specific(heading.key, phrases[heading.key], stop_words == STOP_WORDS):
            kept.append(heading)
        elif len(titles) < MANY_TITLES or (lift >= MIN_LIFT and not is_everyday(heading.key)):
            heading.score *= EVERYDAY_DISCOUNT
            kept.append(heading)
    # A sizeable kind, such as `lunch bag`, takes its items before `bag` does.
    scores = {heading.key: heading.score for heading in kept}
    for heading in kept:
        if len(heading.key) > 1 and len(heading.rows) >= KIND_FACTOR * _least(len(titles)):
            heading.score = max(heading.score, scores.get(heading.key[-1:], 0))
    return sorted(kept, key=lambda heading: (-heading.score, -len(heading.key), heading.name))


def _mean_cosine(rows: Matrix, without: list[int]) -> float:
    """The mean product of two different rows, leaving some columns out."""
    kept = ~np.isin(rows.indices, without)
    weights, count = rows.data[kept].astype(float), rows.shape[0]
    sums = np.bincount(rows.indices[kept], weights)
    return float(sums @ sums - weights @ weights) / max(count * (count - 1), 1)


def _grouped(headings: list[Heading], titles: int) -> list[list[Heading]]:
    """In turn, each heading starts a topic from its free items, with its companions and theirs, or is dropped."""
    groups: list[list[Heading]] = []
    taken: set[int] = set()
    for heading in headings:
        free = heading.rows - taken
        if len(free) >= max(_least(titles), MIN_FREE_SHARE * len(heading.rows)) and not _is_named(heading, groups):
            group = [heading]
            for member in group:
                group += [other for other in member.companions if other not in group and not other.rows <= taken]
            taken.update(*(member.rows for member in group))
            groups.append(group)
    return groups


def _go_together(first: Heading, second: Heading) -> bool:
    """Values stay apart, since a name must be true of its items; so do `bag` and `lunch bag`."""
    cosine = len(first.rows & second.rows) / math.sqrt(len(first.rows) * len(second.rows))
    return cosine >= MERGE_COSINE and bool(first.key and second.key) and set(first.key).isdisjoint(second.key)


def _is_named(heading: Heading, groups: list[list[Heading]]) -> bool:
    name = fold(heading.name)
    return any(name == fold(group[0].name) for group in groups)


def _name(group: list[Heading]) -> str:
    """The first heading, and those that bring in most other items. A companion that is no heading has no score."""
    chosen, covered = group[:1], set(group[0].rows)
    while len(chosen) < NAME_PHRASES:
        widest = max((heading for heading in group if heading.score), key=lambda heading: len(heading.rows - covered))
        if widest.rows <= covered:
            break
        chosen.append(widest)
        covered |= widest.rows
    return say("trends.comma", language(group[0].name)).join(heading.name for heading in chosen)
