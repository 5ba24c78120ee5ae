from types import SimpleNamespace

import numpy as np

from kgneo.linking import links, weights
from kgneo.linking.linking import LINK_SIGNALS
from kgneo.search import answering
from kgneo.store.neighbourhood import Slot


def test_every_signal_has_a_fitted_weight():
    advice = "Run benchmarks/fit_weights.py."
    assert set(weights.LINK) == set(LINK_SIGNALS), advice
    for fitted in weights.ANSWER.values():
        assert sorted(fitted) == sorted(answering.FEATURES), advice


def test_every_signal_of_a_link_is_shown_in_a_reason():
    assert {signal.part for signal in LINK_SIGNALS.values()} == set(links.PARTS)


def test_a_model_that_was_trained_with_other_signals_still_scores():
    stored = {"bias": 2.0, "single": 0.5, "name_length": 9.0}
    known = SimpleNamespace(answer_weights={"en": stored}, learnt={">director": {"made": 1.0}})
    options = answering.Options(None, [Slot("director")], np.ones((1, len(answering.FEATURES)), np.float32), ["made"])
    assert answering.scores(options, known, "en").tolist() == [3.5]
