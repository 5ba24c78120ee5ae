"""What is written back for Bolt apps: every user's list, and each item's most alike."""

from functools import partial
from itertools import pairwise

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.interactions import Interactions
from kgneo.language.fold import language
from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.vectors import Matrix, scaled
from kgneo.parallel import mapping
from kgneo.plans.selection import Selection
from kgneo.progress import progress
from kgneo.recommend import tuning, wording
from kgneo.recommend.blend import BY_PROPERTY, Blend
from kgneo.recommend.model import recommender, training_data
from kgneo.recommend.recommend import Request, top
from kgneo.recommend.terms import Term, blend_terms
from kgneo.results import Report
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.derived import Ends, Links, write_links
from kgneo.store.relations import relations
from kgneo.store.writer import writing

USERS_AT_ONCE = 250
REASONS = 3
ALIKE = 10
# A value that more items have counts in a likeness, but does not by itself make two items candidates.
COMMON = 2_000


def lists(
    blend: Blend, barred: Column, k: int, tastes: Interactions
) -> list[tuple[int, Column, Column, list[list[Term]]]]:
    """For each user who likes something: their history's items, their list, and its terms."""
    found = []
    for history, seen, own in tuning.histories(blend.catalogue, tastes, tastes[tastes.weights > 0]):
        signals = blend.behaviour(history)
        items = top(blend.scores(history, signals), np.append(seen, barred), k)
        terms = blend_terms(blend, history, signals, items, blend.catalogue.rows[items])
        found.append((int(own.users[0]), history.items, items, terms))
    return found


def recommend_all(store: Store, request: Request, k: int, selection: Selection, scheduler: str | None) -> Report:
    if request != Request(language=request.language):
        raise InputError("--all writes every user's default list. It takes only -k, --language and the filter.")
    require_log(store)
    notes: list[str] = []
    if (model := recommender(store, notes)) is None:
        raise InputError("No event shows interest in an item, so there is nobody to recommend to.")
    (_, tastes), users, ids = training_data(store), behaviour(store).users, model.items.catalogue.ids
    names = entities.names(store, sorted({*ids, *model.items.catalogue.values}), request.language or "")
    passing = set(selection.keep(store, ids)) & names.keys()
    barred = np.flatnonzero([one not in passing for one in ids])
    words = wording.Wording(
        relations(store), names, request.language or language("".join(names.get(one, "") for one in ids[:20]))
    )
    bounds = np.searchsorted(tastes.users, np.arange(0, len(users) + USERS_AT_ONCE, USERS_AT_ONCE)).tolist()
    parts = [tastes[start:end] for start, end in pairwise(bounds)]
    rows = []
    with mapping(scheduler, threads=False) as each, progress("Recommending", len(parts)) as advance:
        for found in each(partial(lists, model.blend, barred, k), parts):
            for user, history, items, terms in found:
                sources = [ids[one] for one in history.tolist()]
                for rank, (item, own) in enumerate(zip(items.tolist(), terms, strict=True), 1):
                    result = words.result(ids[item], own, sources)
                    texts = [one.text for one in result.reasons if one.value > 0][:REASONS]
                    rows.append((users[user], result.id, rank, round(result.score, 5), texts))
            advance(1)
    with writing(store) as writer:
        write_links(writer, Links.of("KG_RECOMMENDED", "KgUser", "KgEntity", rows, "kg_rank", "kg_score", "kg_reasons"))
    return Report({"users": len({row[0] for row in rows}), "recommendations": len(rows)}, notes=notes)


def alike_links(blend: Blend) -> Links:
    """The weighted mean of the properties' cosines, with each property's part."""
    catalogue = blend.catalogue
    weights = blend.weights[:2, BY_PROPERTY].mean(0)[
        np.minimum(np.arange(len(catalogue.properties)), catalogue.slots.max(initial=0))
    ]
    rows = (
        scaled(catalogue.rows, by_column=np.sqrt(weights / weights.sum())[catalogue.groups])
        if len(weights)
        else catalogue.rows
    )
    rare = scaled(rows, by_column=np.diff(catalogue.by_value.indptr) <= COMMON)
    rare.eliminate_zeros()
    first, second = neighbours.product(rare, Matrix(rare.T), ALIKE).nonzero()
    shared = Matrix(rows[first].multiply(rows[second]))
    parts = Matrix(
        (shared.data, catalogue.groups[shared.indices], shared.indptr), (len(first), len(catalogue.properties))
    )
    parts.sum_duplicates()
    values, groups, bounds = parts.data.astype(float).round(4).tolist(), parts.indices.tolist(), parts.indptr.tolist()
    shown = [catalogue.shown(name) for name in catalogue.properties]
    spans = list(pairwise(bounds))
    properties = {
        "kg_score": np.array([round(sum(values[start:end]), 4) for start, end in spans]),
        "kg_properties": [[shown[group] for group in groups[start:end]] for start, end in spans],
        "kg_parts": [values[start:end] for start, end in spans],
    }
    return Links(
        "KG_ALIKE", Ends("KgEntity", catalogue.ids, first), Ends("KgEntity", catalogue.ids, second), properties
    )
