import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgneo.events.interactions import Interactions
from kgneo.maths import adversarial, click_mixture, heat, neighbours
from kgneo.maths.lambdamart import Judged
from kgneo.maths.pagerank import pagerank, xing_ghorbani
from kgneo.maths.skipgram import END, walks
from kgneo.maths.vectors import Matrix
from kgneo.recommend import pairing
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.history import History
from kgneo.recommend.methods import knowledge

HEADS, TAILS, WEIGHTS = np.array([[0, 1, 3], [0, 2, 1], [1, 2, 2], [2, 0, 1], [2, 3, 1]]).T


def test_weighted_page_ranks():
    assert pagerank(HEADS, TAILS, 4, WEIGHTS) == pytest.approx([0.2234, 0.2274, 0.3258, 0.2234], abs=1e-4)
    assert xing_ghorbani(HEADS, TAILS, 4) == pytest.approx([0.3327, 0.1814, 0.4299, 0.15], abs=1e-4)


def test_newton_cooling():
    now, rate, seen = np.ones(1), np.ones(1), []
    for rank in (10, 10, 0, 0, 0):
        now, rate = heat.cool(now, rate, np.array([rank]))
        seen.append(now[0])
    assert seen == pytest.approx([3, 9.5, 9.5, 4.9875, 1.4339], abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3), st.integers(0, 2)), unique=True, min_size=1))
def test_decayed_counts_equal_their_plain_twin(rows):
    last, earlier = {}, []
    for time, user, item in sorted(rows):
        earlier.append(last.get((user, item), -np.inf))
        last[user, item] = time
    times, _, items = np.array(sorted(rows)).T
    votes, half_lives = heat.Votes(items, times.astype(float), np.array(earlier), 3), np.array([20.0])
    plain = [sum(0.5 ** ((100 - time) / 20) for (_, own), time in last.items() if own == item) for item in range(3)]
    assert votes.advance(votes.decayed(50, half_lives), 50, 100, half_lives)[0] == pytest.approx(plain)


@pytest.mark.parametrize("shape", [(5, 9), (9, 5)])
def test_ease_equals_its_closed_form(shape):
    likes = (np.random.default_rng(0).random(shape) < 0.6).astype(np.float32)
    inverse = np.linalg.inv(likes.T @ likes + 2 * np.eye(shape[1]))
    assert neighbours.ease(Matrix(likes), 2, 99).toarray() == pytest.approx(
        np.eye(shape[1]) - inverse / np.diag(inverse), abs=1e-5
    )


def test_ease_example():
    likes = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1]], np.float32)
    assert likes[0] @ neighbours.ease(Matrix(likes), 1, 4) == pytest.approx([0.5385, 0.5385, 0.4615, 0], abs=1e-4)


def test_a_pruned_product_keeps_each_rows_best():
    rows = np.random.default_rng(0).random((30, 8)).astype(np.float32)
    plain = rows @ rows.T * (1 - np.eye(30))
    plain[plain < np.sort(plain)[:, [-4]]] = 0
    assert neighbours.product(Matrix(rows), Matrix(rows.T), 4).toarray() == pytest.approx(plain, abs=1e-5)


def test_vector_space_example():
    films = {"m1": "abx", "m2": "acx", "m3": "bcy", "m4": "cdy"}
    catalogue = Catalogue.of(
        (one, [(">actor", a), (">actor", b), (">director", c)]) for one, (a, b, c) in films.items()
    )
    history = History.of(np.array([0, 3]), np.array([1.0, -1]), np.zeros(2), catalogue.rows[[0, 3]])
    assert knowledge.vsm(catalogue, Interactions.empty())(history).scores[1:3] == pytest.approx(
        [0.3938, -0.1062], abs=1e-4
    )


def test_path_sim():
    assert knowledge.path_sim(Matrix(np.float32([[1, 1, 0], [1, 0, 0], [0, 0, 1]])), 3).toarray()[0] == pytest.approx(
        [0, 2 / 3, 0]
    )


def test_complement_example():
    def rows(*events):
        users, items, times = np.array(events).T
        return pairing.SessionEvents(users << 32, items, times.astype(float))

    buys = rows((0, 0, 2), (1, 0, 2), (2, 0, 2), (0, 1, 3), (1, 1, 3), (3, 1, 3))
    p, q, _ = pairing.copurchase(0, buys, rows(*((user, 0, 1) for user in range(4))), 2)
    assert (p[1], q[1]) == pytest.approx((0.6667, 0.2887), abs=1e-4)


def test_walks_follow_weights_and_stop_at_sinks():
    tokens = walks(Matrix(np.float32([[0, 3, 1], [0, 0, 0], [0, 0, 0]])), 4_000, 5, np.random.default_rng(0)).reshape(
        -1, 3
    )
    assert (tokens[:, [0, 2]] == [0, END]).all()
    assert np.mean(tokens[:, 1] == 1) == pytest.approx(0.75, abs=0.03)


def test_em_finds_generated_classes_and_never_falls():
    rng = np.random.default_rng(0)
    features = np.column_stack([np.ones(4_000), rng.normal(size=(4_000, 3))])
    clicked = (rng.logistic(size=4_000) < 3 * np.where(features[:, 1] > 0, features[:, 2], features[:, 3])).astype(
        float
    )
    found, trace = click_mixture.fit(features[:, :2], features, clicked, 2)
    assert (np.diff(trace) > -1e-6).all()
    active = found.gates[1].argmax()
    assert (found.weights[2:, active].argmax(), found.weights[2:, 1 - active].argmax()) == (0, 1)


@pytest.mark.parametrize("pairwise", [False, True])
def test_irgan_learns_to_rank_and_explains_itself(pairwise):
    tables = np.random.default_rng(0).normal(size=(40, 8, 3))
    queries = [Judged(one, (one[:, 1] == one[:, 1].max()).astype(int), np.zeros(8)) for one in tables]
    network = adversarial.fit(queries[:25], queries[25:30], pairwise)
    assert np.mean([one.grades[network.scores(one.features).argmax()] for one in queries[30:]]) >= 0.7
    assert np.ptp(network.contributions(tables[0]).sum(1) - network.scores(tables[0])) < 1e-9
