"""Read the queries in `cypher/`.

`{{part n}}` in a query stands for `cypher/parts/part.cypher` applied to the variable `n`. `{{slot}}` stands
for a fragment that the caller supplies; users' text reaches one only through `quote`.
"""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# The wheel holds the folder inside the package; a checkout has it beside the package.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def _read(name: str) -> str:
    lines = (FOLDER / f"{name}.cypher").read_text("utf-8").splitlines()
    text = "\n".join(line for line in lines if not line.lstrip().startswith("//"))
    return re.sub(r"\{\{(\w+) (\w+)\}\}", lambda use: re.sub(r"\b_\b", use[2], _read(f"parts/{use[1]}")), text)


def query(name: str, /, **slots: str) -> str:
    """The text of `cypher/NAME.cypher`, with its slots filled."""
    text = _read(name)
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], text) if slots else text


def without_suspects(text: str) -> str:
    """A query in which `{{trusted r}}` holds only for facts that the audit does not suspect."""
    return re.sub(r"true /\* trusted (\w+) \*/", lambda use: re.sub(r"\b_\b", use[1], _read("parts/likely")), text)


def quote(token: str) -> str:
    r"""A label, type or property name as Cypher text. Cypher reads `\u0060` as a backtick, so `\` is coded."""
    return "`" + token.replace("\\", "\\u005C").replace("`", "``") + "`"


def literal(text: str) -> str:
    """A string as Cypher text, for the queries that are printed for people to paste."""
    escaped = text.replace("\\", "\\u005C\\u005C").replace("'", "\\'")
    return "'" + escaped.replace("\n", "\\n").replace("\r", "\\r") + "'"
