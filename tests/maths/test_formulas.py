"""Each formula against a worked example, and each kernel against a plain twin."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse, stats

from kgneo.maths import lambdamart, related, similarity, suggestion
from kgneo.maths.assignment import affordable, best_assignment
from kgneo.maths.choice import fit_choice
from kgneo.maths.pagerank import pagerank
from kgneo.maths.paths import path_factors
from kgneo.maths.top_jaccard import affordable_hub, top_jaccard, undirected

SIZE = 12
edge_lists = st.lists(st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1)), min_size=1, max_size=50)


def test_set_similarities():
    # A has the neighbours C, D and E; B has C and D; C has three neighbours and D two; there are six entities.
    assert similarity.jaccard(2, 3, 2) == approx(0.6667, abs=1e-4)
    assert similarity.pmi(2, 3, 2, 6) == approx(2)
    assert similarity.ngd(2, 3, 2, 6) == approx(0.6309, abs=1e-4)
    assert similarity.adamic_adar([3, 2, 1]).sum() == approx(2.3529, abs=1e-4)


def test_set_similarities_at_their_edges():
    assert similarity.jaccard(0, 0, 0) == similarity.pmi(0, 0, 0, 5) == similarity.ngd(0, 3, 2, 6) == 0
    assert similarity.ngd(6, 6, 6, 6) == 1
    assert similarity.ngd(1, 90, 80, 100) == 0


def test_relation_relatedness():
    assert similarity.relatedness([(1, 1)], []) == 1
    assert similarity.relatedness([], [(1, 99)]) == approx(0.02)
    assert similarity.relatedness([(1, 1), (1, 3)], [(1, 1)]) == approx(1.5)


@given(st.sets(st.integers(0, 30)), st.sets(st.integers(0, 30)))
def test_intersection(first, second):
    found = similarity.intersection(np.array(sorted(first), np.int64), np.array(sorted(second), np.int64))
    assert found.tolist() == sorted(first & second)


@given(edge_lists)
def test_pagerank_solves_its_equation(edges):
    links = np.zeros((SIZE, SIZE))
    for head, tail in edges:
        links[head, tail] += 1
    links[links.sum(1) == 0] = 1
    exact = np.linalg.solve(np.eye(SIZE) - 0.85 * (links / links.sum(1, keepdims=True)).T, np.full(SIZE, 0.15 / SIZE))
    assert np.abs(pagerank(*np.array(edges).T, SIZE) - exact).sum() < 1e-8


@given(edge_lists, st.sampled_from([3, 100]))
def test_top_jaccard_equals_its_plain_twin(edges, hub):
    sets = [{a + b - node for a, b in edges if node in (a, b) and a != b} for node in range(SIZE)]
    best, scores = top_jaccard(undirected(*np.array(edges).T, SIZE), 3, hub)
    for node, own in enumerate(sets):
        met = [other for other in range(SIZE) if other != node and any(len(sets[n]) <= hub for n in own & sets[other])]
        plain = sorted((-len(own & sets[other]) / len(own | sets[other]), other) for other in met)[:3]
        assert [(-score, other) for other, score in zip(best[node], scores[node], strict=True) if other >= 0] == plain


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 100))
def test_the_assignment_is_the_best_of_all(sizes, seed):
    rng = np.random.default_rng(seed)
    local = [rng.normal(size=size) for size in sizes]
    pairs = {(i, j): rng.normal(size=(sizes[i], sizes[j])) for i, j in itertools.combinations(range(len(sizes)), 2)}

    def total(picks):
        return sum(one[at] for one, at in zip(local, picks, strict=True)) + sum(
            pairs[i, j][picks[i], picks[j]] for i, j in pairs
        )

    assert tuple(best_assignment(local, pairs)) == max(itertools.product(*map(range, sizes)), key=total)


def test_many_mentions_keep_fewer_candidates():
    assert affordable([11] * 4) == [11] * 4
    assert 50_000 < np.prod(affordable([11] * 8)) <= 100_000


def test_choice_recovers_known_weights_and_keeps_signs():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3000, 4, 2))
    utilities = np.pad(features @ [2.0, -1.0], ((0, 0), (0, 1))) + rng.gumbel(size=(3000, 5))
    right = (utilities.argmax(1)[:, None] == np.arange(4)).ravel()
    data = sparse.csr_array(features.reshape(-1, 2)), np.full(3000, 4), right, np.ones(3000), np.zeros(2), np.ones(2)
    assert fit_choice(*data, np.zeros(2)) == approx([2, -1], abs=0.15)
    assert fit_choice(*data, np.ones(2))[1] == approx(0)


# Country = {China 4, India 3, Brazil 2, France 6}; Emerging = {China 2, India 2, Brazil 1}.
COUNTS = suggestion.Counts(np.array([[4.0, 2], [3, 2]]), np.array([6.0, 5]), np.array([15.0, 5]), 20)
OTHERS = np.array([[2.0, 1], [6, 0]])


@pytest.mark.parametrize(
    ("name", "posterior", "relevance", "entropy"),
    [
        ("naive-bayes", [0.5, 0.5], [0.4889, 0.2667], [-0.2159, 3.3349]),
        ("noisy-or", [0.5909, 0.4091], [0.4323, 0.3152], [-0.0633, 0.0982]),
    ],
)
def test_suggestion_worked_example(name, posterior, relevance, entropy):
    infer, granularity = suggestion.POSTERIORS[name], suggestion.entity_granularity(COUNTS)
    found = infer(COUNTS)
    assert found == approx(posterior, abs=1e-4)
    assert OTHERS @ suggestion.relevance_weights(COUNTS, found, granularity) == approx(relevance, abs=1e-4)
    divergences = [
        suggestion.entropy_terms(found, infer(COUNTS.plus(row, row.sum())), granularity).sum() for row in OTHERS
    ]
    assert divergences == approx(entropy, abs=1e-4)


@pytest.mark.parametrize("name", suggestion.POSTERIORS)
def test_concepts_that_are_left_out_still_count_in_the_normaliser(name):
    whole = suggestion.Counts(np.array([[4.0, 2, 3], [3, 2, 0]]), np.array([9.0, 5]), np.array([15.0, 5, 7]), 27)
    cut = suggestion.Counts(whole.examples[:, :2], whole.example_totals, whole.concept_totals[:2], 27)
    assert suggestion.POSTERIORS[name](cut) == approx(suggestion.POSTERIORS[name](whole)[:2])


def test_hitting_times():
    parents = {"China": {"Country": 4, "Emerging": 2}, "Emerging": {"Country": 1}}
    assert suggestion.hitting_times(parents, "China", ["Country", "Emerging"]) == approx([1.3333, 3], abs=1e-4)


@pytest.mark.parametrize(("path", "literal", "default"), [("AXB", 0.7301, 0.1217), ("AZXB", 2.9146, 0.1201)])
def test_path_scores(path, literal, default):
    raw = {"A": (1, 1, 0), "B": (0, 1, 1), "X": (1, 2, 1), "Z": (1, 1, 1)}
    vectors = np.array([raw[one] / np.linalg.norm(raw[one]) for one in path])
    counts = np.array([[{"A": 10, "B": 10, "X": 2, "Z": 50}[one] for one in path]])
    cosines = vectors @ vectors.T
    steps, skips = np.diag(cosines, 1)[None], np.diag(cosines, 2)[None]
    assert path_factors(counts, steps, skips, literal=True).prod() == approx(literal, abs=1e-4)
    assert path_factors(counts, steps, skips).prod() == approx(default, abs=1e-4)
    assert path_factors(counts[:, ::-1], steps[:, ::-1], skips[:, ::-1]).prod() == approx(default, abs=1e-4)


def test_co_occurrence_tests_agree_with_scipy():
    table = [[8, 12], [22, 958]]
    assert related.chi_square(8, 20, 30, 1000) == approx(stats.chi2_contingency(table, correction=False)[0])
    assert related.log_likelihood(8, 20, 30, 1000) == approx(stats.chi2_contingency(table, False, "log-likelihood")[0])
    assert related.chi_square(1, 500, 500, 1000) == 0


def test_context_model():
    lift = related.context_lift(np.array([[2], [0]]), np.array([10, 30]), np.array([0.01]), 20)
    assert lift == approx(np.log((2.2 / 30 + 0.2 / 50) / 2 / 0.01))
    assert related.context_lift(np.zeros((0, 1)), np.zeros(0), np.array([0.01]), 20) == 0


def test_lambdamart_learns_and_its_parts_add_up():
    rng = np.random.default_rng(0)
    queries = [
        lambdamart.Judged(one, (np.abs(one[:, 0]) > 1).astype(int), np.zeros(20))
        for one in rng.normal(size=(60, 20, 3))
    ]
    trees = lambdamart.Trees(lambdamart.fit(queries[:40], queries[40:50]).text)
    for query in queries[50:]:
        scores = trees.scores(query.features)
        assert query.grades[scores.argmax()] == 1
        assert np.ptp(scores - trees.contributions(query.features).sum(1)) < 1e-9


def test_hubs_that_would_cost_too_much_make_no_candidates(monkeypatch):
    star = undirected(np.zeros(500, int), np.arange(1, 501), 501)
    assert affordable_hub(star, 10_000) == 10_000
    monkeypatch.setattr("kgneo.maths.top_jaccard.STEPS", 0)
    assert affordable_hub(star, 10_000) == 499
