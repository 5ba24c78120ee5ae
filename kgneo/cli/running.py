"""Run a command from the command line: once, or once for each row of a table."""

from typing import Any

import click

from kgneo.cli.dialogues import DIALOGUES
from kgneo.cli.options import choose, confirmed, emit, graph, interactive, print_json, wants_json
from kgneo.graph.declaring import READS, Argument, Command
from kgneo.language import fold
from kgneo.language.messages import message
from kgneo.language.preference import locale_language
from kgneo.progress import Terminal, for_terminal

# An argument that is also an option arrives twice: under its name, and under its name with this prefix.
BY_POSITION = "by_position_"


def run(command: Command, /, **arguments: Any) -> None:
    _merge_positions(arguments)
    Terminal.language = _language(command, arguments)
    if dialogue := DIALOGUES.get(command.name):
        dialogue.run(**arguments)
    elif command.columns:
        _ask(command, arguments)
    elif (result := confirmed(getattr(graph(), command.name), **arguments)) is not None:
        emit(result)


def _language(command: Command, arguments: dict[str, Any]) -> str:
    """That of --language; or else Chinese, for a question in Chinese; or else the locale's."""
    if arguments.get("language"):
        return str(arguments["language"])
    asked = [name for name, parameter in command.parameters.items() if isinstance(parameter.declared, Argument)]
    question = " ".join(str(arguments.get(name)) for name in asked)
    return fold.language(question) if command.remote_effect is READS and fold.has_han(question) else locale_language()


def _merge_positions(arguments: dict[str, Any]) -> None:
    for key in [key for key in arguments if key.startswith(BY_POSITION)]:
        name, values = key.removeprefix(BY_POSITION), list(arguments.pop(key))
        if arguments[name] is not None:
            values.append(arguments[name])
        if len(values) > 1:
            raise click.UsageError(for_terminal(message("commands.one_value", name=name)))
        arguments[name] = values[0] if values else None


def _ask(command: Command, arguments: dict[str, Any]) -> None:
    """A question comes from the arguments, or else one comes from each row of --input."""
    parameters, table = command.parameters, arguments.pop("input_file")
    required = [name for name in command.columns if parameters[name].required]
    given = [name for name in required if arguments[name] not in (None, ())]
    if given != ([] if table else required):
        names = " and ".join(required).upper()
        raise click.UsageError(for_terminal(message("commands.arguments_or_input", arguments=names)))
    chosen = graph()
    if table:
        from kgneo.ingest.arguments import argument_rows

        optional = [name for name in command.columns if name not in required]
        lists = [name for name in command.columns if parameters[name].repeats]
        for answer in chosen.each(command.name, argument_rows(table, required, optional, lists), **arguments):
            print_json(answer)
        return
    if "scheduler" not in parameters and arguments.pop("scheduler"):
        raise click.UsageError(for_terminal(message("commands.scheduler_needs_input")))
    if interactive() and not wants_json():
        chosen.store.choose = choose
    emit(getattr(chosen, command.name)(**arguments))
