"""Make a click command from a command's declaration."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from kgneo.cli import dialogues
from kgneo.cli.options import cypher_option, graph_option, input_option, json_option, scheduler_option
from kgneo.cli.running import BY_POSITION, run
from kgneo.graph.declaring import READS, Argument, Command, Parameter


class Declared(click.Command):
    """A command whose help also explains its arguments, and whose greedy options take several words."""

    def __init__(self, command: Command) -> None:
        self.declared = [parameter for parameter in command.parameters.values() if not parameter.declared.python_only]
        super().__init__(
            command.name,
            callback=partial(run, command),
            params=[made for parameter in self.declared for made in _click_parameters(command, parameter)],
            help=command.help,
            epilog=f"Example: {command.example}",
        )
        for add_to in _interface_options(command):
            add_to(self)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The words after `--like A` are more values of that option."""
        greedy = {_flag(parameter) for parameter in self.declared if parameter.declared.greedy}
        spread: list[str] = []
        option = None
        for word in args:
            if word.startswith("-"):
                flag = word.partition("=")[0]
                option = flag if flag in greedy else None
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        arguments = [parameter for parameter in self.declared if isinstance(parameter.declared, Argument)]
        if arguments:
            with formatter.section("Arguments"):
                formatter.write_dl([(argument.name.upper(), argument.declared.help) for argument in arguments])
        super().format_options(ctx, formatter)


def _click_parameters(command: Command, parameter: Parameter) -> Iterator[click.Parameter]:
    if not isinstance(parameter.declared, Argument):
        yield _option(parameter)
    elif parameter.declared.or_option:
        yield click.Argument([BY_POSITION + parameter.name], nargs=-1, metavar=f"[{parameter.name.upper()}]")
        yield _option(parameter)
    else:
        required = parameter.required and parameter.name not in command.columns
        nargs = -1 if parameter.repeats else 1
        yield click.Argument([parameter.name], required, type=_click_type(parameter), nargs=nargs)


def _flag(parameter: Parameter) -> str:
    dashes = "-" if len(parameter.public_name) == 1 else "--"
    return dashes + parameter.public_name.replace("_", "-")


def _click_type(parameter: Parameter) -> Any:
    return click.Choice(parameter.declared.choices) if parameter.declared.choices else parameter.value_type


def _option(parameter: Parameter) -> click.Option:
    declared, flag = parameter.declared, _flag(parameter)
    settings: dict[str, Any] = {"help": declared.help, "required": parameter.required}
    if not parameter.required:
        settings["default"] = parameter.default
    if parameter.value_type is bool:
        settings |= {"is_flag": True, "default": settings.get("default")}
        if parameter.required or parameter.default or parameter.type is not bool:
            flag += "/" + (declared.opposite or flag.replace("--", "--no-"))
    else:
        shows_default = parameter.default not in (None, (), 0, "default")
        settings |= {"type": _click_type(parameter), "multiple": parameter.repeats, "metavar": declared.metavar}
        settings["show_default"] = shows_default
    short = [declared.short] if declared.short else []
    return click.Option([flag, *short, parameter.name], **settings)


def _interface_options(command: Command) -> Iterator[Any]:
    """The options that belong to the command line, and not to the method."""
    if dialogue := dialogues.DIALOGUES.get(command.name):
        yield from dialogue.options
    if command.columns:
        yield input_option
        if "scheduler" not in command.parameters:
            yield scheduler_option
    if command.remote_effect is READS and "cypher" not in command.parameters:
        yield cypher_option
    yield graph_option
    if command.returns is not None:
        yield json_option
