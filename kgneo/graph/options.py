"""The parameters that several commands share."""

from datetime import date
from typing import Annotated, Any, TypedDict

from kgneo.graph.declaring import Argument, Bounds, Option, Pairs, Texts

# The most results, and the most values of one option, that a remote caller may ask for.
MOST_REMOTE_RESULTS = 100

# Text as in a log, Unix seconds or milliseconds, a date or a date-time.
Time = str | float | date

Entity = Annotated[str, Argument("An entity's id or name.")]
K = Annotated[int, Option("How many results.", remote_bounds=Bounds(1, MOST_REMOTE_RESULTS))]
Types = Annotated[Texts, Option("Only entities of this type or a subtype; | separates choices.", "NAME")]
Where = Annotated[Texts, Option("Only entities that pass, as in 'year>=2010'.", "'RELATION OP VALUE'")]
Language = Annotated[str | None, Option("The language of the names and reasons.", choices=("zh", "en"))]
Trusted = Annotated[bool, Option("Leave out the facts that the audit suspects.")]
Yes = Annotated[bool, Option("Do not ask before destroying data.", short="-y", local=True)]
Scheduler = Annotated[str | None, Option("Run the batch work on this Dask cluster.", "ADDRESS", local=True)]


def methods(choices: str, local: bool = False) -> Option:
    """The option `--method`. It is `local` where a method fits a model on the spot."""
    return Option(f"Instead of the default: {choices}.", "NAME", local=local)


class Reading(TypedDict, total=False):
    """How a table is to be read. Each key is a field of `ingest.options.ReadOptions`."""

    column: Annotated[Pairs, Option("Which column is which, by heading or number.", "OURS=THEIRS", local=True)]
    separator: Annotated[str | None, Option("Between cells, such as ';' or tab.", local=True)]
    encoding: Annotated[str | None, Option("Such as gbk or latin-1.", local=True)]
    header: Annotated[bool | None, Option("Whether the first row names the columns.", local=True)]
    quoting: Annotated[bool | None, Option("Whether quotes wrap cells or are plain text.", local=True)]
    sheet: Annotated[str | None, Option("The sheet of a workbook.", local=True)]
    date_order: Annotated[str | None, Option("How to read 03/04/2024.", choices=("dmy", "mdy"), local=True)]
    decimal: Annotated[str | None, Option("How to read 1,234.", choices=("point", "comma"), local=True)]
    list_separator: Annotated[str | None, Option("Between the values in one cell.  [default: |]", local=True)]
    skip_bad_rows: Annotated[bool, Option("Leave out bad rows, and report them.", local=True)]


# A path; and in Python also a pandas or Arrow table, or a list of dicts. With the default (), a list of these too.
Tables = Any
