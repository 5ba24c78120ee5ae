"""`suggest`: entity set expansion. More entities of the same kind as some examples, and the concepts that explain them.

A candidate's score is a weighted sum over the concepts that it shares with the examples; see `maths.suggestion`. The
default adds the similarity of its text. No script fits the constants here; benchmarks/explore_quality.py measures them.
"""

from dataclasses import dataclass

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.explore.candidates import shortlist
from kgneo.explore.concepts import (
    Concept,
    Namer,
    ancestry,
    entity_totals,
    example_counts,
    membership,
    shared_concepts,
    walk_key,
)
from kgneo.explore.measures import text_vector
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.linking.resolve import resolve_together
from kgneo.maths import suggestion as maths
from kgneo.maths.arrays import Floats, Ints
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
SHORTLIST, SHORTLIST_PER_RESULT = 100, 3
# Text similarity is weighed by this times the examples' cohesion: the mean cosine of their own texts.
TEXT_WEIGHT = 3.0
SINGLE_EXAMPLE_COHESION, MIN_COHESION = 0.3, 0.05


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
        raise InputError(message("explore.example_count", most=limits.EXAMPLES, given=len(entities)))
    notes: list[str] = []
    examples = {example.node: example for example in resolve_together(store, entities, notes)}
    suggestions = like(store, list(examples.values()), method, k, selection, language("".join(entities)))
    suggestions.notes = notes + suggestions.notes
    return suggestions


def like(
    store: Store, examples: list[Neighbourhood], method: Method, k: int, selection: Selection, lang: str
) -> Suggestions:
    """The k best members of the concepts that the examples share."""
    is_default = method.ranking == "default"
    notes: list[str] = []
    concepts = shared_concepts(store, examples, min(2, len(examples)) if is_default else 1)
    if not concepts and len(examples) > 1:
        concepts = shared_concepts(store, examples, 1)
        notes.append(message("explore.no_shared_concept"))
    members = np.concatenate([subgraph.NONE, *(concept.members for concept in concepts)])
    nodes, member_rows = np.unique(members, return_inverse=True)
    is_new = ~np.isin(nodes, [example.node for example in examples])
    if not is_new.any():
        return Suggestions([], [], notes=[message("explore.nothing_to_suggest")])

    counts = example_counts(store, examples, concepts)
    posterior = maths.POSTERIORS[method.posterior](counts)
    granularity = _granularity(store, examples, concepts, counts, method)
    if is_default:
        slots = [concept.slot for concept in concepts]
        weights = maths.shared_weights(counts, groups=np.array([slots.index(slot) for slot in slots]))
    else:
        weights = maths.relevance_weights(counts, posterior, granularity)
    weighted = [concept.weights * weight for concept, weight in zip(concepts, weights, strict=True)]
    relevance = np.bincount(member_rows, np.concatenate(weighted))
    eligible = is_new & (relevance > 0)
    nodes, relevance = nodes[eligible], relevance[eligible]
    nodes = nodes[np.sort(shortlist(store, nodes, relevance, SHORTLIST + SHORTLIST_PER_RESULT * k, selection))]
    if not len(nodes):
        return Suggestions([], [], notes=[message("explore.no_suggestion_passes")])

    # These three have shape (candidates, concepts).
    memberships = membership(concepts, nodes)
    contributions = memberships * weights / (relevance.max() if is_default else 1)
    terms = contributions
    if method.ranking == "entropy":
        terms = _entropy_terms(store, nodes, memberships, counts, granularity, method)
    entities = list(subgraph.entities(store, nodes.tolist()).values())
    text_terms = _text_terms(examples, entities) if is_default else np.zeros(len(entities))
    scores = terms.sum(1) + text_terms
    order = sorted(range(len(entities)), key=lambda row: (-round(scores[row], 9), entities[row].id))[:k]

    examples_held = (counts.examples > 0).sum(0)
    if is_default:
        shares = maths.explanatory_power(contributions[order], examples_held / len(examples))
    else:
        shares = posterior * granularity
    shares /= shares.sum()
    leading = _top_positive(shares, CONCEPTS_SHOWN)
    shown = {row: _top_positive(contributions[row], REASONS_SHOWN) for row in order}
    namer = Namer(store, [concepts[column] for column in set(leading).union(*shown.values())], lang)
    results = [
        _suggestion(entities[row], terms[row], text_terms[row], shown[row], concepts, namer, lang) for row in order
    ]
    explanations = [
        _explanation(concepts[column], int(examples_held[column]), len(examples), float(shares[column]), namer, lang)
        for column in leading
    ]
    return Suggestions(results, explanations, notes=notes)


def _top_positive(values: Floats, count: int) -> list[int]:
    return [index for index in np.argsort(-values, kind="stable")[:count].tolist() if values[index] > 0]


def _granularity(
    store: Store, examples: list[Neighbourhood], concepts: list[Concept], counts: maths.Counts, method: Method
) -> Floats:
    """δ(c) for each concept."""
    if method.granularity == "entity":
        return maths.entity_granularity(counts)
    parents = ancestry(store, examples, concepts, counts)
    keys = [walk_key(store, concept) for concept in concepts]
    times = np.array([maths.hitting_times(parents, row, keys) for row in range(len(examples))])
    return maths.hierarchy_granularity(counts, times)


def _entropy_terms(
    store: Store, nodes: Ints, memberships: Floats, counts: maths.Counts, granularity: Floats, method: Method
) -> Floats:
    """The terms of minus the KL divergence that adding each candidate to the examples causes in P(c|q)."""
    posterior = maths.POSTERIORS[method.posterior]
    before = posterior(counts)
    rows = zip(memberships, entity_totals(store, nodes.tolist()), strict=True)
    return -np.array([maths.entropy_terms(before, posterior(counts.plus(*row)), granularity) for row in rows])


def _text_terms(examples: list[Neighbourhood], entities: list[Entity]) -> Floats:
    """Each candidate's cosine with the centroid of the examples' texts, weighed by how alike those are."""
    vectors = np.array([text_vector(example.entity) for example in examples], float)
    count = len(vectors)
    cohesion = ((vectors @ vectors.T).sum() - count) / (count * (count - 1)) if count > 1 else SINGLE_EXAMPLE_COHESION
    cosines = np.array([text_vector(entity) for entity in entities], float) @ vectors.mean(0)
    return np.asarray(TEXT_WEIGHT * max(cohesion, MIN_COHESION) * np.maximum(cosines, 0)).round(6)


def _suggestion(
    entity: Entity, terms: Floats, text_term: float, shown: list[int], concepts: list[Concept], namer: Namer, lang: str
) -> Suggestion:
    """Its reasons are the `shown` concepts, all the others together, and its text."""
    reasons = []
    for column in shown:
        _, name = namer.named(concepts[column])
        reasons.append(Reason("concept", name, float(terms[column]), namer.facts(concepts[column], entity)))
    other_terms = np.delete(terms, shown)
    if count := int(np.count_nonzero(other_terms)):
        text = say("explore.other_concept", lang) if count == 1 else say("explore.other_concepts", lang, count=count)
        reasons.append(Reason("concepts", text, float(other_terms.sum())))
    if text_term:
        reasons.append(Reason("text", say("explore.text_like_examples", lang), float(text_term)))
    return Suggestion(entity.id, entity.name(lang), sum(reason.value for reason in reasons), reasons, reasons[0].text)


def _explanation(concept: Concept, held: int, examples: int, share: float, namer: Namer, lang: str) -> Result:
    size = int(concept.total) if concept.is_truncated else len(concept.members)
    text = say("explore.membership", lang, held=held, examples=examples, size=size)
    return Result(*namer.named(concept), share, [Reason("membership", text, share)])
