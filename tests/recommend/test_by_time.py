"""Tuning by time, on generated logs of a shop and of a news site."""

from dataclasses import replace

import numpy as np
import pytest

import kgneo
from kgneo.events.interactions import Interactions
from kgneo.maths.top import best_except
from kgneo.queries import query
from kgneo.recommend import blend, splitting, time_tuning
from kgneo.recommend.catalogue import WORDS, Catalogue
from kgneo.recommend.history import History
from kgneo.recommend.model import tuned_blend
from kgneo.recommend.rules import as_rule
from kgneo.recommend.signals import COLUMNS
from kgneo.recommend.task import Task, Timeline
from kgneo.recommend.terms import explain

HOUR, DAY, START = 3_600, 86_400, 1_700_000_000
SHELVES, SOLD, NEVER_SOLD, CUSTOMERS = 6, 120, 30, 130


def timeline_of(rows, action):
    """From (user, item, time)."""
    users, items, times = np.array(sorted(rows, key=lambda row: row[2])).T
    ones = np.ones(len(users), int)
    return Timeline(
        Interactions(users.astype(int), items.astype(int), 0 * ones, 1.0 * ones, ones, times * 1.0), [action]
    )


def shop_rows():
    """Each customer keeps buying three staples, and with them one thing of their shelf, the first ones most."""
    rng, rows = np.random.default_rng(0), []
    for user in range(CUSTOMERS):
        staples = rng.choice(SOLD, 3, replace=False)
        for time in START + rng.integers(200 * DAY, size=7):
            novelty = user % SHELVES + SHELVES * int(SOLD // SHELVES * rng.random() ** 2)
            rows += [(user, int(item), int(time)) for item in (*staples[rng.random(3) < 0.7], novelty)]
    return rows


def shop_catalogue(extra=lambda item: []):
    return Catalogue.of(
        (f"p{item}", [("=shelf", str(item % SHELVES)), *extra(item)]) for item in range(SOLD + NEVER_SOLD)
    )


def fitted(catalogue, timeline):
    return tuned_blend(catalogue, timeline.interactions(), timeline)


def lists(model, timeline):
    past = timeline.interactions()
    cases = splitting.cases(model.catalogue, past, past[past.users < CUSTOMERS])
    return [best_except(model.query(case.history).scores(), case.barred(model.repeats), 10) for case in cases]


@pytest.fixture(scope="module")
def shop():
    return timeline_of(shop_rows(), "purchase")


@pytest.fixture(scope="module")
def shop_model(shop):
    return fitted(shop_catalogue(), shop)


@pytest.fixture(scope="module")
def news():
    """An article comes out every hour, and is read for about three."""
    rng = np.random.default_rng(0)
    hours = rng.uniform(10, 150, 4_000)
    articles = np.maximum(hours - rng.exponential(3, len(hours)), 0).astype(int)
    return timeline_of(zip(rng.integers(200, size=len(hours)), articles, START + HOUR * hours, strict=True), "click")


def test_the_log_tells_the_task(shop, news):
    assert shop.task() == Task(30 * DAY, purchases=True, repeats=True)
    assert news.task() == Task(HOUR, purchases=False, repeats=False)
    assert replace(shop, actions=["rate"]).task() is None
    assert replace(shop, events=shop.events[shop.events.users < 50]).task() is None
    assert replace(shop, events=replace(shop.events, times=shop.events.times * np.nan)).task() is None


def test_a_cut_hides_all_that_follows_it():
    rows = [(0, 0, 1), (0, 0, 2), (0, 0, 11), (0, 1, 12), (1, 1, 12), (0, 2, 20)]
    timeline = timeline_of(rows, "purchase")
    cut = timeline.cut(10, Task(10, purchases=True, repeats=True))
    assert (cut.past.items.tolist(), cut.past.counts.tolist(), cut.past.times.tolist()) == ([0], [2], [2])
    assert (cut.targets.users.tolist(), cut.targets.items.tolist()) == ([0, 0], [0, 1])
    assert timeline.cut(10, Task(10, purchases=True, repeats=False)).targets.items.tolist() == [1]


def test_a_shop_lists_staples_and_then_the_customers_shelf(shop, shop_model):
    past, listed = shop.interactions(), lists(shop_model, shop)
    staples = past[past.counts >= 4]
    assert np.mean([item in listed[user][:5] for user, item in zip(staples.users, staples.items, strict=True)]) > 0.95
    new = [np.setdiff1d(items, past.items[past.users == user]) for user, items in enumerate(listed)]
    assert np.concatenate([items % SHELVES == user % SHELVES for user, items in enumerate(new)]).mean() > 0.9
    assert shop_model.task.rule is None


def test_news_lists_fresh_unread_articles_even_after_stray_clicks(news):
    catalogue = Catalogue.of((str(article), []) for article in range(150))
    strays = timeline_of([(200 + user, 3, START + 170 * HOUR) for user in range(3)], "click")
    with_strays = replace(news, events=news.events.followed_by(strays.events))
    model, past = fitted(catalogue, news), news.interactions()
    renewed = replace(model, statistics=blend.item_statistics(with_strays.interactions(), 150))
    for listed in (lists(model, news), lists(renewed, news)):
        assert np.mean([items[0] >= 145 for items in listed]) > 0.95
        assert not any(np.isin(items, past.items[past.users == user]).any() for user, items in enumerate(listed))


@pytest.mark.parametrize("change", ["a column that is nearly always true", "odd events"])
def test_lists_hold_still(shop, shop_model, change):
    if change == "odd events":
        odd = [(CUSTOMERS + n % 2, SOLD + n, shop.events.times[-1] + n) for n in range(10)]
        model = fitted(shop_catalogue(), timeline_of(shop_rows() + odd, "purchase"))
    else:
        model = fitted(shop_catalogue(lambda item: [("=in_stock", str(item % 50 > 0))]), shop)
    before, after = lists(shop_model, shop), lists(model, shop)
    assert np.mean([np.isin(old, new) for old, new in zip(before, after, strict=True)]) >= 0.85
    assert np.max(after) < SOLD


def test_weights_that_lose_to_a_rule_give_way_to_it(shop, monkeypatch):
    monkeypatch.setattr(time_tuning, "_fit_weights", lambda _: -blend.PRIOR_WEIGHTS[:2])
    model, past = fitted(shop_catalogue(), shop), shop.interactions()
    assert model.task.rule == "own_most_chosen"
    assert np.array_equal(model.weights, as_rule(model, model.task, "own_most_chosen").weights)
    for user, items in enumerate(lists(model, shop)):
        own = past[past.users == user]
        assert own.counts[own.items == items[0]] == own.counts.max()


def test_an_event_since_the_build_starts_a_session(shop_model):
    def query_at(time):
        items = np.array([0, 1])
        times = shop_model.now + np.array([-DAY, time])
        return shop_model.query(History.of(items, np.ones(2), times, shop_model.catalogue.rows[items]))

    assert (query_at(0).warm_row, query_at(60).warm_row) == (blend.WARM, blend.SESSION)
    assert query_at(1_000 * DAY).ages.tolist() == [31 * DAY, 0]
    assert shop_model.weights[blend.SESSION_REPEAT, COLUMNS["own_1_hour"]] < 0


def test_a_name_is_a_reason_only_where_it_is_much_alike():
    names = ["red lunch bag", "blue lunch bag", "metal sign drop your red pants", *(f"thing{n}" for n in range(9))]
    catalogue = Catalogue.of((name, [(WORDS, word) for word in name.split()]) for name in names)
    model = blend.fit(catalogue, Interactions.empty())
    asked = model.query(History.of(np.array([0]), np.ones(1), np.zeros(1), catalogue.rows[[0]]))
    alike, by_chance = explain(asked, model.candidates(np.array([1, 2])))
    assert [(term.kind, term.source) for term in alike] == [("name", 0)]
    assert [term.kind for term in by_chance] == ["other facts"]


def test_an_item_that_never_sold_is_not_called_popular(shop_model):
    weights = np.zeros_like(shop_model.weights)
    weights[:, COLUMNS["staleness"]] = -1
    model, items = replace(shop_model, weights=weights), np.array([0])
    asked = model.query(History.of(items, np.ones(1), np.array([model.now]), model.catalogue.rows[items]))
    (terms,) = explain(asked, model.candidates(np.array([SOLD])))
    assert [term.kind for term in terms] == ["untried"]


def test_a_shop_is_built_served_and_evaluated_by_time(graph, cypher):
    rows = shop_rows()
    graph.load(events=[{"user": f"u{u}", "item": f"p{i}", "action": "purchase", "time": time} for u, i, time in rows])
    assert graph.build().counts.items() >= {"predicts": "purchases", "horizon_hours": 720, "repeats": True}.items()

    def ids(**options):
        return [result.id for result in graph.recommend("u0", **options)]

    own, usual = {f"p{item}" for user, item, _ in rows if user == 0}, graph.recommend("u0")
    assert usual[0].reasons[0].text == "you have bought it before"
    assert set(ids(repeats="only", k=50)) == own
    assert own.isdisjoint(ids(repeats="never") + ids(method="ease"))
    assert not graph.recommend("nobody", repeats="only").results
    with pytest.raises(kgneo.InputError, match="never"):
        ids(repeats="sometimes")
    graph.recommend(all=True)
    written = [[item, reasons[0]] for item, _, _, reasons in cypher(query("app/recommendations"), user="u0")][:3]
    assert written == [[result.id, result.reasons[0].text] for result in usual][:3]
    figures = graph.evaluate("recommend").counts
    assert figures["best_rule"].startswith("own")
    assert figures["ndcg"] >= figures["best_rule_ndcg"] > 2 * figures["popularity_ndcg"]
    assert usual[0].id not in ids(like=usual[0].id)
    graph.record("u0", usual[0].id, action="dislike")
    assert usual[0].id not in ids(repeats="only")
    assert "disliked, returned" in graph.recommend("u0", why_not=usual[0].id).why_not.text
