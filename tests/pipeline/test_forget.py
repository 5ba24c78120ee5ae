"""A `forget` that is cut off is finished by running it again."""

import pytest

from kgneo import NotFoundError
from kgneo.pipeline import forget
from kgneo.queries import query
from kgneo.store import models
from kgneo.store.writer import Writer

START = 1_700_000_000
WITHOUT = ("KgGraph", "KgLock", "KgLog", "KgModel")


class CutOffError(Exception):
    pass


def cut_off(*_, **__):
    raise CutOffError


def load_log(graph):
    events = [{"user": "gone", "item": item, "time": START} for item in ("a", "orders/gone")]
    events += [{"user": user, "item": item, "time": START + 100} for user in ("ann", "bo") for item in "ab"]
    graph.load(events=events)
    graph.build()


@pytest.mark.parametrize("choice", [{"user": "gone"}, {"before": START + 1}])
def test_a_forget_that_was_cut_off_after_any_deletion_is_finished(suite, graph, snapshot, monkeypatch, choice):
    load_log(graph)
    graph.forget(**choice, yes=True)
    unbroken = snapshot(graph, WITHOUT)
    load_log(suite.empty())
    commit = Writer._commit
    for last in (
        "pipeline/begin_forget",
        "loading/load/delete_entities",
        "events/delete_blocks",
        "events/delete_users",
    ):

        def commit_and_die(writer, step, statements, last=last):
            commit(writer, step, statements)
            if query(last) in [text for text, _ in statements]:
                raise CutOffError

        with monkeypatch.context() as patch, pytest.raises(CutOffError):
            patch.setattr(Writer, "_commit", commit_and_die)
            graph.forget(**choice, yes=True)
        assert "Run it again" in graph.status().notes[0]
    assert graph.forget(**choice, yes=True).counts["users forgotten"] == 1
    assert snapshot(graph, WITHOUT) == unbroken
    assert not graph.status().stale
    with pytest.raises(NotFoundError):
        graph.forget(user="gone", yes=True)


def test_a_model_that_a_cut_off_forget_dropped_is_trained_by_the_next(own_demo):
    own_demo.train("embed", method="bge")
    with pytest.raises(CutOffError):
        forget.forget(own_demo.store, ["ann"], None, True, cut_off)
    assert "embed" not in own_demo.status().models
    own_demo.forget(user="ann", yes=True)
    assert models.load(own_demo.store, "embed").data["method"] == "bge"
