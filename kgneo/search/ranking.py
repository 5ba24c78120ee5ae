"""Rank entities for a query by their names and text, and by their facts with the entities that it links."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from kgneo.language import names
from kgneo.language.messages import say
from kgneo.language.wording import joined, sentence
from kgneo.language.words import STOP_WORDS, stem
from kgneo.linking.candidates import lucene
from kgneo.linking.knowledge import knowledge
from kgneo.linking.linking import Reading, likeliest
from kgneo.linking.matching import INFLECTED
from kgneo.linking.question import FILLERS, Question
from kgneo.linking.weights import RANK
from kgneo.maths.arrays import Floats
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Reason, Result
from kgneo.search import answering, expansion, signals
from kgneo.store import models, naming
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, Slot

PARTS = {
    "link": ("linked", "linked_share", "linked_kind", "linked_condition"),
    "name": ("name_cover", "name_precision", "name_pairs", "name_length"),
    "text": ("bm25", "bm25_share", "text_cover", "rest_cover"),
    "relatedness": ("neighbour", "neighbour_of_several", "slot", "neighbour_cover"),
    "popularity": ("degree",),
    "heat": ("heat",),
    "date": ("fresh", "named_year"),
}
FEATURES = [name for part in PARTS.values() for name in part]
TEXT_CANDIDATES = 15
NEIGHBOUR_CANDIDATES = 15
NEIGHBOURS_OFFERED = 300
ANCHORS = 3
_STOP_STEMS = frozenset(stem(word) for word in STOP_WORDS if word.isascii())
WHOLE_NAME, CODE_MARGIN = 0.999, 0.1
UNLINKED = (0.0,) * len(PARTS["link"])
# With a filter, the text index is read to the end, so that the filter comes before the top k.
EVERYTHING = 2**31 - 1


@dataclass
class Anchor:
    """A linked entity. `share` is its mention's part of the query, and `chances` how likely each slot is asked for."""

    entity: Neighbourhood
    share: float
    chances: dict[Slot, float]
    tokens: range

    def slot_of(self, node: int) -> Slot | None:
        """The likeliest slot that holds a node."""
        if node not in self.entity.neighbours:
            return None
        return next(slot for slot in self.chances if node in self.entity.end_sets[slot])


@dataclass
class Candidates:
    ids: list[str]
    names: list[str]
    nodes: list[int]
    features: Floats
    anchors: list[Anchor]
    clicks: Floats
    is_code: list[bool]


def rank(store: Store, reading: Reading, k: int, selection: Selection) -> list[Result]:
    found = candidates(store, reading, k, selection)
    if not found.ids:
        return []
    terms = contributions(store, found.features)
    scores = terms.sum(1) + found.clicks
    leads = _code_leads(found, scores)
    scores = (scores + leads).round(9)
    order = sorted(range(len(found.ids)), key=lambda at: (-scores[at], found.ids[at]))[:k]
    return [_result(store, found, at, terms[at], leads[at], reading.question.language) for at in order]


def _code_leads(found: Candidates, scores: Floats) -> Floats:
    """What lifts the entity whose id was typed above all others, or just below those that are named so, as `300` is."""
    name_fit = found.features[:, FEATURES.index("name_cover")] * found.features[:, FEATURES.index("name_precision")]
    namesakes = scores[(name_fit > WHOLE_NAME) & ~np.array(found.is_code)]
    wanted = namesakes.min() - CODE_MARGIN if len(namesakes) else scores.max() + CODE_MARGIN
    return np.where(found.is_code, np.maximum(wanted - scores, 0), 0)


def default_weights() -> Floats:
    return np.array([(RANK | signals.WEIGHTS)[name] for name in FEATURES])


def contributions(store: Store, features: Floats) -> Floats:
    """What each feature adds to each score: by the trained model if there is one."""
    trees = store.cached("rank", lambda: _trained(store))
    terms = features * default_weights()
    if trees is not None:
        # A stored model reads the features that there were when it was trained; new ones are added at the end.
        terms[:, : trees.width] += trees.contributions(features[:, : trees.width])
    return terms


def _trained(store: Store) -> Any:
    model = models.load(store, "rank")
    if model is None:
        return None
    from kgneo.maths.adversarial import Network
    from kgneo.maths.lambdamart import Trees

    return Trees(model.data["trees"]) if model.data else Network(**model.arrays)


def _anchors(store: Store, reading: Reading) -> list[Anchor]:
    question, known = reading.question, knowledge(store)
    chosen = likeliest(reading, ANCHORS)
    options = {one.subject.id: one for one in answering.options(reading, known, chosen)}
    anchors = []
    for one in chosen:
        if one.id in options:
            scores = answering.scores(options[one.id], known, question.language).astype(float)
            chances = np.exp((scores - scores.max()) / 2).tolist()
            slots = [
                (slot, chance)
                for slot, chance in zip(options[one.id].slots, chances, strict=True)
                if not slot.attribute
            ]
            share = sum(question.weights[one.span.start : one.span.end]) / max(sum(question.weights), 1e-9)
            ordered = dict(sorted(slots, key=lambda pair: -pair[1]))
            anchors.append(
                Anchor(reading.entities[one.id], math.sqrt(share) * _chance(one.score + 1), ordered, range(*one.span))
            )
    return anchors


def _chance(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -30)))


def _offered(anchors: list[Anchor], limit: int) -> dict[int, float]:
    """The neighbours that are worth a look: those in the likeliest slots, and those of several anchors."""
    merit: dict[int, float] = defaultdict(float)
    for anchor in anchors:
        own: dict[int, float] = {}
        for slot, chance in anchor.chances.items():
            if len(own) < limit:
                own = dict.fromkeys(anchor.entity.ends[slot][:limit], anchor.share * chance) | own
        for node, value in own.items():
            merit[node] += value
    for first, second in pairwise([*anchors, *anchors[:1]] if len(anchors) > 2 else anchors):
        for node in sorted(first.entity.neighbours & second.entity.neighbours)[:limit]:
            merit[node] += min(first.share, second.share)
    return merit


def candidates(
    store: Store, reading: Reading, k: int, selection: Selection, also: list[str] | None = None
) -> Candidates:
    """The entities to rank, with a row of features each. `also` are ids to include whatever they match."""
    question = reading.question
    anchors = _anchors(store, reading)
    weights = _term_weights(question)
    terms = [stem(token) if weight else "" for token, weight in zip(question.tokens, weights, strict=True)]
    links: dict[str, tuple[float, ...]] = {}
    for one in reading.candidates:
        share = sum(weights[one.span.start : one.span.end]) / max(sum(weights), 1e-9)
        context, chance = question.context(one.span), _chance(one.score)
        # In "all presidents" and "films with Tom Cruise", the linked entity is not what is wanted.
        kind = context.kind or one.match.kind == INFLECTED or one.features.get("schema_word") == 1
        row = (chance, chance * share**2, chance * kind, chance * bool(context.sentence and context.words))
        links[one.id] = max(links.get(one.id, UNLINKED), row)
    offered = _offered(anchors, (NEIGHBOURS_OFFERED + k) * (20 if selection else 1))
    clicked, codes = signals.clicked(store, question.text), signals.codes(question.text)
    variants = expansion.variants(store, question.tokens)
    rows = store.value(
        query("search/ranked", filter=selection.cypher),
        text=lucene("kg_words", terms, question.han, [variant.clause() for variant in variants]),
        depth=EVERYTHING if selection else 4 * (TEXT_CANDIDATES + k) + 10_000 * bool(also),
        limit=TEXT_CANDIDATES + k,
        ids=[one for one, (chance, *_) in links.items() if chance > 0.05] + (also or []) + list(clicked) + codes,
        nodes=list(offered),
        merits=list(offered.values()),
        neighbours=NEIGHBOUR_CANDIDATES + k,
        naming=store.naming(question.language),
        **selection.parameters,
    )
    best = max((row[3] for row in rows), default=0)
    describe = _Describer(question, terms, weights, anchors, best, expansion.Rewriter(variants))
    own = np.array([[*links.get(row[0], UNLINKED), *describe(*row[2:7])] for row in rows])
    own = own.reshape(-1, len(FEATURES) - len(signals.WEIGHTS))
    matches = own[:, FEATURES.index("text_cover")]
    timely = signals.features(question.text, [row[7] for row in rows], [row[8] for row in rows], matches)
    ids, nodes = [row[0] for row in rows], [row[2] for row in rows]
    clicks = signals.CLICKS_WEIGHT * np.array([clicked.get(one, 0) for one in ids])
    shown, is_code = [naming.display(row[1]) for row in rows], [entity_id in codes for entity_id in ids]
    return Candidates(ids, shown, nodes, np.hstack([own, timely]), anchors, clicks, is_code)


def _term_weights(question: Question) -> list[float]:
    """Function words count for nothing, unless the query has no other words."""
    weights = list(question.weights)
    for word in question.words:
        if word.text in FILLERS:
            weights[word.span.start : word.span.end] = [0.5] * (word.span.end - word.span.start)
    return weights if any(weights) else [1.0] * len(weights)


class _Describer:
    """The features of a candidate, after those of its link."""

    def __init__(
        self,
        question: Question,
        terms: list[str],
        weights: list[float],
        anchors: list[Anchor],
        best: float,
        rewrite: expansion.Rewriter,
    ) -> None:
        self._anchors, self._best = anchors, max(best, 1e-9)
        self._rewrite = rewrite
        self._stems = frozenset(map(stem, question.tokens))
        self._pairs = frozenset(pairwise(map(stem, question.tokens)))
        named = {at for anchor in anchors[:1] for at in anchor.tokens}
        self._all = self._shares((term, weight) for term, weight in zip(terms, weights, strict=True))
        self._rest = self._shares(
            (term, weight) for at, (term, weight) in enumerate(zip(terms, weights, strict=True)) if at not in named
        )

    @staticmethod
    def _shares(weighted: Any) -> dict[str, float]:
        found = {term: weight for term, weight in weighted if term}
        return {term: weight / sum(found.values()) for term, weight in found.items()}

    def __call__(self, node: int, bm25: float, degree: int, lines: list[str], indexed: str) -> list[float]:
        best = (0.0, 0.0, 0.0, 0.0)
        text = self._rewrite(indexed)
        for line in lines:
            stems = self._rewrite(_name_stems(line))
            text += stems
            own, pairs = _name_terms(stems)
            if shared := own & self._stems:
                cover = sum(self._all.get(term, 0) for term in shared)
                best = max(
                    best,
                    (
                        cover,
                        len(shared) / len(own),
                        len(pairs & self._pairs) / max(len(self._pairs), 1),
                        math.log(len(own)),
                    ),
                )
        present = {term for term in self._all if f" {term} " in text}
        rest = sum(self._rest.get(term, 0) for term in present)
        slots = [(anchor, slot) for anchor in self._anchors if (slot := anchor.slot_of(node))]
        near = sorted((anchor.share for anchor, _ in slots), reverse=True)
        return [
            *best,
            math.log1p(bm25),
            bm25 / self._best,
            sum(self._all[term] for term in present),
            rest,
            sum(near[:1]),
            sum(near[1:]),
            sum(anchor.share * anchor.chances[slot] for anchor, slot in slots),
            sum(near[:1]) * rest,
            math.log1p(degree) / 5,
        ]


@lru_cache(100_000)
def _name_stems(line: str) -> str:
    return " ".join(map(stem, names.decode(line).tokens))


@lru_cache(100_000)
def _name_terms(stems: str) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    tokens = stems.split()
    return frozenset(tokens) - _STOP_STEMS or frozenset(tokens), frozenset(pairwise(tokens))


def _result(store: Store, found: Candidates, at: int, terms: Floats, lead: float, lang: str) -> Result:
    by_feature = dict(zip(FEATURES, terms.tolist(), strict=True))
    entity = found.ids[at], found.names[at]
    reasons = []
    for part, features in PARTS.items():
        value = sum(by_feature[name] for name in features)
        if part == "relatedness" and value:
            slots = [(one.entity.entity, slot) for one in found.anchors if (slot := one.slot_of(found.nodes[at]))]
            facts = [
                knowledge(store).relations.fact((one.id, one.name(lang)), slot, entity, lang) for one, slot in slots
            ]
            unjoined = say("ranking.unjoined", lang)
            reasons.append(
                Reason(part, joined([sentence(fact, lang) for fact in facts], lang) or unjoined, value, facts)
            )
        elif value:
            reasons.append(Reason(part, say(f"ranking.reason_{part}", lang), value))
    if found.clicks[at]:
        reasons.append(Reason("clicks", say("ranking.clicks", lang), float(found.clicks[at])))
    if lead:
        reasons.append(Reason("id", say("ranking.id", lang), float(lead)))
    return Result(*entity, sum(reason.value for reason in reasons), reasons)
