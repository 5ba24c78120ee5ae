"""`suggest`: more entities of the same kind as some examples, and the concepts that explain them."""

from dataclasses import dataclass

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.explore import concepts as finding
from kgneo.explore.concepts import Concept, Namer
from kgneo.explore.similar import shortlist, text_vector
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.linking.resolve import resolve_together
from kgneo.maths import suggestion as maths
from kgneo.maths.arrays import Floats
from kgneo.plans.selection import Selection
from kgneo.results import Reason, Result, Suggestion, Suggestions
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Neighbourhood

METHODS = ("default", "relevance", "entropy")
GRANULARITIES = ("entity", "hierarchy")
CONCEPTS_SHOWN = 5
REASONS_SHOWN = 3
TEXT_WEIGHT = 3.0


@dataclass(frozen=True)
class Method:
    """Naming a posterior or a granularity alone chooses the published relevance model."""

    ranking: str = "default"
    posterior: str = "naive-bayes"
    granularity: str = "entity"

    @classmethod
    def named(cls, ranking: str, posterior: str | None, granularity: str | None) -> "Method":
        ranking = chosen("--method", ranking, METHODS)
        return cls(
            "relevance" if ranking == "default" and (posterior or granularity) else ranking,
            chosen("--posterior", posterior or cls.posterior, maths.POSTERIORS),
            chosen("--granularity", granularity or cls.granularity, GRANULARITIES),
        )


def suggest(store: Store, entities: list[str], method: Method, k: int, selection: Selection) -> Suggestions:
    if not 0 < len(entities) <= limits.EXAMPLES:
        raise InputError(f"Give from 1 to {limits.EXAMPLES} example entities, not {len(entities)}.")
    notes: list[str] = []
    examples = {one.node: one for one in resolve_together(store, entities, notes)}
    found = like(store, list(examples.values()), method, k, selection, language("".join(entities)))
    found.notes = notes + found.notes
    return found


def like(
    store: Store, examples: list[Neighbourhood], method: Method, k: int, selection: Selection, lang: str
) -> Suggestions:
    default = method.ranking == "default"
    concepts = finding.shared_concepts(store, examples, min(2, len(examples)) if default else 1)
    notes = []
    if not concepts and len(examples) > 1:
        concepts = finding.shared_concepts(store, examples, 1)
        notes.append("The examples share no concept, so each one's own were used.")
    nodes, rows = np.unique(np.concatenate([subgraph.NONE, *(one.members for one in concepts)]), return_inverse=True)
    new = ~np.isin(nodes, [one.node for one in examples])
    if not new.any():
        return Suggestions([], [], notes=["No other entity shares a type or a fact with the examples."])
    counts = finding.example_counts(store, examples, concepts)
    posterior = maths.POSTERIORS[method.posterior](counts)
    granularity = _granularity(store, examples, concepts, counts, method)
    if default:
        slots = [one.slot for one in concepts]
        weights = maths.shared_weights(counts, np.array([slots.index(slot) for slot in slots]))
    else:
        weights = maths.relevance_weights(counts, posterior, granularity)
    merit = np.bincount(
        rows, np.concatenate([one.weights * weight for one, weight in zip(concepts, weights, strict=True)])
    )
    nodes, merit = nodes[new & (merit > 0)], merit[new & (merit > 0)]
    kept = np.sort(shortlist(store, nodes, merit, 100 + 3 * k, selection))
    if not len(kept):
        return Suggestions([], [], notes=["No entity that shares a concept with the examples passes the filter."])
    entities = list(subgraph.entities(store, nodes[kept].tolist()).values())
    memberships = finding.membership(concepts, nodes[kept])
    terms = explaining = memberships * weights / (merit.max() if default else 1)
    if method.ranking == "entropy":
        totals = finding.entity_totals(store, nodes[kept].tolist())
        after = [
            maths.POSTERIORS[method.posterior](counts.plus(row, total))
            for row, total in zip(memberships, totals, strict=True)
        ]
        terms = -np.array([maths.entropy_terms(posterior, one, granularity) for one in after])
    text = _text_terms(examples, entities) if default else np.zeros(len(entities))
    scores = terms.sum(1) + text
    order = sorted(range(len(entities)), key=lambda at: (-round(scores[at], 9), entities[at].id))[:k]
    held = (counts.examples > 0).sum(0)
    # By default, the concepts to name are those that hold the examples and also account for the first results.
    shares = (
        (1 / np.arange(1, len(order) + 1) ** 2) @ explaining[order] * (held / len(examples)) ** 4
        if default
        else posterior * granularity
    )
    shares /= shares.sum()
    leading = [at for at in np.argsort(-shares, kind="stable")[:CONCEPTS_SHOWN].tolist() if shares[at] > 0]
    shown = {
        at: [
            one
            for one in np.argsort(-explaining[at], kind="stable")[:REASONS_SHOWN].tolist()
            if explaining[at, one] > 0
        ]
        for at in order
    }
    namer = Namer(
        store, [concepts[one] for one in {*leading, *(one for found in shown.values() for one in found)}], lang
    )
    results = [_suggestion(entities[at], terms[at], text[at], shown[at], concepts, namer, lang) for at in order]
    explained = [
        _explained(concepts[at], int(held[at]), len(examples), float(shares[at]), namer, lang) for at in leading
    ]
    return Suggestions(results, explained, notes=notes)


def _granularity(
    store: Store, examples: list[Neighbourhood], concepts: list[Concept], counts: maths.Counts, method: Method
) -> Floats:
    if method.granularity == "entity":
        return maths.entity_granularity(counts)
    parents = finding.ancestry(store, examples, concepts, counts)
    keys = [finding.walk_key(store, concept) for concept in concepts]
    times = np.array([maths.hitting_times(parents, row, keys) for row in range(len(examples))])
    return maths.hierarchy_granularity(counts, times)


def _text_terms(examples: list[Neighbourhood], entities: list[Entity]) -> Floats:
    """Text counts as far as the examples' own texts are alike."""
    own = np.array([text_vector(one.entity) for one in examples], float)
    alike = ((own @ own.T).sum() - len(own)) / (len(own) * (len(own) - 1)) if len(own) > 1 else 0.3
    nearness = np.array([text_vector(one) for one in entities], float) @ own.mean(0)
    return np.asarray(TEXT_WEIGHT * max(alike, 0.05) * np.maximum(nearness, 0)).round(6)


def _suggestion(
    entity: Entity, terms: Floats, text: float, shown: list[int], concepts: list[Concept], namer: Namer, lang: str
) -> Suggestion:
    reasons = [
        Reason("concept", namer.named(concepts[at])[1], float(terms[at]), namer.facts(concepts[at], entity))
        for at in shown
    ]
    if others := int(np.count_nonzero(np.delete(terms, shown))):
        words = f"另外{others}个概念" if lang == "zh" else f"{others} other concept{'s' * (others != 1)}"
        reasons.append(Reason("concepts", words, float(np.delete(terms, shown).sum())))
    if text:
        reasons.append(
            Reason("text", "名称和描述与示例相近" if lang == "zh" else "its text is like the examples'", float(text))
        )
    return Suggestion(entity.id, entity.name(lang), sum(one.value for one in reasons), reasons, reasons[0].text)


def _explained(concept: Concept, held: int, examples: int, share: float, namer: Namer, lang: str) -> Result:
    size = int(concept.total) if len(concept.members) >= limits.HUB_DEGREE else len(concept.members)
    text = (
        f"共{size}个成员，含{examples}个示例中的{held}个"
        if lang == "zh"
        else f"holds {held} of the {examples} examples among its {size:,} members"
    )
    return Result(*namer.named(concept), share, [Reason("membership", text, share)])
