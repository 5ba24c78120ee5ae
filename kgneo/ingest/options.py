"""How a table is to be read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.zones import zone_name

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
            raise InputError(f"--date-order is dmy or mdy, not {self.date_order!r}.")
        if self.decimal not in (None, "point", "comma"):
            raise InputError(f"--decimal is point or comma, not {self.decimal!r}.")
        if self.separator == "" or self.list_separator == "":
            raise InputError("A separator cannot be empty. Give one such as ',' or tab.")


def many(given: str | Sequence[str] | None) -> list[str]:
    """An option that may repeat, given once or as a list."""
    return [str(given)] if isinstance(given, str | int) else list(given or ())


def check_k(k: int) -> None:
    if not isinstance(k, int) or not 0 < k <= limits.RESULTS:
        raise InputError(f"k must be a whole number from 1 to {limits.RESULTS:,}, not {k!r}.")


def language_of(given: str | None) -> str | None:
    if given not in (None, "zh", "en"):
        raise InputError(f"--language is zh or en, not {given!r}.")
    return given


def pairs(given: Mapping[str, Any] | Sequence[str] | str, form: str) -> dict[str, str]:
    """An option of the form KEY=VALUE, given as such texts or as a mapping."""
    if isinstance(given, Mapping):
        return {key: str(value) for key, value in given.items()}
    parts = [text.partition("=") for text in many(given)]
    if not all(key and value for key, _, value in parts):
        raise InputError(f"Cannot read {', '.join(many(given))}. Write it as {form}.")
    return {key.strip(): value.strip() for key, _, value in parts}


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    """Options from a command's arguments, where None stands for the default."""
    chosen = {name: value for name, value in given.items() if value is not None}
    chosen["column"] = pairs(chosen.get("column", ()), "--column OURS=THEIRS, such as --column head=drug")
    chosen["relation_column"] = many(chosen.get("relation_column"))
    chosen["id_space"] = pairs(chosen.get("id_space", ()), "--id-space COLUMN=TYPE, such as --id-space shipVia=Shipper")
    if "time_zone" in chosen:
        chosen["time_zone"] = zone_name(chosen["time_zone"])
    return ReadOptions(**chosen)


def chosen(option: str, name: str, known: Collection[str]) -> str:
    found = name.lower().replace("_", "-")
    if found not in known:
        raise InputError(f"{option} {name!r} is unknown. Choose one of: {', '.join(known)}.")
    return found
