"""Pins, boosts, burials and slots for new items."""

import pytest

from kgneo import InputError
from kgneo.recommend.placing import boosted_order


def ids(results, kind=None):
    return [result.id for result in results if kind in (None, result.reasons[0].kind)]


def test_a_boost_divides_the_rank():
    assert boosted_order([rank == 20 for rank in range(1, 31)], 5).index(19) + 1 == 4


def test_rules_move_items_and_say_so(demo):
    plain = ids(demo.recommend("ann", k=100))
    rules = {"pin": [plain[-1], "gone-404"], "boost": plain[15], "bury": plain[0]}
    placed = demo.recommend("ann", k=100, **rules)
    assert ids(placed) == [plain[-1], *plain[1:3], plain[15], *plain[3:15], *plain[16:-1], plain[0]]
    assert [placed[at].reasons[0].kind for at in (0, 3, -1)] == ["pinned", "boosted", "buried"]
    assert "gone-404" in placed.notes[0]
    scores = [result.score for result in placed]
    assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-4)
    assert scores == pytest.approx([sum(reason.value for reason in result.reasons) for result in placed])
    assert ids(demo.recommend("ann", k=3, offset=3, **rules)) == ids(placed)[3:6]
    assert "buried" in demo.recommend("ann", why_not=plain[0], **rules).why_not.text


def test_a_rule_is_a_condition_within_the_filter(demo):
    old_films = ids(demo.recommend("ann", type="film", where="year<2000"))
    placed = demo.recommend("ann", type="film", pin="year<2000", k=20, language="zh")
    assert ids(placed, "pinned") == old_films == ids(placed)[: len(old_films)]
    assert placed[0].reasons[0].text == "精选：year<2000"
    assert demo.recommend("ann", where="year>3000", bury="year<2000").drop == ["year>3000"]
    with pytest.raises(InputError, match="--new-share"):
        demo.recommend("ann", new="year>2000")


def test_new_items_count_at_once_and_get_their_share(own_demo):
    new = [f"new-{number}" for number in range(6)]
    own_demo.update(items=[{"id": item, "name": f"Inception {item}", "type": "Film"} for item in new])
    assert own_demo.recommend(like="Inception", why_not="new-0").why_not.rank
    shown = set()
    for user in ("ann", *(f"stranger {number}" for number in range(8))):
        results = own_demo.recommend(user, new_share=0.2)
        assert [at for at, result in enumerate(results, 1) if result.reasons[0].kind == "new"] == [3, 8]
        shown |= set(ids(results, "new"))
    assert 2 < len(shown) == len(shown & set(new))
