"""The source words nothing for users itself: it takes its texts from the catalogue."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import kgneo
from kgneo.language import messages

SOURCE = Path(kgneo.__file__).parent
# Python's own errors are for programmers.
BUILT_IN_ERRORS = ("AssertionError", "AttributeError", "KeyError", "RuntimeError", "TypeError", "ValueError")
# The homes of the two languages' texts and grammars.
BILINGUAL = ("language/", "search/parsing/")


@pytest.fixture(scope="module")
def nodes():
    return [
        (path.relative_to(SOURCE).as_posix(), node)
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call | ast.Compare)
    ]


def called(node):
    return getattr(node.func, "id", None) or getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def is_literal_text(node):
    if isinstance(node, ast.BinOp):
        return is_literal_text(node.left) or is_literal_text(node.right)
    if isinstance(node, ast.IfExp):
        return is_literal_text(node.body) or is_literal_text(node.orelse)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def has_literal_error(node):
    is_ours = called(node).endswith("Error") and called(node) not in BUILT_IN_ERRORS
    return is_ours and any(map(is_literal_text, node.args))


def compares_with_chinese(node):
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
    return any(isinstance(side, ast.Constant) and side.value == "zh" for side in sides)


def test_the_checks_notice_what_they_look_for():
    def expression(text):
        return ast.parse(text, mode="eval").body

    assert has_literal_error(expression('InputError(f"No {name}.")'))
    assert has_literal_error(expression('errors.ServerError("Down. " + advice)'))
    assert not has_literal_error(expression('InputError(message("reading.no_file", path=path))'))
    assert compares_with_chinese(expression('language != "zh"'))


def test_no_error_has_a_literal_text(nodes):
    literal = [f"{path}:{node.lineno}" for path, node in nodes if has_literal_error(node)]
    assert not literal, "Put the text in kgneo/language/catalogue/, and give the error message(KEY)."


def test_no_text_is_chosen_by_comparing_the_language(nodes):
    branches = [
        f"{path}:{node.lineno}"
        for path, node in nodes
        if compares_with_chinese(node) and not path.startswith(BILINGUAL)
    ]
    assert not branches, "Put both texts in kgneo/language/catalogue/, and call say(KEY, language)."


def test_every_message_exists_and_is_given_its_fields(nodes):
    for path, node in nodes:
        key = getattr(node.args[0], "value", None) if called(node) in ("message", "say") and node.args else None
        if not isinstance(key, str) or " " in key or "." not in key:
            continue
        area, _, name = key.partition(".")
        assert name in messages.entries(area), f"{path}:{node.lineno}"
        given = {keyword.arg for keyword in node.keywords}
        for template in messages.entries(area)[name].values():
            needed = {re.split(r"[.\[]", field)[0] for _, field, _, _ in Formatter().parse(template) if field}
            assert None in given or needed <= given, f"{path}:{node.lineno}"
