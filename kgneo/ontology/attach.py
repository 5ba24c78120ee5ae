"""`attach`: where a new term belongs in the taxonomy. The taxonomy's own edges teach the model."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from scipy import sparse, special

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.linking.question import Question
from kgneo.linking.resolve import named
from kgneo.maths.arrays import Column
from kgneo.maths.choice import fit_choice
from kgneo.maths.top import best
from kgneo.ontology import signals
from kgneo.ontology.taxonomy import Taxonomy, Term
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Parent, Reason, Results
from kgneo.store import entities, models
from kgneo.store.connection import Store
from kgneo.store.relations import isa_relations, tokens

# Training places up to this many terms, each among its parents and the nodes that the priors score highest.
MAX_EXAMPLES, HARD_NEGATIVES = 1_500, 300
MIN_EXAMPLES = 30
# One example in this many loses its description, since a new term may have none.
UNDESCRIBED_EVERY = 5
# Every option gets this much, which keeps "none of these" out of the running.
BIAS = 20
# The weight of the share of a term's clicked items that are of the parent's kind. No script fits it.
CLICKS_WEIGHT = 8.0


def read_taxonomy(store: Store, lang: str) -> Taxonomy:
    """Every entity in an isA fact, or that stands for a type. Past the limit, those with most children."""

    def read() -> Taxonomy:
        edges = store.value(query("ontology/isa"), isa=isa_relations(store))
        children = Counter(parent for _, parent in edges)
        largest = sorted({end for edge in edges for end in edge}, key=lambda end: (-children[end], end))
        nodes = entities.read(store, sorted({*largest[: limits.TAXONOMY_TERMS], *tokens(store)["types"]}))
        if not nodes:
            raise InputError(message("ontology.no_taxonomy"))
        ids = sorted(nodes)
        rows = {entity_id: row for row, entity_id in enumerate(ids)}
        pairs = sorted({(rows[child], rows[parent]) for child, parent in edges if child in rows and parent in rows})
        terms = [
            Term(node.name(lang), node.description(lang), node.texts("name") + node.texts("aliases"))
            for node in map(nodes.__getitem__, ids)
        ]
        return Taxonomy(ids, terms, np.array(pairs, int).reshape(-1, 2))

    return store.live.value(("taxonomy", lang), read)


def fit(taxonomy: Taxonomy) -> tuple[Column, int]:
    """The signals' weights, and how many terms taught them. Each term is placed with its own edges hidden."""
    nodes = np.random.default_rng(0).permutation(np.unique(taxonomy.edges[:, 0]))[:MAX_EXAMPLES]
    options, targets = [], []
    for count, node in enumerate(nodes.tolist(), 1):
        term = taxonomy.terms[node]
        features = signals.features(taxonomy, term if count % UNDESCRIBED_EVERY else Term(term.name), hidden=node)
        is_parent = np.isin(np.arange(len(features)), taxonomy.parents(node))
        prior_scores = features @ signals.PRIORS
        prior_scores[taxonomy.subtree(node)] = -np.inf
        kept = np.union1d(np.flatnonzero(is_parent), best(prior_scores, HARD_NEGATIVES))
        kept = kept[np.isfinite(prior_scores[kept])]
        if is_parent[kept].any():
            options.append(features[kept] - features[kept].mean(0))
            targets.append(is_parent[kept])
    if len(options) < MIN_EXAMPLES:
        return signals.PRIORS, len(options)
    with_bias = sparse.csr_array(np.pad(np.vstack(options), ((0, 0), (0, 1)), constant_values=1))
    prior, sizes = np.append(signals.PRIORS, BIAS), np.array(list(map(len, targets)))
    l2, signs = np.ones(len(prior)), np.zeros(len(prior))
    fitted = fit_choice(with_bias, sizes, np.concatenate(targets), np.ones(len(sizes)), prior, l2, signs)
    return fitted[:-1], len(options)


def weights(store: Store, taxonomy: Taxonomy) -> Column:
    """The stored weights; or, if there are none for today's signals, ones fitted now."""

    def read() -> Column:
        model = models.load(store, "attach")
        if (
            model
            and model.data.get("signals", signals.NAMES) == signals.NAMES
            and len(model.arrays["weights"]) == len(signals.NAMES)
        ):
            return model.arrays["weights"]
        return fit(taxonomy)[0]

    return store.cached("attach", read)


def parents(store: Store, term: Term, clicked: Collection[str], k: int, selection: Selection) -> list[Parent]:
    """The k likeliest parents. An entity that the taxonomy has is never put under itself or its descendants."""
    lang = language(term.name)
    taxonomy = read_taxonomy(store, lang)
    existing = [taxonomy.ids.index(entity_id) for entity_id in named(store, term.name) if entity_id in taxonomy.ids]
    features = signals.features(taxonomy, term, hidden=existing[0] if existing else -1)
    terms = signals.by_reason(features * weights(store, taxonomy))
    if clicked:
        item_kinds = store.value(query("ontology/kinds"), ids=list(clicked), isa=isa_relations(store))
        clicks = Counter(kind for kinds in item_kinds for kind in set(kinds))
        terms["clicks"] = CLICKS_WEIGHT * np.array([clicks[kind] / len(clicked) for kind in taxonomy.ids])
    scores = np.sum(list(terms.values()), axis=0)
    for node in existing:
        scores[taxonomy.subtree(node)] = -np.inf
    probabilities = special.softmax(scores) if np.isfinite(scores).any() else scores
    ranked = best(scores, len(scores) if selection else k).tolist()
    rows = {taxonomy.ids[row]: row for row in ranked if np.isfinite(scores[row])}
    results = []
    for parent in selection.first(store, list(rows), k):
        row = rows[parent]
        reasons = [Reason(kind, say(f"ontology.{kind}", lang), float(values[row])) for kind, values in terms.items()]
        results.append(Parent(parent, taxonomy.terms[row].name, float(scores[row]), reasons, float(probabilities[row])))
    return results


def attach(store: Store, text: str, description: str | None, k: int, selection: Selection) -> Results[Parent]:
    from kgneo.language.phrases import all_words, squashed

    if not (text := Question(text).text.strip()):
        raise InputError(message("ontology.give_term"))
    clicked = store.value(query("ontology/tagged"), id=squashed(all_words(text)))
    return Results(
        parents(store, Term(text, (description or "").encode(errors="replace").decode()), clicked, k, selection)
    )
