import pickle
from string import Formatter

import pytest

from kgneo.errors import InputError
from kgneo.ingest.columns import Kind
from kgneo.ingest.tables import open_table
from kgneo.language import messages
from kgneo.language.messages import join, message, translate
from kgneo.language.preference import preferred_language

ROLES = ("head", "relation", "tail")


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


def test_errors_and_joined_texts_stay_translatable():
    fault = InputError(message("reading.cell_is_empty", what="id"))
    rows = join("\n", [message("common.at", place=message("common.line", origin="a.csv", line=2), text=fault)])
    error = pickle.loads(pickle.dumps(InputError(rows)))
    assert str(error) == "a.csv, line 2: the id is empty."
    assert translate(error, "zh") == "a.csv 第 2 行：id 为空。"


def test_a_bad_row_is_reported_in_chinese(tmp_path):
    path = tmp_path / "facts.csv"
    path.write_text("head,relation,tail\na,b,c\na,b,c,d\n")
    table = open_table(path, Kind("facts", {role: role for role in ROLES}, ROLES))
    with pytest.raises(InputError) as refusal:
        table.each(lambda cells: None)
    assert f"{path} 第 3 行：有 4 个单元格" in translate(refusal.value, "zh")
    assert "没有写入任何内容" in translate(refusal.value, "zh")


@pytest.mark.parametrize(
    ("tags", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh"),
        ("en-GB, zh", "en"),
        ("fr, ZH-tw", "zh"),
        ("zh_CN.UTF-8", "zh"),
        ("C", "en"),
        ("", "en"),
    ],
)
def test_the_preferred_language_is_the_first_that_is_spoken(tags, language):
    assert preferred_language(tags) == language
