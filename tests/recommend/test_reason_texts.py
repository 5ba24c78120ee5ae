"""The words of a reason follow from the catalogue alone."""

from kgneo.language.messages import entries
from kgneo.recommend.terms import NO_SOURCE, Term
from kgneo.recommend.wording import Wording


def text_of(kind, value):
    return Wording(None, {}, "en").result("item", [Term(kind, value, NO_SOURCE)], []).reasons[0].text


def test_a_kind_has_its_own_text_against_an_item_if_the_catalogue_has_one(monkeypatch):
    monkeypatch.setitem(entries("recommend"), "reason_keen", {"en": "people are keen"})
    assert text_of("keen", -1) == "people are keen"

    monkeypatch.setitem(entries("recommend"), "reason_keen_against", {"en": "people are lukewarm"})
    assert text_of("keen", -1) == "people are lukewarm"
    assert text_of("keen", 1) == "people are keen"
