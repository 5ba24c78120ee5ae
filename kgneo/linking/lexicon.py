"""What `build` learns from the graph's own text: each word's concepts, and the words that go with a relation."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from kgneo.language.fold import fold
from kgneo.language.words import content_words, spell_out, stem
from kgneo.linking.knowledge import CONCEPT_WORDS, slot_key
from kgneo.queries import query
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.models import Model
from kgneo.store.neighbourhood import Slot
from kgneo.store.projection import Projection
from kgneo.store.relations import isa_relations

SAMPLED_ENTITIES = 50_000
SAMPLED_FACTS = 200
VOCABULARY = 20_000
FAR_WORDS = 16
CUE_WORDS = 8


def fit(store: Store, graph: Projection) -> Model:
    """On a large graph it reads an even sample of the entities."""
    facts = _sample_facts(graph)
    everyone = np.unique(np.linspace(0, len(graph.ids) - 1, min(len(graph.ids), SAMPLED_ENTITIES)).astype(int))
    needed = np.unique(np.concatenate([everyone, graph.heads[facts], graph.tails[facts]])).tolist()
    known: dict[int, Entity] = {}
    texts: dict[int, str] = {}
    for start in range(0, len(needed), entities.PAGE):
        rows = {graph.ids[row]: row for row in needed[start : start + entities.PAGE]}
        for entity in entities.read(store, list(rows)).values():
            roles = {key: value for key, value in entity.shown.items() if entity.layout.role(key)}
            known[rows[entity.id]] = Entity(entity.id, entity.labels, roles, entity.layout, entity.hidden)
            texts[rows[entity.id]] = " . ".join(entity.texts("description"))[:2_000]
        for entity_id, text in sorted(store.value(query("linking/documents"), ids=list(rows), characters=2_000)):
            texts[rows[entity_id]] = f"{texts.get(rows[entity_id], '')} . {text}"[:6_000]
    concepts = _concepts(store, graph, known)
    by_id = {entity.id: entity for entity in known.values()}

    def concept_words(concept: str) -> list[str]:
        labels = (
            by_id[concept].texts("name") + by_id[concept].texts("aliases") if concept in by_id else [spell_out(concept)]
        )
        return [word for label in labels for word in content_words(label)]

    of_concept = {concept: concept_words(concept) for assigned in concepts.values() for concept in assigned}
    kinds = {row: {word for concept in concepts[row] for word in of_concept[concept]} for row in known}
    words = {row: kinds[row] | set(content_words(texts[row][:300])) for row in known}
    model = _word_concepts(words, concepts)
    model.data["slots"] = dict(_slot_words(graph, facts, known, texts, words))
    model.data["kinds"] = {concept: names for concept, names in of_concept.items() if concept in by_id}
    return model


def _sample_facts(graph: Projection) -> np.ndarray:
    """Up to a fixed number of facts of each relation, the same ones in whatever order they were pulled."""
    scrambled = (graph.heads * 2654435761 + graph.tails * 40503) % 2**31
    order = np.lexsort((graph.heads, scrambled, graph.kinds))
    rank = np.arange(len(order)) - np.searchsorted(graph.kinds[order], graph.kinds[order])
    return order[rank < max(5, min(SAMPLED_FACTS, SAMPLED_ENTITIES // max(len(graph.relations), 1)))]


def _concepts(store: Store, graph: Projection, known: dict[int, Entity]) -> dict[int, list[str]]:
    concepts = {row: list(entity.types) for row, entity in known.items()}
    isa = np.isin(graph.kinds, [at for at, relation in enumerate(graph.relations) if relation in isa_relations(store)])
    for head, tail in sorted(zip(graph.heads[isa].tolist(), graph.tails[isa].tolist(), strict=True)):
        if head in concepts:
            concepts[head].append(graph.ids[tail])
    return concepts


def _word_concepts(words: dict[int, set[str]], concepts: dict[int, list[str]]) -> Model:
    """v(w)[c] = Σ_e n(w, e) r(e, c) / Σ_c' r(e, c'), cut to each word's strongest concepts."""
    from scipy import sparse

    rows = [row for row in sorted(words) if concepts[row]]
    stems = [{stem(word) for word in words[row]} for row in rows]
    counts = Counter(word for row_stems in stems for word in row_stems)
    vocabulary = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:VOCABULARY]
    names = sorted({concept for row in rows for concept in concepts[row]})

    def incidence(sets: list[set[str]], columns: list[str]) -> sparse.csr_array:
        place = {column: at for at, column in enumerate(columns)}
        cells = np.array(
            [(row, place[member]) for row, members in enumerate(sets) for member in members if member in place], int
        )
        return sparse.csr_array((np.ones(len(cells)), tuple(cells.reshape(-1, 2).T)), (len(sets), len(columns)))

    members = incidence([set(concepts[row]) for row in rows], names)
    strengths = (incidence(stems, vocabulary).T @ (members / np.maximum(members.sum(1), 1)[:, None])).tocsr()
    strengths.sort_indices()
    top = np.zeros((len(vocabulary), CONCEPT_WORDS), np.int32)
    weights = np.zeros((len(vocabulary), CONCEPT_WORDS), np.float16)
    for at in range(len(vocabulary)):
        cells = slice(strengths.indptr[at], strengths.indptr[at + 1])
        best = np.argsort(-strengths.data[cells].round(9), kind="stable")[:CONCEPT_WORDS]
        top[at, : len(best)] = strengths.indices[cells][best]
        weights[at, : len(best)] = strengths.data[cells][best] / np.linalg.norm(strengths.data[cells][best])
    return Model({"words": vocabulary, "concepts": names}, {"top": top, "weights": weights})


def _slot_words(
    graph: Projection,
    facts: np.ndarray,
    known: dict[int, Entity],
    texts: dict[int, str],
    words: dict[int, set[str]],
) -> Iterator[tuple[str, dict[str, object]]]:
    """For each slot: the words that describe its values, and those that lead up to a value in a text."""
    by_kind: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for head, kind, tail in zip(
        *(array[facts].tolist() for array in (graph.heads, graph.kinds, graph.tails)), strict=True
    ):
        if head in known and tail in known:
            by_kind[kind].append((head, tail))
    sizes = np.bincount(graph.kinds, minlength=len(graph.relations))
    for kind, pairs in by_kind.items():
        cues: Counter[str] = Counter()
        for head, tail in pairs:
            cues.update(_cues(texts[head], known[tail]) | _cues(texts[tail], known[head]))
        wording = [word for word, count in _commonest(cues, CUE_WORDS) if count > 1 and count >= max(cues.values()) / 4]
        for inverse in (False, True):
            ends = {pair[not inverse] for pair in pairs}
            described = Counter(word for end in ends for word in words[end])
            far = {word: round(count / len(ends), 2) for word, count in _commonest(described, FAR_WORDS)}
            yield (
                slot_key(Slot(graph.relations[kind], inverse)),
                {
                    "far": {word: share for word, share in far.items() if share >= 0.1},
                    "cues": wording,
                    "share": round(math.log(sizes[kind] / sizes.max()), 2),
                },
            )


def _commonest(counts: Counter[str], limit: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:limit]


def _cues(text: str, other: Entity) -> set[str]:
    """The word next to another entity's name: before it in English, and on either side in Chinese."""
    if text:
        for name in other.texts("name"):
            before, spelled, after = fold(text).partition(fold(name))
            if spelled and len(spelled) > 1:
                return {*content_words(before[-30:])[-1:], *([] if name.isascii() else content_words(after[:6])[:1])}
    return set()
