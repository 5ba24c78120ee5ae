"""How a command is declared: once, as a method of `Graph`. Every interface is made from the `Command` that results.

    @command(READS, "show Inception", columns=("entity",))
    def show(self, entity: Annotated[str, Argument("An id or a name.")], *, k: K = 10) -> Card:
        '''Show an entity's card.'''

The docstring is the help. A paragraph that starts with "In Python" is left out of the other interfaces.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from kgneo.errors import full_disk_explained

Method = TypeVar("Method", bound=Callable[..., Any])

# One text or several.
Texts = str | Sequence[str]
# A mapping, or texts of the form KEY=VALUE.
Pairs = Mapping[str, Any] | Texts
# A batch of objects; or, except from a remote caller, the path of a JSON file of them.
Rows = Sequence[Mapping[str, Any]] | str | Path | None


class Effect(Enum):
    """What a command does to the graph. It decides whether a remote caller may use the command."""

    READS = "reads"
    # It adds one thing that a person said or did, such as an event or a verdict.
    RECORDS = "records"
    # It may change or delete anything, or write files.
    WRITES = "writes"


READS, RECORDS, WRITES = Effect.READS, Effect.RECORDS, Effect.WRITES


class Bounds(NamedTuple):
    """The numbers that a remote caller may give, and the default there if the method's own is no limit."""

    least: int
    most: int
    default: int | None = None


@dataclass(frozen=True, repr=False)
class Option:
    """A parameter that is `--name` on the command line. Its type and its default are the method's own."""

    help: str
    metavar: str | None = None
    _: KW_ONLY
    short: str | None = None
    choices: tuple[str, ...] = ()
    # The flag that sets a bool to False, if not --no-NAME.
    opposite: str | None = None
    # `--like A B` stands for `--like A --like B`.
    greedy: bool = False
    # It writes, reads a file or makes the work long, so remote callers are not offered it.
    local: bool = False
    remote_bounds: Bounds | None = None
    # It holds a secret, which a command line would show to the machine's other users.
    python_only: bool = False

    def __repr__(self) -> str:
        """`help(Graph.search)` prints this beside the parameter's type."""
        return repr(self.help)


@dataclass(frozen=True, repr=False)
class Argument(Option):
    """A parameter that is given by its position on the command line; with `or_option`, also as `--name`."""

    _: KW_ONLY
    or_option: bool = False


@dataclass(frozen=True)
class Parameter:
    """A method's parameter, as the interfaces see it. `default` is `inspect.Parameter.empty` if it is required."""

    name: str
    type: Any
    default: Any
    declared: Option

    @property
    def public_name(self) -> str:
        """`with_` is `with` wherever that is no keyword."""
        return self.name.rstrip("_")

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def repeats(self) -> bool:
        return self.type in (Texts, Pairs) or self.default == ()

    @property
    def value_type(self) -> Any:
        """What one value is read as, on a command line: bool, int, float or str."""
        return next((kind for kind in (bool, int, float) if self.type in (kind, kind | None)), str)


@dataclass(frozen=True)
class Command:
    """A command's declaration. `command` says what the fields mean."""

    method: Callable[..., Any]
    effect: Effect
    example: str
    slow: bool = False
    columns: tuple[str, ...] = ()
    reads_with: Mapping[str, Any] = field(default_factory=dict)
    remote_check: Callable[[Any], None] | None = None
    changes_with: Mapping[str, Any] | None = None
    private: bool = False

    @property
    def name(self) -> str:
        return self.method.__name__

    @property
    def help(self) -> str:
        paragraphs = (inspect.getdoc(self.method) or "").split("\n\n")
        return "\n\n".join(paragraph for paragraph in paragraphs if not paragraph.startswith("In Python"))

    @property
    def returns(self) -> Any:
        return self.method.__annotations__["return"]

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in _parameters(self.method)}

    @property
    def remote_effect(self) -> Effect | None:
        """What the command does for a remote caller, or None if it is not offered to one."""
        if self.reads_with:
            return READS
        if self.changes_with is not None:
            return WRITES
        return None if self.slow or self.effect is WRITES else self.effect

    @property
    def remote_arguments(self) -> dict[str, Any]:
        """The arguments that every remote call has."""
        return {**self.reads_with, **(self.changes_with or {})}


def command(
    effect: Effect,
    example: str,
    *,
    slow: bool = False,
    columns: tuple[str, ...] = (),
    reads_with: Mapping[str, Any] | None = None,
    remote_check: Callable[[Any], None] | None = None,
    changes_with: Mapping[str, Any] | None = None,
    private: bool = False,
) -> Callable[[Method], Method]:
    """Declare a method of `Graph` as a command. Whichever of its writes meets a full disk, it raises a `ServerError`.

    - `example` is a command line, without the leading `kgneo`.
    - `slow` says that its time grows with the whole graph.
    - `columns` are the parameters that a row of `--input FILE` may give. Without them there is no `--input`.
    - `reads_with` are arguments with which a slow or writing command only reads. Remote callers get it with these.
    - `remote_check` is called with the `Graph` before a remote call, and raises if the call would start a long job.
    - `changes_with` offers a writing command to the holder of the admin token, with these arguments.
    - `private` keeps a command that reads or records from a public page.
    """

    def declare(method: Method) -> Method:
        method = full_disk_explained()(method)
        declared = Command(
            method, effect, f"kgneo {example}", slow, columns, reads_with or {}, remote_check, changes_with, private
        )
        method.command = declared  # type: ignore[attr-defined]
        return method

    return declare


def commands_of(group: type) -> list[Command]:
    """The commands that a class itself declares, in order."""
    return [member.command for member in vars(group).values() if hasattr(member, "command")]


def _parameters(method: Callable[..., Any]) -> Iterator[Parameter]:
    """A `**options: Unpack[SomeTypedDict]` stands for that dict's keys, each None unless it is given."""
    for name, parameter in list(inspect.signature(method).parameters.items())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            (keys,) = get_args(parameter.annotation)
            yield from (_parameter(method, key, hint, None) for key, hint in keys.__annotations__.items())
        else:
            yield _parameter(method, name, parameter.annotation, parameter.default)


def _parameter(method: Callable[..., Any], name: str, hint: Any, default: Any) -> Parameter:
    if get_origin(hint) is not Annotated:
        raise TypeError(
            f"Declare the parameter {name!r} of the command {method.__name__!r} as "
            'Annotated[TYPE, Option("its help")] or Annotated[TYPE, Argument("its help")].'
        )
    kind, declared = get_args(hint)
    return Parameter(name, kind, default, declared)
