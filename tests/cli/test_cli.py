import inspect
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import kgneo
from kgneo import queries
from kgneo.cli import cli

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_demo_keeps_apart_and_its_next_steps_work(run, graph):
    output = run("demo").stdout
    assert "曹雪芹" in output
    assert "http://127.0.0.1:" in output
    assert graph.status().counts["entities"] == 0
    steps = re.findall(r"^  kgneo (.+)$", output, re.MULTILINE)
    assert len(steps) > 5
    for step in steps:
        assert run(*shlex.split(step)).stdout.strip()


def test_it_speaks_chinese_for_a_chinese_locale_or_question(run, demo):
    assert run("show", "zzyzx", status=1).stderr.startswith("Error: No entity has")
    assert run("show", "zzyzx", status=1, LANGUAGE="zh_CN").stderr.startswith("错误：没有 id 或名称为")
    assert run("show", "魑魅魍魉", status=1).stderr.startswith("错误：没有 id 或名称为")
    assert "理由" in run("similar", "盗梦空间").stdout.splitlines()[0]


def test_json_has_the_fixed_fields(run, demo):
    def ask(*arguments):
        return json.loads(run(*arguments, "--json").stdout)

    found = ask("search", "who directed inception", "-k", "1")
    assert [set(one) for one in found["results"]] == [{"id", "name", "score", "reasons"}]
    assert found["answer"].items() >= {"entity": "inception", "relation": "director", "inverse": False}.items()
    assert found["links"][0].items() >= {"mention": "inception", "start": 13, "end": 22}.items()
    assert ask("show", "nolan")["attributes"] == {"born": "1970-07-30"}
    assert ask("similar", "Inception", "Dunkirk")["score"] > 0
    assert ask("suggest", "China", "India", "Brazil")["concepts"][0]["name"] == "BRIC"
    listed = ask("recommend", "ann", "--like", "Inception", "Hero", "--skip", "Dunkirk", "Titanic")["results"]
    expected = demo.recommend("ann", like=["Inception", "Hero"], skip=["Dunkirk", "Titanic"])
    assert [one["id"] for one in listed] == [one.id for one in expected]
    status = ask("status")
    assert status["stale"] is False
    assert status["counts"].keys() >= {"entities", "facts", "users", "events"}


def test_input_gives_a_line_for_each_row(run, demo, write):
    table = write(
        "rows.tsv", "note\ttext\tmention\na\tTitanic\t\nb\tTitanic\tAvatar\nc\t\t\nd\tNolan and 阿凡达\t阿凡达\n"
    )
    lines = [json.loads(line) for line in run("link", "--input", table).stdout.splitlines()]
    assert [[one["id"] for one in line["results"]] if "error" not in line else None for line in lines] == [
        ["titanic"],
        None,
        [],
        ["avatar"],
    ]
    line = json.loads(run("suggest", "--input", write("sets.csv", "entities\nChina|India|Brazil\n")).stdout)
    assert line["results"][0]["id"] == "russia"


def test_errors_go_to_standard_error(run, demo):
    for arguments, message in [
        (("show", "Zzyzx"), "No entity"),
        (("load", "--triples", "absent.csv"), "no such file"),
        (("remove", "nolan"), "--yes"),
        (("search", "x", "-k", "0"), "k must be"),
        (("db", "stop"), "is your own"),
    ]:
        done = run(*arguments, status=1)
        assert (done.stdout, message in done.stderr) == ("", True)


def test_every_command_prints_for_people(run, graph, write, tmp_path):
    facts = write("facts.csv", "source;relation;target;since\nAnn\x1b[2J;knows;李雷;2020-01-02\nBo;knows;李雷;\n")
    assert re.search(r"since +property +2020-01-02 \(date\)", run("load", "--triples", facts, "--dry-run").stdout)
    for arguments, expected in [
        (("load", "--triples", facts), "facts added"),
        (("build",), "scores"),
        (("status",), "facts.csv"),
        (("show", "李雷"), "← knows"),
        (("similar", "Bo"), "李雷"),
        (("related", "Bo"), "Bo knows 李雷"),
        (("draw", "Bo"), "MATCH"),
        (("adopt", "--dry-run"), "nodes to adopt"),
        (("export", tmp_path / "out"), "triples.csv"),
        (("remove", "Bo", "--yes"), "entities removed"),
    ]:
        output = run(*arguments, LC_ALL="C").stdout
        assert expected in output
        assert "\x1b" not in output


def test_shell_completion(run):
    assert "_KGNEO_COMPLETE" in run("completion", "bash").stdout
    assert "recommend" in run(_KGNEO_COMPLETE="bash_complete", COMP_WORDS="kgneo reco", COMP_CWORD="1").stdout


def test_an_ambiguous_name_can_be_chosen(demo, monkeypatch):
    monkeypatch.setattr(demo.store, "choose", lambda _, bearers: ["series" in one for one in bearers].index(True))
    assert demo.show("红楼梦").id == "red-chamber-series"


def test_help_imports_no_numeric_library():
    code = "import sys, kgneo.cli; print({'numpy', 'scipy', 'neo4j'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


@pytest.mark.parametrize("name", sorted(set(cli.commands) - {"db", "completion"}))
def test_each_command_is_a_method_with_an_example_and_docs(name):
    command = cli.commands[name]
    assert command.epilog.startswith(f"Example: kgneo {name}")
    assert inspect.getdoc(getattr(kgneo.Graph, name))
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert f"kgneo {name}" in manual
    assert [
        option for one in command.params for option in one.opts if option.startswith("--") and option not in manual
    ] == []


def test_every_query_is_described_and_used():
    source = "".join(
        path.read_text("utf-8")
        for path in (*Path(kgneo.__file__).parent.rglob("*.py"), *queries.FOLDER.rglob("*.cypher"))
    )
    for path in queries.FOLDER.rglob("*.cypher"):
        folder, name = path.parent.relative_to(queries.FOLDER).as_posix(), path.stem
        assert path.read_text("utf-8").startswith("// ")
        assert folder == "app" or any(
            use in source for use in (f'"{folder}/{name}"', "{{" + name + " ", f'"{name.removeprefix("find_")}"')
        ), path
