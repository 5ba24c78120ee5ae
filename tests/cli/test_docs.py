"""Every example that names the demo is run on it, page by page and in order."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import kgneo
from kgneo.cli import cli

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python|cypher)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "sh":
            commands = (shlex.split(line, comments=True) for line in text.splitlines())
            yield from ((kind, words[1:-2]) for words in commands if words[-2:] == ["--graph", "demo"])
        else:
            yield kind, text


PAGES = [page for page in sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))) if any(examples(page))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, own_demo, credentials, cypher, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("uri", "username", "password"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(credentials, name))
    connect = kgneo.connect
    monkeypatch.setattr(kgneo, "connect", lambda _=None, **options: connect(**options))
    for kind, example in examples(page):
        if kind == "sh":
            result = CliRunner().invoke(cli, example, catch_exceptions=False)
            assert (example, result.exit_code, bool(result.stdout.strip())) == (example, 0, True)
        elif kind == "python":
            exec(example, {})
            assert capsys.readouterr().out
        else:
            assert cypher(example)


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
