"""What a remote interface, such as the HTTP API, may offer of each command, and how it calls one."""

from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from kgneo.graph import COMMANDS, Graph
from kgneo.graph.declaring import Command, Pairs, Parameter, Rows, Texts
from kgneo.graph.options import MOST_REMOTE_RESULTS, Time

OFFERED = {name: command for name, command in COMMANDS.items() if command.remote_effect}

# The JSON form of each type. A parameter of any other type, such as a path or a table, is never offered.
JSON_TYPES: dict[Any, Any] = {
    **{kind: kind for plain in (str, int, float, bool) for kind in (plain, plain | None)},
    Texts: list[str],
    Pairs: dict[str, Any],
    Rows: list[dict[str, Any]] | None,
    Time | None: str | float | None,
}


class RemoteParameter(NamedTuple):
    """`field` holds the arguments of a pydantic `Field`: the public name, the help and any limits."""

    name: str
    type: Any
    default: Any
    field: dict[str, Any]


def parameters(command: Command) -> list[RemoteParameter]:
    return [
        _remote(parameter)
        for parameter in command.parameters.values()
        if parameter.type in JSON_TYPES
        and not (
            parameter.declared.local or parameter.declared.python_only or parameter.name in command.remote_arguments
        )
    ]


def _remote(parameter: Parameter) -> RemoteParameter:
    kind, default = JSON_TYPES[parameter.type], parameter.default
    field: dict[str, Any] = {"alias": parameter.public_name, "description": parameter.declared.help}
    if parameter.repeats:
        field["max_length"] = MOST_REMOTE_RESULTS
        default = default if parameter.required else kind()
    if bounds := parameter.declared.remote_bounds:
        field |= {"ge": bounds.least, "le": bounds.most}
        kind, default = int, bounds.default or default
    return RemoteParameter(parameter.name, kind, default, field)


def result_type(command: Command) -> Any:
    """Where a command returns one of several types, the first is the one that remote callers get."""
    is_union = not hasattr(command.returns, "to_dict")
    return get_args(command.returns)[0] if is_union else command.returns


def call(graph: Graph, command: Command, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The command's JSON object. `arguments` must be among its remote `parameters`."""
    if command.remote_check:
        command.remote_check(graph)
    return dict(command.method(graph, **arguments, **command.remote_arguments).to_dict())
