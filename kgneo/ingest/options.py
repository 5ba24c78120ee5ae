"""How a table is to be read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.zones import zone_name
from kgneo.language.messages import LANGUAGES, message

# A row's line or row number, and its cells.
Row = tuple[int, list[Any]]


@dataclass(frozen=True)
class ReadOptions:
    """Everything is found from the file unless it is given here.

    `column` maps one of our columns to a column of the file, by its name or by its number from 1. `id_space`
    maps a column to the type whose ids it holds.
    """

    column: Mapping[str, str] = field(default_factory=dict)
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    list_separator: str | None = None
    relation_column: Sequence[str] = ()
    entity_type: str | None = None
    relation: str | None = None
    id_space: Mapping[str, str] = field(default_factory=dict)
    time_zone: str | None = None
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(message("reading.bad_date_order", given=self.date_order))
        if self.decimal not in (None, "point", "comma"):
            raise InputError(message("reading.bad_decimal", given=self.decimal))
        if self.separator == "" or self.list_separator == "":
            raise InputError(message("reading.empty_separator"))


def many(given: str | Sequence[str] | None) -> list[str]:
    """An option that may repeat, given once or as a list."""
    return [str(given)] if isinstance(given, str | int) else list(given or ())


def check_k(k: int) -> None:
    if not isinstance(k, int) or not 0 < k <= limits.RESULTS:
        raise InputError(message("reading.bad_k", limit=limits.RESULTS, k=k))


def language_of(given: str | None) -> str | None:
    if given not in (None, *LANGUAGES):
        raise InputError(message("reading.bad_language", given=given))
    return given


def pairs(given: Mapping[str, Any] | Sequence[str] | str, form: str) -> dict[str, str]:
    """An option of the form KEY=VALUE, given as such texts or as a mapping."""
    if isinstance(given, Mapping):
        return {key: str(value) for key, value in given.items()}
    parts = [text.partition("=") for text in many(given)]
    if not all(key and value for key, _, value in parts):
        raise InputError(message("reading.bad_pair", given=", ".join(many(given)), form=form))
    return {key.strip(): value.strip() for key, _, value in parts}


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    """Options from a command's arguments, where None stands for the default."""
    chosen = {name: value for name, value in given.items() if value is not None}
    chosen["column"] = pairs(chosen.get("column", ()), message("reading.column_form"))
    chosen["relation_column"] = many(chosen.get("relation_column"))
    chosen["id_space"] = pairs(chosen.get("id_space", ()), message("reading.id_space_form"))
    if "time_zone" in chosen:
        chosen["time_zone"] = zone_name(chosen["time_zone"])
    return ReadOptions(**chosen)


def chosen(option: str, name: str, known: Collection[str]) -> str:
    choice = name.lower().replace("_", "-")
    if choice not in known:
        raise InputError(message("reading.unknown_choice", option=option, name=name, known=", ".join(known)))
    return choice
