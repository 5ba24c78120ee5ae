"""A batch of events or changes, as an app sends it."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.tables import existing
from kgneo.language.messages import message


def batch_rows(given: Sequence[Mapping[str, Any]] | str | Path, option: str) -> list[Mapping[str, Any]]:
    """The objects of a list; or of a file, as a JSON array or JSON Lines. `-` is the standard input."""
    rows = _read(given, option) if isinstance(given, str | Path) else given
    if not isinstance(rows, list | tuple) or not all(isinstance(row, Mapping) for row in rows):
        raise InputError(message("site.batch_form", option=option))
    if len(rows) > limits.BATCH:
        raise InputError(message("site.batch_size", option=option, count=len(rows), limit=limits.BATCH))
    return list(rows)


def _read(path: str | Path, option: str) -> Any:
    try:
        content = (sys.stdin.buffer.read() if path == "-" else existing(path).read_bytes()).decode("utf-8-sig")
        if content.lstrip().startswith("["):
            return json.loads(content)
        return [json.loads(line) for line in content.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        raise InputError(message("site.batch_form", option=option)) from None
