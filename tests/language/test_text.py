import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgneo.language import names, vectors
from kgneo.language.fold import fold, key, tokenize, words
from kgneo.language.words import content_words, spell_out


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("RENEE", "Renée"),
        ("ｒｅｎｅｅ", "Rene\u0301e"),
        ("spider man", "Spider-Man"),
        ("Tom  Hanks", "tom hanks"),
        ("紅樓夢", "红楼梦"),
        ("Søren Straße", "soren strasse"),
        ("Starsky & Hutch", "starsky and hutch"),
    ],
)
def test_spellings_share_a_key(first, second):
    assert key(first) == key(second)


def test_marks_that_matter_are_kept():
    assert len({key(one) for one in ("C", "C++", "C#", "1.10", "110", "*", "?")}) == 7


@given(st.text())
def test_tokens_point_at_the_text_that_they_came_from(text):
    tokens = tokenize(text)
    assert [token.text for token in tokens] == words(text)
    for token in tokens:
        assert token.text in fold(text[token.start : token.end]).replace("&", "and")


@given(st.lists(st.text(max_size=30), max_size=3), st.lists(st.text(max_size=30), max_size=3))
def test_index_keys_are_those_of_the_decoded_names(own, aliases):
    lines = names.encode(own, aliases)
    assert names.index_keys(lines) == {names.decode(line).key for line in lines}


def test_a_name_is_also_indexed_without_its_sense():
    assert names.index_keys(names.encode(["Heat (1995 film)"], ["亚瑟·叔本华"])) == {
        "heat1995film",
        "heat",
        "亚瑟叔本华",
    }


def test_identifiers_are_spelled_out():
    assert {spell_out(one) for one in ("ACTED_IN", "actedIn", "http://example.org/a#acted_in")} == {"acted in"}


def test_chinese_is_cut_into_words():
    assert content_words("红楼梦的作者是谁") == ["红楼梦", "作者"]


def test_vectors_know_related_words():
    assert vectors.vector("born") @ vectors.vector("birth") > vectors.vector("born") @ vectors.vector("genre") + 0.3
    assert vectors.rarity("film") < vectors.rarity("saxophone")
