"""Every example that names the demo is run on it, page by page and in order, and checked for what it prints.

An example says what it prints in a comment: `# → 1 Interstellar … Science fiction`. Those pieces must come in that
order, with any run of spaces counted as one.
"""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import kgneo
from kgneo.cli import cli

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python|cypher)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXPECTED = re.compile(r"(?:#|//)[^→\n]*→ (.+)")


def examples(page):
    """The kind and the text of each example: a block of code, or one line of a shell's."""
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind != "sh":
            yield kind, text
            continue
        for line in text.splitlines():
            if shlex.split(line, comments=True)[-2:] == ["--graph", "demo"]:
                yield kind, line


def promised(example):
    return [piece.strip() for comment in EXPECTED.findall(example) for piece in comment.split("…")]


def shows(printed, pieces):
    return re.search(".*".join(map(re.escape, pieces)), " ".join(printed.split())) is not None


PAGES = [page for page in sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))) if any(examples(page))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_they_say(page, own_demo, credentials, cypher, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("uri", "username", "password"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(credentials, name))
    connect = kgneo.connect
    monkeypatch.setattr(kgneo, "connect", lambda _=None, **options: connect(**options))
    wrong = []
    for kind, example in examples(page):
        if kind == "sh":
            result = CliRunner().invoke(cli, shlex.split(example, comments=True)[1:-2], catch_exceptions=False)
            assert result.exit_code == 0, (example, result.stderr)
            printed = result.stdout
        elif kind == "python":
            exec(example, {})
            printed = capsys.readouterr().out
        else:
            printed = str(cypher(example))
        if not shows(printed, promised(example)):
            wrong.append(f"{example}\nprinted:\n{printed}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_says_what_it_prints(page):
    silent = [example for _, example in examples(page) if not promised(example)]
    assert not silent, "End each with a comment such as `# → what it prints`."


def test_an_example_that_prints_something_else_fails():
    pieces = promised("kgneo recommend --like Inception  # with reasons → 1 Interstellar … genre")
    assert shows("1  Interstellar  same genre\n2  Dunkirk", pieces)
    assert not shows("1  Dunkirk  same genre\n2  Interstellar", pieces)


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
