import pickle
from string import Formatter

import pytest

from kgneo.language import messages
from kgneo.language.messages import message, translate


def fields(template):
    return {field for _, field, _, _ in Formatter().parse(template) if field}


@pytest.mark.parametrize("area", sorted(path.stem for path in messages.CATALOGUE.glob("*.toml")))
def test_every_message_has_both_languages_and_the_same_fields(area):
    for name, texts in messages.entries(area).items():
        assert set(texts) == set(messages.LANGUAGES), name
        assert fields(texts["en"]) == fields(texts["zh"]), name


def test_a_message_is_english_until_it_is_translated():
    note = pickle.loads(pickle.dumps(message("search.unused_words", words="{x}")))
    assert note == "These words could not be used: {x}."
    assert translate(note, "zh") == "这些词没能用上：{x}。"
    assert translate("plain text", "zh") == "plain text"
