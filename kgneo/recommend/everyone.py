"""What is written back for Bolt apps: every user's list, and each item's most alike."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kgneo.errors import InputError
from kgneo.events.behaviour import behaviour, require_log
from kgneo.events.interactions import Interactions
from kgneo.language.fold import language
from kgneo.language.messages import message
from kgneo.maths import neighbours
from kgneo.maths.arrays import Column
from kgneo.maths.top import best_except
from kgneo.maths.vectors import Matrix, scaled
from kgneo.parallel import mapping
from kgneo.plans.selection import Selection
from kgneo.progress import progress
from kgneo.recommend import splitting, wording
from kgneo.recommend.blend import COLD, WARM, Blend
from kgneo.recommend.catalogue import PROPERTY_SLOTS, as_filter
from kgneo.recommend.model import recommender, training_data
from kgneo.recommend.request import Request
from kgneo.recommend.signals import COLUMNS
from kgneo.recommend.terms import Term, explain
from kgneo.results import Report
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.derived import Ends, Links, write_links
from kgneo.store.relations import relations
from kgneo.store.writer import writing

USERS_PER_BATCH = 250
STORED_REASONS = 3
STORED_ALIKE = 10
# The reasons are in the language of the names of the first so many items.
LANGUAGE_SAMPLE = 20
# A value that more items have counts in a similarity, but does not by itself make two items candidates. It keeps the
# number of pairs from growing with the square of the items.
COMMON_VALUE_ITEMS = 2_000


class UserList(NamedTuple):
    """`history` and `items` are rows of the catalogue, and `terms` explain each of the items."""

    likes: Interactions
    history: Column
    items: Column
    terms: list[list[Term]]


def user_lists(blend: Blend, barred: Column, k: int, interactions: Interactions) -> list[UserList]:
    """A list for each user who likes something."""
    lists = []
    for case in splitting.cases(blend.catalogue, interactions, interactions.likes()):
        query = blend.query(case.history)
        items = best_except(query.scores(), np.append(case.barred(blend.repeats), barred), k)
        lists.append(UserList(case.test, case.history.items, items, explain(query, blend.candidates(items))))
    return lists


def recommend_all(store: Store, request: Request, k: int, selection: Selection, scheduler: str | None) -> Report:
    if request != Request(language=request.language):
        raise InputError(message("recommend.all_takes_few_options"))
    require_log(store)
    notes: list[str] = []
    if (model := recommender(store, notes)) is None:
        raise InputError(message("recommend.no_likes"))
    _, interactions = training_data(store)
    users, ids = behaviour(store).users, model.items.catalogue.ids
    names = entities.names(store, sorted({*ids, *model.items.catalogue.values}), request.language or "")
    passing = set(selection.keep(store, ids)) & names.keys()
    barred = np.flatnonzero([item not in passing for item in ids])
    lang = request.language or language("".join(names.get(item, "") for item in ids[:LANGUAGE_SAMPLE]))
    words = wording.Wording(relations(store), names, lang)

    bounds = np.searchsorted(interactions.users, np.arange(0, len(users) + USERS_PER_BATCH, USERS_PER_BATCH))
    batches = [interactions[start:end] for start, end in pairwise(bounds.tolist())]
    rows, purchase = [], behaviour(store).action("purchase")
    with mapping(scheduler, threads=False) as each, progress(message("progress.recommending"), len(batches)) as advance:
        for lists in each(partial(user_lists, model.blend, barred, k), batches):
            for likes, history, items, explanations in lists:
                user, bought = likes.users[0], {ids[item] for item in likes.items[likes.actions == purchase].tolist()}
                counts = dict(zip(likes.items.tolist(), likes.counts.tolist(), strict=True))
                sources = [ids[item] for item in history.tolist()]
                for rank, (item, terms) in enumerate(zip(items.tolist(), explanations, strict=True), 1):
                    result = words.result(ids[item], terms, sources, bought)
                    texts = [reason.text for reason in result.reasons if reason.value > 0][:STORED_REASONS]
                    rows.append((users[user], result.id, rank, round(result.score, 5), texts, counts.get(item, 0)))
            advance(1)
    with writing(store) as writer:
        write_links(
            writer,
            Links.of("KG_RECOMMENDED", "KgUser", "KgEntity", rows, "kg_rank", "kg_score", "kg_reasons", "kg_count"),
        )
    return Report({"users": len({user for user, *_ in rows}), "recommendations": len(rows)}, notes=notes)


def alike_links(blend: Blend) -> Links:
    """Each item's nearest, by the weighted mean of the properties' cosines, with each property's part."""
    catalogue = blend.catalogue
    rows = scaled(catalogue.rows, by_column=np.sqrt(_property_shares(blend))[catalogue.groups])
    rare = scaled(rows, by_column=catalogue.item_counts <= COMMON_VALUE_ITEMS)
    rare.eliminate_zeros()
    first, second = neighbours.product(rare, Matrix(rare.T), STORED_ALIKE).nonzero()
    by_value = Matrix(rows[first].multiply(rows[second]))
    shape = len(first), len(catalogue.properties)
    by_property = Matrix((by_value.data, catalogue.groups[by_value.indices], by_value.indptr), shape)
    by_property.sum_duplicates()

    parts, groups = by_property.data.astype(float).round(4).tolist(), by_property.indices.tolist()
    names = [as_filter(name) for name in catalogue.properties]
    spans = list(pairwise(by_property.indptr.tolist()))
    properties = {
        "kg_score": np.array([round(sum(parts[start:end]), 4) for start, end in spans]),
        "kg_properties": [[names[group] for group in groups[start:end]] for start, end in spans],
        "kg_parts": [parts[start:end] for start, end in spans],
    }
    heads, tails = Ends("KgEntity", catalogue.ids, first), Ends("KgEntity", catalogue.ids, second)
    return Links("KG_ALIKE", heads, tails, properties)


def _property_shares(blend: Blend) -> Column:
    """(properties,) their tuned weights, averaged over warm and cold items, as shares of 1."""
    slots = [min(position, PROPERTY_SLOTS - 1) for position in range(len(blend.catalogue.properties))]
    weights = blend.weights[[WARM, COLD]].mean(0)[[COLUMNS[f"property_{slot}"] for slot in slots]]
    return np.asarray(weights / weights.sum())
