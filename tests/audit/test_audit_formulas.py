import numpy as np
import pytest

from kgneo.audit import published, sampling, thresholds
from kgneo.audit.evidence import Batch, EntityText, Evidence
from kgneo.audit.signals import GRAPH_SIGNALS, REASONS
from kgneo.language.messages import entries
from kgneo.maths.intervals import wilson
from kgneo.maths.metrics import roc_auc
from kgneo.maths.scoring import GAMMA, MODELS, score
from kgneo.maths.triples import Facts, nothing_hidden


def plain(model, h, r, t):
    """The published formulas, written out."""
    (h1, h2), (r1, r2), (t1, t2) = (np.split(one, 2) for one in (h, r, t))
    return {
        "transe": lambda: -abs(h + r - t).sum(),
        "transh": lambda: -abs(h - r2 @ h * r2 + r1 - (t - r2 @ t * r2)).sum(),
        "transd": lambda: -abs(h1 + h2 @ h1 * r2 + r1 - (t1 + t2 @ t1 * r2)).sum(),
        "distmult": lambda: (h * r * t).sum(),
        "complex": lambda: ((h1 + 1j * h2) * (r1 + 1j * r2) * (t1 - 1j * t2)).sum().real,
        "simple": lambda: ((h1 * r1 * t2).sum() + (t1 * r2 * h2).sum()) / 2,
        "rotate": lambda: GAMMA - abs((h1 + 1j * h2) * (r1 + 1j * r2) - (t1 + 1j * t2)).sum(),
    }[model]()


@pytest.mark.parametrize("model", MODELS)
def test_scores_and_gradients(model):
    rng = np.random.default_rng(1)
    vectors = [rng.normal(size=size).astype(np.float32) for size in (6, 12 if model == "transh" else 6, 6)]
    gradients, exact = [np.zeros_like(one) for one in vectors], [one.astype(float) for one in vectors]
    assert score(MODELS.index(model), *vectors, np.float32(2), *gradients) == pytest.approx(
        plain(model, *exact), abs=1e-4
    )
    for which, gradient in enumerate(gradients):
        nudged = [
            [one + 1e-6 * step * (at == which) if at == which else one for at, one in enumerate(exact)]
            for step in np.eye(len(gradient))
        ]
        assert gradient / 2 == pytest.approx(
            [(plain(model, *one) - plain(model, *exact)) / 1e-6 for one in nudged], abs=1e-3
        )


@pytest.fixture(scope="module")
def clubs():
    """Three hundred entities in ten clubs, with facts only within a club."""
    rng = np.random.default_rng(0)
    heads = rng.integers(300, size=4_000)
    triples = np.column_stack([heads, rng.integers(3, size=4_000), heads // 30 * 30 + rng.integers(30, size=4_000)])
    return Facts(np.unique(triples, axis=0).astype(np.int32), 300, 3)


@pytest.mark.parametrize("method", published.METHODS)
@pytest.mark.slow
def test_each_published_method_learns(clubs, method):
    facts, corrupted = published.held_out(clubs, np.arange(len(clubs.triples)) % 10 == 0, method)
    assert roc_auc(np.append(facts, corrupted), np.arange(len(facts) + len(corrupted)) < len(facts)) > 0.75


def test_paths_equal_their_plain_twin():
    rng = np.random.default_rng(0)
    facts = Facts(np.unique(rng.integers([12, 2, 12], size=(40, 3)), axis=0).astype(np.int32), 12, 2)
    steps = [(h, 2 * r, t) for h, r, t in facts.triples.tolist()] + [
        (t, 2 * r + 1, h) for h, r, t in facts.triples.tolist()
    ]
    for h, r, t in (one for one in facts.triples.tolist() if one[0] != one[2]):
        direct = [(step, -1, -1) for a, step, b in steps if (a, b) == (h, t) and step != 2 * r]
        longer = [
            (one, m, two) for a, one, m in steps for n, two, b in steps if (a, b, m) == (h, t, n) and m not in (h, t)
        ]
        found = facts.paths(np.array([[h, r, t]], np.int32))
        assert sorted(zip(found.first, found.middle, found.second, strict=True)) == sorted(direct + longer)


def test_a_facts_evidence_is_what_it_would_be_without_the_fact(clubs):
    described, asked = [EntityText(f"e{at}", f"club{at // 30}", []) for at in range(300)], clubs.triples[100:101]
    graphs = clubs, Facts(np.delete(clubs.triples, 100, axis=0), 300, 3)
    held, absent = (Batch(Evidence(facts, described), asked, nothing_hidden(asked)) for facts in graphs)
    endings = ("values", "degree", "words lift", "words confidence", "paths")
    exact = [signal for signal in GRAPH_SIGNALS if signal.name.endswith(endings) and "usual" not in signal.name]
    assert len(exact) == 9
    for signal in exact:
        assert signal.compute(held) == pytest.approx(signal.compute(absent), rel=1e-5), signal.name


def test_every_signal_has_the_texts_of_its_reason():
    assert {f"{kind}_{side}" for kind in REASONS.values() for side in ("for", "against")} <= set(entries("audit"))


def test_thresholds():
    real, corrupted = np.array([0.9, 0.8, 0.7, 0.6, 0.35, 0.2]), np.array([0.5, 0.4, 0.3, 0.25, 0.15, 0.1])
    assert thresholds.threshold("lambda1", real, corrupted) == 0.6
    rng = np.random.default_rng(0)
    scores, corrupted = rng.normal(size=100_000) + 1.406 * (rng.random(100_000) < 0.9), rng.normal(size=100_000)
    counted = [
        np.mean(scores >= thresholds.threshold(name, scores, corrupted))
        for name in ("lambda1", "lambda1-prime", "z-score")
    ]
    assert [*counted, thresholds.Mixture(scores, corrupted).share] == pytest.approx([0.71, 0.97, 0.93, 0.9], abs=0.025)


def test_a_judged_sample_is_unbiased_and_tighter_than_a_plain_one():
    rng, ones = np.random.default_rng(0), np.ones(20_000)
    chances = rng.beta(0.9, 0.12, 20_000)
    right, groups = rng.random(20_000) < chances, sampling.strata(chances)
    sizes, shares = sampling.allocation(groups, chances, ones, 200), dict(enumerate(np.bincount(groups) / 20_000))
    samples = (
        [one for group in shares for one in rng.choice(np.flatnonzero(groups == group), sizes[group])]
        for _ in range(200)
    )
    found = np.array(
        [
            [mean, *span]
            for mean, span in (sampling.stratified(groups[one], right[one], ones[one], shares) for one in samples)
        ]
    )
    assert found[:, 0].mean() == pytest.approx(right.mean(), abs=0.004)
    assert np.mean((found[:, 1] < right.mean()) & (right.mean() < found[:, 2])) > 0.92
    assert np.mean(found[:, 2] - found[:, 1]) < 0.8 * np.diff(wilson(right.mean(), 200))[0]
