"""`attach`: where a new term belongs in the taxonomy. The taxonomy's own edges teach the model."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
from scipy import sparse, special

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.linking.question import Question
from kgneo.linking.resolve import named
from kgneo.maths.arrays import Column
from kgneo.maths.choice import fit_choice
from kgneo.maths.top import best
from kgneo.ontology.taxonomy import FEATURES, PRIOR, WEIGHTS, Taxonomy, Term
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Parent, Reason, Results
from kgneo.store import entities, models
from kgneo.store.connection import Store
from kgneo.store.relations import isa_relations, tokens

EXAMPLES, RIVALS = 1_500, 300
LEAST_EXAMPLES = 30
CLICKS_WEIGHT = 8.0
_TEXTS = {
    "lexical": ("how the two are spelled", "两者的字面关系"),
    "description": ("what the description says it is", "描述中的定义"),
    "semantic": ("how near the two are in meaning", "两者的语义相近程度"),
    "structural": ("how like the parent's other children it is", "与该父类的其他子类是否相像"),
    "clicks": ("people who search for it click this kind of thing", "搜索它的人点击的是这一类条目"),
}


def taxonomy(store: Store, lang: str) -> Taxonomy:
    """Every entity in an isA fact, or that stands for a type. Past the limit, those with most children."""

    def read() -> Taxonomy:
        edges = store.value(query("ontology/isa"), isa=isa_relations(store))
        counts: dict[str, int] = defaultdict(int)
        for child, parent in edges:
            counts[parent], counts[child] = counts[parent] + 1, counts[child]
        wanted = sorted(counts, key=lambda one: (-counts[one], one))[: limits.TAXONOMY_TERMS]
        found = entities.read(store, sorted({*wanted, *tokens(store)["types"]}))
        if not found:
            raise InputError("The graph has no taxonomy: no isA facts. Load some, naming their relation with --isa.")
        ids = sorted(found)
        numbers = {one: at for at, one in enumerate(ids)}
        pairs = sorted(
            {(numbers[child], numbers[parent]) for child, parent in edges if child in numbers and parent in numbers}
        )
        return Taxonomy(
            ids,
            [
                Term(
                    found[one].name(lang),
                    found[one].description(lang),
                    found[one].texts("name") + found[one].texts("aliases"),
                )
                for one in ids
            ],
            np.array(pairs, int).reshape(-1, 2),
        )

    if ("taxonomy", lang) not in store.live:
        store.live["taxonomy", lang] = read()
    known: Taxonomy = store.live["taxonomy", lang]
    return known


def fit(known: Taxonomy) -> tuple[Column, int]:
    """The weights, and how many terms taught them.

    Each is placed with its own edges hidden, one in five undescribed.
    """
    rng, rows, rights = np.random.default_rng(0), [], []
    for at, node in enumerate(rng.permutation(np.unique(known.edges[:, 0]))[:EXAMPLES].tolist()):
        term = known.terms[node]
        features = known.features(Term(term.name) if at % 5 == 4 else term, node)
        right, rough = np.isin(np.arange(len(features)), known.edges[known.edges[:, 0] == node, 1]), features @ WEIGHTS
        rough[known.below(node)] = -np.inf
        kept = np.union1d(np.flatnonzero(right), best(rough, RIVALS))
        kept = kept[np.isfinite(rough[kept])]
        if right[kept].any():
            rows.append(features[kept] - features[kept].mean(0))
            rights.append(right[kept])
    if len(rows) < LEAST_EXAMPLES:
        return WEIGHTS, len(rows)
    # A constant keeps "none of these" out of the running.
    stacked, prior = np.pad(np.vstack(rows), ((0, 0), (0, 1)), constant_values=1), np.append(WEIGHTS, 20)
    sizes, ones = np.array(list(map(len, rights))), np.ones(len(prior))
    return fit_choice(
        sparse.csr_array(stacked), sizes, np.concatenate(rights), np.ones(len(sizes)), prior, ones, 0 * ones
    )[:-1], len(rows)


def weights(store: Store, known: Taxonomy) -> Column:
    """The stored ones; or, with none, ones fitted now."""
    return store.cached(
        "attach", lambda: model.arrays["weights"] if (model := models.load(store, "attach")) else fit(known)[0]
    )


def parents(store: Store, term: Term, clicked: Collection[str], k: int, selection: Selection) -> list[Parent]:
    """An entity that the taxonomy has already is never put under itself or its descendants."""
    lang = language(term.name)
    known = taxonomy(store, lang)
    own = [known.ids.index(one) for one in named(store, term.name) if one in known.ids]
    terms = known.features(term, own[0] if own else -1) * weights(store, known)
    parts = {part: terms[:, [FEATURES.index(name) for name in names]].sum(1) for part, names in PRIOR.items()}
    if clicked:
        kinds = [
            one
            for own_kinds in store.value(query("ontology/kinds"), ids=list(clicked), isa=isa_relations(store))
            for one in set(own_kinds)
        ]
        parts["clicks"] = CLICKS_WEIGHT * np.array([kinds.count(one) / len(clicked) for one in known.ids])
    scores = np.sum(list(parts.values()), axis=0)
    for node in own:
        scores[known.below(node)] = -np.inf
    chances = special.softmax(scores) if np.isfinite(scores).any() else scores
    rows = {
        known.ids[at]: at for at in best(scores, len(scores) if selection else k).tolist() if np.isfinite(scores[at])
    }
    return [
        Parent(
            one,
            known.terms[rows[one]].name,
            float(scores[rows[one]]),
            [Reason(part, _TEXTS[part][lang == "zh"], float(values[rows[one]])) for part, values in parts.items()],
            float(chances[rows[one]]),
        )
        for one in selection.first(store, list(rows), k)
    ]


def attach(store: Store, text: str, description: str | None, k: int, selection: Selection) -> Results[Parent]:
    from kgneo.language.phrases import all_words, squashed

    if not (text := Question(text).text.strip()):
        raise InputError("Give the term to attach.")
    clicked = store.value(query("ontology/tagged"), id=squashed(all_words(text)))
    return Results(
        parents(store, Term(text, (description or "").encode(errors="replace").decode()), clicked, k, selection)
    )
