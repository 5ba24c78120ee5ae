"""The blend against a plain twin, and its reasons against its scores. The data is generated."""

import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from kgneo.events.interactions import Interactions
from kgneo.recommend import blend, signals, splitting, tuning
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.history import DISLIKES, LIKES, RECENT_LIKES, History
from kgneo.recommend.signal_kinds import FactSignal, Group, RepeatSignal
from kgneo.recommend.signals import COLUMNS, SIGNALS
from kgneo.recommend.terms import explain
from kgneo.recommend.wording import reason_text

ITEMS, WARM_ITEMS, HOUR = 30, 24, 3_600


@pytest.fixture(scope="module")
def catalogue():
    rng = random.Random(0)
    return Catalogue.of(
        (
            f"item{item}",
            [(">genre", f"g{item % 3}"), *((">actor", f"a{rng.randrange(12)}") for _ in range(rng.randint(1, 3)))],
        )
        for item in range(ITEMS)
    )


@pytest.fixture(scope="module")
def interactions():
    """Each user mostly likes one genre. Nobody has met the last six items."""
    rng, rows = random.Random(0), []
    for user in range(80):
        for item in rng.sample(range(WARM_ITEMS), 14):
            is_like = rng.random() < (0.9 if item % 3 == user % 3 else 0.2)
            rows.append(
                (user, item, 0, rng.choice((0.8, 1.0)) if is_like else -0.6, 1 + user % 2, rng.uniform(0, 300 * HOUR))
            )
    return splitting.by_user_and_time(Interactions(*map(np.array, zip(*rows, strict=True))))


@pytest.fixture(scope="module")
def model(catalogue, interactions):
    """With random weights, so that no signal hides behind a prior of 0, and the rows differ."""
    return blend.fit(catalogue, interactions, np.random.default_rng(0).normal(size=(len(blend.ROWS), len(SIGNALS))))


def history_of(catalogue, weights):
    items = np.array(list(weights))
    history = History.of(
        items,
        np.array(list(weights.values())),
        (290.0 + np.arange(len(items))) * HOUR,
        catalogue.rows[items],
        1 + items % 4,
    )
    history.stated = {int(history.values[-1]): -1.0}
    return history


HISTORIES = {"long": {0: 1, 3: 0.8, 7: -0.6, 6: 1, 26: 1, 9: 1, 12: 0.8}, "short": {4: 1, 5: -1}, "cold": {27: 1}}


def plain_features(model, interactions, history, item):
    """Each signal for one item, by loops over the history and the log."""
    catalogue, facts = model.catalogue, model.catalogue.rows.toarray()
    past = list(zip(history.items, history.views, strict=True))
    rows = [
        (weight, time)
        for other, weight, time in zip(interactions.items, interactions.weights, interactions.times, strict=True)
        if other == item
    ]
    like_times = [time for weight, time in rows if weight > 0]
    now = interactions.likes().times.max()

    def neighbours(matrix, view):
        total = sum(model.matrices[matrix][source, item] * views[view] for source, views in past)
        return 2 * math.log(1 + 15 * max(total, 0))

    def cosines(view, columns=slice(None)):
        return sum(views[view] * facts[source, columns] @ facts[item, columns] for source, views in past)

    def decayed(half_life):
        return math.log(1 + sum(0.5 ** ((now - time) / half_life) for time in like_times))

    *predicted_factors, predicted_popularity = facts[item] @ model.content_projection

    def factors(view):
        return sum(views[view] * model.item_factors[source] @ predicted_factors for source, views in past)

    def direction(vector):
        return vector / (np.linalg.norm(vector) + 1e-6)

    def newness(half_life):
        return 0.5 ** ((now - min(like_times, default=now)) / half_life) * len(like_times) / (len(like_times) + 3)

    likes = interactions.likes()
    ages = [
        time - likes.times[likes.items == other].min() for other, time in zip(likes.items, likes.times, strict=True)
    ]
    taste = sum(views[LIKES] * direction(model.item_factors[source]) for source, views in past)
    own = {signal.name: 0 for signal in SIGNALS if isinstance(signal, RepeatSignal)}
    for position in np.flatnonzero((history.items == item) & (history.weights > 0)):
        count, age = history.counts[position], model.now - history.times[position]
        own = {
            "had_before": 1,
            "own_count": math.log(count),
            "own_share": count / max(history.counts),
            "own_weight": history.weights[position],
            "own_habit": math.log(count) * 0.5 ** (age / (720 * HOUR)),
            "user_breadth": -math.log(len(past)),
            "user_loyalty": (sum(history.counts > 1) + 0.5) / (len(past) + 2),
            "user_absence": math.log(1 + (model.now - max(history.times)) / (720 * HOUR)),
        }
        for name, hours in {"1_hour": 1, "1_day": 24, "7_days": 168, "30_days": 720, "120_days": 2880}.items():
            own[f"own_{name}"] = 0.5 ** (age / (hours * HOUR))

    warm_likes = sum(source < WARM_ITEMS and views[LIKES] > 0 for source, views in past)
    return warm_likes, {
        "ease": neighbours("ease", LIKES),
        "ease_recent": neighbours("ease", RECENT_LIKES),
        "cosine": neighbours("cosine", LIKES),
        "cosine_recent": neighbours("cosine", RECENT_LIKES),
        "cosine_disliked": neighbours("cosine", DISLIKES),
        "audience": neighbours("audience", LIKES),
        "transitions": neighbours("transitions", LIKES),
        "transitions_recent": neighbours("transitions", RECENT_LIKES),
        "newcomer_popularity": math.log(1 + len(like_times)) / (1 + warm_likes),
        "popularity": math.log(1 + len(like_times)),
        "popularity_6_hours": decayed(6 * HOUR),
        "popularity_7_days": decayed(7 * 24 * HOUR),
        "popularity_20_minutes": decayed(HOUR / 3),
        "popularity_1_hour": decayed(HOUR),
        "popularity_1_day": decayed(24 * HOUR),
        "popularity_30_days": decayed(720 * HOUR),
        "newness_1_day": newness(24 * HOUR),
        "newness_30_days": newness(720 * HOUR),
        "staleness": math.log(1 + (now - max(like_times, default=now)) / (np.median(ages) / 16)),
        "repeat_rate": sum(likes.counts[likes.items == item] > 1) / (len(like_times) + 5),
        "factor_cosine": direction(model.item_factors[item]) @ direction(taste),
        **own,
        "approval": math.log((len(like_times) + 3) / (len(rows) + 3)),
        "bias": 1,
        "predicted_popularity": predicted_popularity,
        "fact_count": math.log(
            1 + sum(np.count_nonzero(facts[:, value]) <= ITEMS / 2 for value in facts[item].nonzero()[0])
        ),
        **{f"property_{slot}": cosines(LIKES, catalogue.groups == slot) for slot in range(16)},
        "facts_recent": cosines(RECENT_LIKES),
        "facts_disliked": cosines(DISLIKES),
        "factors": 10 * factors(LIKES),
        "factors_recent": 100 * factors(RECENT_LIKES),
        "stated_preference": sum(sign * facts[item, value] for value, sign in history.stated.items()),
    }


@pytest.mark.parametrize("name", HISTORIES)
def test_features_and_scores_match_a_plain_twin(catalogue, interactions, model, name):
    history = history_of(catalogue, HISTORIES[name])
    query = model.query(history)
    features, scores = query.features(model.all_items), query.scores()
    for item in range(0, ITEMS, 2):
        warm_likes, plain = plain_features(model, interactions, history, item)
        assert dict(zip(COLUMNS, features[item], strict=True)) == pytest.approx(plain, abs=1e-5)
        row = blend.SHORT_HISTORY if warm_likes <= 3 else blend.WARM
        row = row if item < WARM_ITEMS else blend.COLD
        weights = model.weights[blend.REPEAT if plain["had_before"] else row]
        assert scores[item] == pytest.approx(sum(weights[COLUMNS[key]] * plain[key] for key in plain), abs=1e-4)


@pytest.mark.parametrize("name", HISTORIES)
@pytest.mark.parametrize("groups", [Group.ALL, Group.CONTENT])
def test_reasons_add_up_to_the_score(catalogue, model, name, groups):
    query, items = model.query(history_of(catalogue, HISTORIES[name])), np.array([29, 2, 15, 8, 24, 6])
    totals = [sum(term.value for term in terms) for terms in explain(query, model.candidates(items), groups)]
    popular = [signal.reason in ("popularity", "recency") for signal in SIGNALS]
    average = query.features(model.all_items, groups)[:WARM_ITEMS].mean(0) @ (model.weights[query.warm_row] * popular)
    assert totals == pytest.approx(query.scores(groups=groups)[items] - average, abs=1e-4)


def test_an_unknown_item_scores_as_a_cold_one_with_its_facts(catalogue, model):
    query = model.query(history_of(catalogue, HISTORIES["long"]))
    assert query.scores(model.candidates(np.array([-1]), catalogue.rows[[28]])) == pytest.approx(
        query.scores()[[28]], abs=1e-5
    )


def test_views_of_a_history(catalogue):
    history = History.of(np.arange(3), np.array([1, -1, 1.0]), np.array([5, 6, 7.0]), catalogue.rows[:3])
    assert pytest.approx(np.array([[0.7071, 0, 0.7071], [3 / 7, 0, 4 / 7], [0, 1, 0]]), abs=1e-4) == history.views.T


def test_the_last_fifth_of_the_likes_is_held_out_with_all_that_follows(interactions):
    train, test = splitting.hold_out(interactions, 1_000, 40)
    likes = Counter(interactions.likes().users.tolist())
    assert Counter(test.users.tolist()) == {user: math.ceil(count / 5) for user, count in likes.items() if count > 1}
    assert all(train.times[train.users == user].max() < time for user, time in zip(test.users, test.times, strict=True))


def test_tuning_keeps_to_the_bounds(catalogue, interactions):
    weights = tuning.tune(catalogue, interactions)
    assert not np.allclose(weights, blend.PRIOR_WEIGHTS)
    for signal, tuned in zip(SIGNALS, weights.T, strict=True):
        lower, upper = signal.bounds or (signal.prior, signal.prior)
        assert lower - 1e-9 <= tuned.min() <= tuned.max() <= upper + 1e-9, signal.name


def test_every_signal_has_its_own_name_and_a_reason():
    assert len(COLUMNS) == len(SIGNALS)
    for signal in SIGNALS:
        if not isinstance(signal, FactSignal):
            assert reason_text(signal.reason, "en", source="X") != reason_text(signal.reason, "zh", source="X")


def test_the_version_follows_the_list_of_signals(monkeypatch):
    first, *rest = SIGNALS
    versions = set()
    for changed in (SIGNALS, rest, [*rest, first], [replace(first, name="x"), *rest], [replace(first, prior=9), *rest]):
        monkeypatch.setattr(signals, "SIGNALS", changed)
        versions.add(signals.version())
    assert len(versions) == 5
