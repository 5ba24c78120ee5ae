import pytest

from kgneo.language.lexicon import lexicon
from kgneo.language.quantities import read_amount, read_number
from kgneo.language.wording import statement


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("played for", "A played for B"),
        ("paid", "A paid B"),
        ("director", "A's director is B"),
        ("parents", "A's parents include B"),
        ("follows", "A follows B"),
        ("depends on", "A depends on B"),
        ("located in", "A is located in B"),
        ("directed by", "A is directed by B"),
        ("part of", "A is part of B"),
        ("has skill", "A has skill B"),
        ("starring", "A stars B"),
        ("作者", "A的作者是B"),
        ("收购", "A收购B"),
        ("位于", "A位于B"),
    ],
)
def test_a_fact_reads_as_a_sentence(name, expected):
    assert statement("A", name, "B", "en" if name.isascii() else "zh") == expected


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,500", 1500),
        ("twelve", 12),
        ("٣", 3),
        ("十万", 100_000),
        ("三千五", 3500),
        ("一百零八", 108),
        ("一九九九", 1999),
    ],
)
def test_numbers(text, number):
    assert read_number(text) == number


def test_amounts():
    assert read_amount("８-12周")[:3] == (8, 12, "周")
    assert read_amount("$1.5m").unit == ("dollar", 1e6)
    assert read_amount("210亿元").unit == ("yuan", 1e8)
    assert read_amount("1h 30min") is None


def test_the_lexicon_is_well_formed():
    entries = lexicon().entries
    sorts = {"person", "organisation", "place", "time", "number", "boolean", "thing"}
    for entry in entries.values():
        assert {entry.subject, entry.object} <= sorts, entry.name
        assert entry.wordings, entry.name
        assert all(name.removeprefix("^") in entries for name in entry.chain), entry.name
