"""Every interface is made from the commands' declarations."""

import shlex
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import pytest

from kgneo.cli import cli
from kgneo.cli.making import Declared
from kgneo.graph import COMMANDS, remote
from kgneo.graph.commands.loading import LoadReading
from kgneo.graph.declaring import READS, RECORDS, WRITES, Argument, Option, Texts, command
from kgneo.graph.options import K, Tables
from kgneo.ingest.options import ReadOptions
from kgneo.results import Report


@command(READS, "count cats", columns=("text",))
def count(
    self,
    text: Annotated[str, Argument("What to count.")],
    *,
    in_: Annotated[Texts, Option("Where to look.", greedy=True)] = (),
    exact: Annotated[bool, Option("Whether case matters.")] = True,
    save: Annotated[bool, Option("Store the count.", local=True)] = False,
    output: Annotated[str | Path | None, Option("A file to write.")] = None,
    labels: Annotated[Tables, Option("A file to read.")] = None,
    k: K = 10,
) -> Report:
    """Count something.

    In Python this paragraph is shown.
    """


def test_the_command_line_is_made_from_the_declaration():
    made = Declared(count.command)
    context = made.make_context("count", shlex.split("cats --in houses barns --no-exact -k 3"))
    assert context.params.items() >= {"text": "cats", "in_": ("houses", "barns"), "exact": False, "k": 3}.items()
    shown = made.get_help(context)
    for text in ("Count something.", "What to count.", "Where to look.", "--input FILE", "Example: kgneo count cats"):
        assert text in shown
    assert "In Python" not in shown


def test_remote_callers_get_no_file_and_no_local_option():
    offered = {parameter.field["alias"]: parameter for parameter in remote.parameters(count.command)}
    assert list(offered) == ["text", "in", "exact", "k"]
    assert (offered["in"].type, offered["in"].default, offered["k"].field["le"]) == (list[str], [], 100)


def test_remote_callers_only_ask_record_and_make_small_changes():
    assert {name for name, declared in remote.OFFERED.items() if declared.effect is RECORDS} == {"judge", "record"}
    assert {
        name: declared.remote_arguments for name, declared in remote.OFFERED.items() if declared.effect is WRITES
    } == {
        "audit": {"last": True},
        "profile": {"write": False},
        "forget": {"rebuild": False, "yes": True},
        "merge": {},
        "retract": {"yes": True},
        "update": {},
    }
    offered = {parameter.name for declared in remote.OFFERED.values() for parameter in remote.parameters(declared)}
    assert not offered & {"all", "write", "last", "output", "report", "labels", "scheduler", "yes", "before", "rebuild"}


def test_a_parameter_with_no_help_is_refused():
    @command(READS, "bare")
    def bare(self, text: str) -> Report:
        """No help for `text`."""

    with pytest.raises(TypeError, match=r"'text'.*Annotated"):
        Declared(bare.command)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_example_parses_into_the_methods_arguments(name):
    program, first, *words = shlex.split(COMMANDS[name].example)
    assert (program, first) == ("kgneo", name)
    parsed = cli.commands[name].make_context(name, words).params
    parameters = COMMANDS[name].parameters
    assert parsed.keys() >= {key for key, parameter in parameters.items() if not parameter.declared.python_only}
    assert parameters.keys() >= {*COMMANDS[name].columns, *COMMANDS[name].reads_with}


def test_every_way_to_read_a_table_is_an_option():
    assert set(LoadReading.__annotations__) == {field.name for field in fields(ReadOptions)}
