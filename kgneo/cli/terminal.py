"""Text and tables that are safe to print, in the terminal's language."""

import re
import shutil
from collections.abc import Sequence
from typing import Any

import click
from rich.cells import cell_len, set_cell_size

from kgneo.language.messages import term
from kgneo.progress import for_terminal
from kgneo.results import Named, plain

COLUMN_WIDTH = 44
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def safe(text: str, lines: bool = False) -> str:
    """A text or a message, for the terminal. Text from a graph or a file must not reach it as control codes."""
    text = for_terminal(text)
    return _CONTROL.sub(" ", text if lines else text.replace("\n", " "))


def say(text: str, **style: Any) -> None:
    click.secho(safe(text), **style)


def cell(value: Any) -> str:
    if isinstance(value, Named):
        return safe(value.name)
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{safe(name)}: {cell(member)}" for name, member in value.items())
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else safe(for_terminal(plain(value)))


def table(rows: Sequence[Sequence[Any]], heading: Sequence[str] = (), indent: str = "") -> None:
    """Columns line up by the cells that text takes on screen, so Chinese aligns too."""
    if not rows:
        return
    lines = [[cell(value) for value in row] for row in ([list(map(term, heading)), *rows] if heading else rows)]
    widest = max(COLUMN_WIDTH, shutil.get_terminal_size().columns // 3)
    widths = [min(widest, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for at, line in enumerate(lines):
        fitted = (
            set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
            for text, width in zip(line[:-1], widths, strict=False)
        )
        click.secho((indent + "  ".join([*fitted, line[-1]])).rstrip(), dim=bool(heading) and at == 0)
